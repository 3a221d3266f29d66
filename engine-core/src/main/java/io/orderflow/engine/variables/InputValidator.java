package io.orderflow.engine.variables;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Validates the input of a new order, whether an event, a schedule or a parent order starts it. */
public final class InputValidator {
  private InputValidator() {}

  /**
   * Returns {@code providedVariables} with the workflow's defaults applied, and throws if a
   * required variable is missing. For a required variable, null counts as missing.
   */
  public static ObjectNode resolveVariables(
      Workflow workflow, @Nullable ObjectNode providedVariables, OrderLimits limits) {
    var workingCopy =
        new CopyOnWriteVariables(requireNonNullElse(providedVariables, Json.createObject()));
    List<String> missingNames = new ArrayList<>();
    for (Workflow.Variable variable : workflow.variables()) {
      boolean isAbsent =
          variable.required()
              ? !workingCopy.getVariables().hasNonNull(variable.name())
              : !workingCopy.getVariables().has(variable.name());
      if (isAbsent && variable.defaultValue() != null) {
        workingCopy.applyUpdate(
            new VariableUpdate(VariablePath.of(variable.name()), variable.defaultValue()));
      } else if (isAbsent && variable.required()) {
        missingNames.add(variable.name());
      }
    }
    if (!missingNames.isEmpty()) {
      throw new StepFailedException(
          StepFailedException.INVALID_VARIABLES,
          "The workflow "
              + Strings.quote(workflow.name())
              + " requires a value for: "
              + String.join(", ", missingNames)
              + ".");
    }
    JsonSizeValidator.validateSize(workingCopy.getVariables(), "The order's variables", limits);
    return workingCopy.getVariables();
  }

  public static String formatUnknownWorkflowMessage(String name) {
    return "No workflow "
        + Strings.quote(name)
        + " is deployed. A workflow is named by its path in the live directory, without .workflow.yaml.";
  }
}
