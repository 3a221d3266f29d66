package io.orderflow.engine.workflow.wftk;

import com.google.common.base.Ascii;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.TaskField;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.expression.JsonValues;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Converts wftk values, which are all written as text, to numbers and booleans. */
final class ScalarConverter {
  private static final Pattern NUMBER_PATTERN = Pattern.compile("[-+]?\\d{1,100}(\\.\\d{1,100})?");

  private ScalarConverter() {}

  static Optional<BigDecimal> parseNumber(JsonNode value) {
    if (value.isNumber()) {
      return Optional.of(value.decimalValue());
    }
    String text = value.isString() ? value.stringValue().strip() : "";
    return NUMBER_PATTERN.matcher(text).matches()
        ? Optional.of(new BigDecimal(text))
        : Optional.empty();
  }

  static Optional<Boolean> parseBoolean(JsonNode value) {
    return value.isContainer() ? Optional.empty() : parseBoolean(JsonValues.formatValue(value));
  }

  static Optional<Boolean> parseBoolean(String text) {
    return switch (Ascii.toLowerCase(text.strip())) {
      case "true", "yes", "1" -> Optional.of(true);
      case "false", "no", "0" -> Optional.of(false);
      default -> Optional.empty();
    };
  }

  /** Converts {@code value} to {@code type}. If that fails, the exception quotes {@code source}. */
  static JsonNode convertToType(String source, JsonNode value, TaskField.Type type) {
    var nodeFactory = JsonNodeFactory.instance;
    Optional<JsonNode> converted =
        switch (value.isNull() ? TaskField.Type.ANY : type) {
          case BOOLEAN -> parseBoolean(value).map(nodeFactory::booleanNode);
          case NUMBER -> parseNumber(value).map(JsonValues::toNode);
          case INTEGER ->
              parseNumber(value).map(JsonValues::toNode).filter(JsonNode::isIntegralNumber);
          case LIST -> Optional.of(value).filter(JsonNode::isArray);
          case OBJECT -> Optional.of(value).filter(JsonNode::isObject);
          case TEXT, DATE, ANY -> Optional.of(value);
        };
    return converted.orElseThrow(() ->
        new ExpressionException(
            source, Json.describeValue(value) + " is not of type " + type.getWireName()));
  }
}
