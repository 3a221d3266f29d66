package io.orderflow.report.console;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.TaskField;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The form for a task's fields, with the submitted values. Inputs are named by index, because a
 * field name may be any string.
 */
record TaskForm(List<Input> inputs) {
  /**
   * Matches a number with a comma, which is a decimal or a thousands separator depending on the
   * locale.
   */
  private static final Pattern NUMBER_WITH_COMMA = Pattern.compile("[-+]?[\\d.]*,[\\d.,]*");

  /**
   * One form input.
   *
   * @param value the parsed value; null if the input is empty or has an {@code error}
   */
  record Input(
      String id,
      TaskField field,
      String rawValue,
      @Nullable JsonNode value,
      @Nullable String error) {
    public String getLabel() {
      return requireNonNullElse(field.label(), field.name());
    }

    /** Returns {@code choice}, {@code date}, {@code json}, {@code number} or {@code text}. */
    public String getControlType() {
      if (!getChoices().isEmpty()) {
        return "choice";
      }
      return switch (field.type()) {
        case DATE -> "date";
        case OBJECT, LIST -> "json";
        case NUMBER, INTEGER -> "number";
        case TEXT, BOOLEAN, ANY -> "text";
      };
    }

    /** Returns the selectable values, mapped to their labels. */
    public Map<String, String> getChoices() {
      var choices = new LinkedHashMap<String, String>();
      if (field.options() != null) {
        field.options().forEach(option -> choices.put(option, option));
      } else if (field.type() == TaskField.Type.BOOLEAN) {
        choices.put("true", "Yes");
        choices.put("false", "No");
      }
      return choices;
    }
  }

  static TaskForm createEmpty(List<TaskField> fields) {
    return of(fields, (id, field) -> new Input(id, field, "", null, null));
  }

  static TaskForm fromParameters(List<TaskField> fields, Map<String, String> parameters) {
    return of(fields, (id, field) -> parseInput(id, field, parameters.getOrDefault(id, "")));
  }

  boolean hasErrors() {
    return inputs.stream().anyMatch(input -> input.error() != null);
  }

  ObjectNode toVariables() {
    ObjectNode variables = Json.createObject();
    inputs.stream()
        .filter(input -> input.value() != null)
        .forEach(input -> variables.set(input.field().name(), input.value()));
    return variables;
  }

  private static TaskForm of(
      List<TaskField> fields, BiFunction<String, TaskField, Input> inputFactory) {
    return new TaskForm(
        IntStream.range(0, fields.size())
            .mapToObj(i -> inputFactory.apply("field" + i, fields.get(i)))
            .toList());
  }

  private static Input parseInput(String id, TaskField field, String rawValue) {
    String text = rawValue.strip();
    if (text.isEmpty()) {
      return new Input(id, field, rawValue, null, field.required() ? "This needs a value." : null);
    }
    JsonNode value = parseValue(field.type(), text);
    return new Input(
        id, field, rawValue, value, value == null ? getErrorMessage(field.type(), text) : null);
  }

  /** Parses {@code text} as {@code type}. Returns null if it is invalid. */
  private static @Nullable JsonNode parseValue(TaskField.Type type, String text) {
    JsonNodeFactory nodeFactory = JsonNodeFactory.instance;
    try {
      return switch (type) {
        case TEXT, DATE -> nodeFactory.stringNode(text);
        case NUMBER -> nodeFactory.numberNode(new BigDecimal(text));
        case INTEGER -> nodeFactory.numberNode(new BigInteger(text));
        case BOOLEAN -> parseJson(text, JsonNode::isBoolean);
        case OBJECT -> parseJson(text, JsonNode::isObject);
        case LIST -> parseJson(text, JsonNode::isArray);
        case ANY -> requireNonNullElse(parseJson(text, _ -> true), nodeFactory.stringNode(text));
      };
    } catch (NumberFormatException _) {
      return null;
    }
  }

  private static @Nullable JsonNode parseJson(String text, Predicate<JsonNode> isExpectedType) {
    try {
      JsonNode value = Json.MAPPER.readTree(text);
      return isExpectedType.test(value) ? value : null;
    } catch (JacksonException _) {
      return null;
    }
  }

  private static String getErrorMessage(TaskField.Type type, String text) {
    return switch (type) {
      case NUMBER ->
          NUMBER_WITH_COMMA.matcher(text).matches()
              ? "A comma could mean decimals or thousands. Write it like 1234.50."
              : "This needs a number, like 19.99.";
      case INTEGER -> "This needs a whole number, like 1200.";
      case OBJECT -> "This needs a JSON object, like {\"size\": 2}.";
      case LIST -> "This needs a JSON list, like [1, 2].";
      case BOOLEAN -> "This needs yes or no.";
      case TEXT, DATE, ANY ->
          throw new IllegalStateException("Every text is valid for " + type + ".");
    };
  }
}
