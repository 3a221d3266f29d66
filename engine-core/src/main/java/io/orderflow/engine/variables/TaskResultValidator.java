package io.orderflow.engine.variables;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TaskField;
import io.orderflow.engine.workflow.VariablePath;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Validates the result that a user submits against the task's fields. */
public record TaskResultValidator(List<TaskField> fields) {

  /**
   * Validates {@code result} and returns it as variables. A field such as {@code order.paid} may be
   * supplied under that name or nested.
   */
  public ObjectNode validateResult(ObjectNode result) {
    Map<String, JsonNode> values = new LinkedHashMap<>();
    collectFieldValues("", result, values);
    var workingCopy = new CopyOnWriteVariables(Json.createObject());
    for (TaskField field : fields) {
      JsonNode value = values.get(field.name());
      if (value != null && !value.isNull()) {
        validateField(field, value);
        workingCopy.applyUpdate(new VariableUpdate(VariablePath.parse(field.name()), value));
      } else if (field.required()) {
        throw createInvalidVariablesException(
            "The task needs a value for " + Strings.quote(field.name()) + ".");
      }
    }
    return workingCopy.getVariables();
  }

  private void collectFieldValues(String prefix, JsonNode object, Map<String, JsonNode> values) {
    for (Map.Entry<String, JsonNode> entry : object.properties()) {
      String name = prefix + entry.getKey();
      if (fields.stream().anyMatch(field -> field.name().equals(name))) {
        values.put(name, entry.getValue());
      } else if (entry.getValue().isObject()
          && fields.stream().anyMatch(field -> field.name().startsWith(name + "."))) {
        collectFieldValues(name + ".", entry.getValue(), values);
      } else {
        String fieldNames = fields.stream().map(TaskField::name).collect(Collectors.joining(", "));
        throw createInvalidVariablesException(
            "The task has no field "
                + Strings.quote(name)
                + ". "
                + (fields.isEmpty() ? "It asks for none." : "Its fields: " + fieldNames + "."));
      }
    }
  }

  private static void validateField(TaskField field, JsonNode value) {
    boolean isValidType =
        switch (field.type()) {
          case TEXT -> value.isString();
          case NUMBER -> value.isNumber();
          case INTEGER -> value.isIntegralNumber();
          case BOOLEAN -> value.isBoolean();
          case DATE -> value.isString() && isDate(value.stringValue());
          case OBJECT -> value.isObject();
          case LIST -> value.isArray();
          case ANY -> true;
        };
    String messageSuffix = ", but is " + Json.describeValue(value) + ".";
    if (!isValidType) {
      throw createInvalidVariablesException(
          Strings.quote(field.name())
              + " must be of type "
              + field.type().getWireName()
              + (field.type() == TaskField.Type.DATE ? ", like 2027-01-31" : "")
              + messageSuffix);
    }
    List<String> options = field.options();
    if (options != null && !(value.isValueNode() && options.contains(value.asString()))) {
      throw createInvalidVariablesException(
          Strings.quote(field.name())
              + " must be one of "
              + String.join(", ", options)
              + messageSuffix);
    }
  }

  private static boolean isDate(String text) {
    try {
      return LocalDate.parse(text).toString().equals(text);
    } catch (DateTimeParseException _) {
      return false;
    }
  }

  private static StepFailedException createInvalidVariablesException(String message) {
    return new StepFailedException(StepFailedException.INVALID_VARIABLES, message);
  }
}
