package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.TaskField;
import io.orderflow.engine.workflow.Action;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Parses a {@code task} step and its input fields. */
final class TaskStepParser {
  static final List<String> FIELD_KEYS = List.of("type", "required", "label", "options");

  private static final List<String> TYPE_NAMES =
      Stream.of(TaskField.Type.values()).map(TaskField.Type::getWireName).toList();

  private TaskStepParser() {}

  static Action parseTask(YamlMapping step) {
    return new Action.Task(
        ExpressionReader.readTemplate(step.getValue("task")),
        step.getValue("role").readOptional(ExpressionReader::readTemplate),
        step.getValue("agent").readOptional(ExpressionReader::readTemplate),
        step.getValue("data").readOptional(ExpressionReader::readLiteral),
        parseFields(step.getValue("fields")));
  }

  private static List<TaskField> parseFields(YamlValue fields) {
    if (fields.isList()) {
      return fields.readItems("a list").stream()
          .map(name ->
              new TaskField(name.readPath().toString(), TaskField.Type.ANY, false, null, null))
          .distinct()
          .toList();
    }
    return fields
        .readEntries("a mapping of names to types, such as {approved: boolean}")
        .entrySet()
        .stream()
        .map(entry ->
            parseField(
                entry.getValue().parseKeyAsPath(entry.getKey()).toString(), entry.getValue()))
        .toList();
  }

  private static TaskField parseField(String name, YamlValue value) {
    if (!value.isMapping()) {
      return new TaskField(name, parseFieldType(value), false, null, null);
    }
    YamlMapping field = value.readMapping(FIELD_KEYS);
    TaskField.Type type = parseFieldType(field.getValue("type"));
    List<String> options =
        field
            .getValue("options")
            .readOptional(optionsValue ->
                optionsValue.readItems("a list of texts").stream()
                    .map(YamlValue::readName)
                    .toList());
    if (options != null
        && field.getValue("options").isList()
        && (options.isEmpty() || type != TaskField.Type.TEXT)) {
      field
          .getValue("options")
          .reportError("'options' lists at least one text, for a field of the type text.");
    }
    return new TaskField(
        name,
        type,
        field.getValue("required").readBoolean(),
        field.getValue("label").readOptional(YamlValue::readName),
        options);
  }

  private static TaskField.Type parseFieldType(YamlValue value) {
    return value.getRawText().equals("string")
        ? TaskField.Type.TEXT
        : TaskField.Type.valueOf(value.readChoice(TYPE_NAMES).toUpperCase(Locale.ROOT));
  }
}
