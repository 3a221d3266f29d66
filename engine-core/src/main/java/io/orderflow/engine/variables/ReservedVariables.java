package io.orderflow.engine.variables;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.compiler.StepValidator;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Refuses writes to variables that the engine defines. Expressions would read the engine's value
 * and workers the written one. A write that repeats the engine's value is allowed.
 */
public final class ReservedVariables {
  private ReservedVariables() {}

  /** Checks {@code updates} against {@code orderId}, {@code workflow} and {@code planDay}. */
  public static void checkWrites(PredefinedVariables predefined, List<VariableUpdate> updates) {
    for (VariableUpdate update : updates) {
      String name = update.path().getVariableName();
      if (StepValidator.PREDEFINED_VARIABLES.contains(name)) {
        checkUnchanged(update, new VariableScope(predefined, Json.createObject()));
      }
    }
  }

  /** Checks the variables that a new order is given. */
  public static void checkInitialVariables(PredefinedVariables predefined, ObjectNode variables) {
    for (String name : StepValidator.PREDEFINED_VARIABLES) {
      if (variables.has(name)) {
        checkWrites(
            predefined, List.of(new VariableUpdate(VariablePath.of(name), variables.get(name))));
      }
    }
  }

  /** Fails the step unless {@code bindings} already has the value of {@code update}. */
  public static void checkUnchanged(VariableUpdate update, Expression.Bindings bindings) {
    JsonNode current = update.path().findValue(bindings);
    JsonNode value = update.value();
    // An id that is given as a number is taken as its text.
    if (!(value.isNumber() ? StringNode.valueOf(value.asString()) : value).equals(current)) {
      throw new StepFailedException(
          StepFailedException.INVALID_VARIABLES,
          "Cannot write %s, because only the engine sets %s. Use another name."
              .formatted(
                  Strings.quote(update.path().toString()),
                  Strings.quote(update.path().getVariableName())));
    }
  }
}
