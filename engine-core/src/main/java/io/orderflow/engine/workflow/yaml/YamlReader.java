package io.orderflow.engine.workflow.yaml;

import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.StepValidator;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.util.ArrayList;
import java.util.List;

/** Reads a workflow in YAML. */
public final class YamlReader {
  static final List<String> KEYS = List.of("steps", "variables", "schedules", "description");
  static final List<String> VARIABLE_KEYS = List.of("required", "default", "description");

  private YamlReader() {}

  public static ParseResult readWorkflow(WorkflowSource source) {
    var builder = new WorkflowBuilder(source);
    return new YamlTreeParser(source.text(), builder)
        .parseTree()
        .map(root -> readRoot(new YamlValue("the workflow", SourcePosition.START, root, builder)))
        .orElseGet(builder::buildErrorResult);
  }

  private static ParseResult readRoot(YamlValue root) {
    YamlMapping fields = root.readMapping(KEYS);
    StepReader.validateDescription(fields);
    var variables = new ArrayList<Workflow.Variable>();
    fields
        .getValue("variables")
        .readEntries("a mapping of names to {required: true} or {default: value}")
        .forEach(
            (name, value) -> variables.add(readVariable(validateVariableName(name, value), value)));
    return root.builder()
        .buildWorkflow(
            variables,
            ScheduleReader.readSchedules(fields.getValue("schedules"), variables),
            StepReader.readSteps(fields.requireValue("steps")));
  }

  private static Workflow.Variable readVariable(String name, YamlValue value) {
    if (!value.isMapping()) {
      value.reportMismatch("{required: true} or {default: value}");
      return new Workflow.Variable(name, false, null);
    }
    YamlMapping fields = value.readMapping(VARIABLE_KEYS);
    StepReader.validateDescription(fields);
    boolean required = fields.getValue("required").readBoolean();
    if (required && fields.hasKey("default")) {
      value.reportError(
          "a variable with a default is never missing. Drop 'required' or 'default'.");
    }
    return new Workflow.Variable(
        name, required, fields.getValue("default").readOptional(ExpressionReader::readConstant));
  }

  static String validateVariableName(String name, YamlValue value) {
    if (StepValidator.PREDEFINED_VARIABLES.contains(name)) {
      value.reportErrorAtKey("only the engine sets '" + name + "'. Choose another name.");
    } else if (name.contains(".")) {
      value.reportErrorAtKey(value.name() + " is a field. Name the whole variable here.");
    }
    return name;
  }
}
