package io.orderflow.engine.workflow.expression;

import io.orderflow.common.message.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.POJONode;
import tools.jackson.databind.node.StringNode;

/** Operations on all JSON values: formatting, equality, ordering and size accounting. */
public final class JsonValues {
  /** The possible results of {@code type()}. */
  static final Set<String> TYPE_NAMES =
      Set.of(
          "bool", "int", "double", "string", "list", "map", "null_type", "timestamp", "duration");

  /**
   * Well above the nesting limit for variables, and well below what the stack and JSON writers
   * support.
   */
  private static final int MAX_DEPTH = 200;

  private JsonValues() {}

  /**
   * Formats {@code value} for interpolation: null becomes the empty string, and lists and objects
   * become JSON.
   */
  public static String formatValue(JsonNode value) {
    return switch (value.getNodeType()) {
      case STRING -> value.stringValue();
      case NUMBER -> DecimalArithmetic.formatNumber(value);
      case NULL -> "";
      case POJO -> ((POJONode) value).getPojo().toString();
      default -> value.toString();
    };
  }

  static String formatValue(JsonNode value, EvaluationContext context) {
    String text = formatValue(value.isContainer() ? exportResult(value, context) : value);
    context.consumeBudgetForChars(text.length());
    return text;
  }

  static String describeValue(JsonNode value) {
    return value.isPojo()
        ? "the " + getTypeName(value) + " " + formatValue(value)
        : Json.describeValue(value);
  }

  static String getTypeName(JsonNode value) {
    return switch (value.getNodeType()) {
      case BOOLEAN -> "bool";
      case NUMBER -> value.isIntegralNumber() ? "int" : "double";
      case STRING -> "string";
      case ARRAY -> "list";
      case OBJECT -> "map";
      case POJO -> ((POJONode) value).getPojo() instanceof Instant ? "timestamp" : "duration";
      default -> "null_type";
    };
  }

  static boolean isNonNullScalar(JsonNode value) {
    return !value.isContainer() && !value.isNull();
  }

  static boolean requireBoolean(JsonNode value) {
    if (!value.isBoolean()) {
      throw EvaluationException.createMismatch("true or false", value);
    }
    return value.booleanValue();
  }

  static JsonNode requireList(JsonNode value) {
    if (!value.isArray()) {
      throw EvaluationException.createMismatch("a list", value);
    }
    return value;
  }

  static ArrayNode createList(Stream<? extends JsonNode> items) {
    ArrayNode list = JsonNodeFactory.instance.arrayNode();
    items.forEachOrdered(list::add);
    return list;
  }

  /**
   * Converts the scalar {@code value} to a field name. JSON field names are strings, so a number is
   * formatted.
   */
  static String toFieldName(JsonNode value, EvaluationContext context) {
    if (!isNonNullScalar(value)) {
      throw EvaluationException.createMismatch("a field name", value);
    }
    return formatValue(value, context);
  }

  /** Numbers and times are equal by value. Values of different types are unequal. */
  static boolean areEqual(JsonNode left, JsonNode right, EvaluationContext context) {
    return areEqual(left, right, 0, context);
  }

  private static boolean areEqual(
      JsonNode left, JsonNode right, int depth, EvaluationContext context) {
    checkDepth(depth);
    context.consumeBudget(1);
    if (left.isString() && right.isString()) {
      return compare(left, right, context) == 0;
    }
    if (left.isPojo() || right.isPojo()) {
      return TimeFunctions.parseStoredTime(left, context)
          .equals(TimeFunctions.parseStoredTime(right, context));
    }
    if (left.getNodeType() != right.getNodeType() || left.size() != right.size()) {
      return false;
    }
    return switch (left.getNodeType()) {
      case NUMBER -> compare(left, right, context) == 0;
      case ARRAY ->
          IntStream.range(0, left.size())
              .allMatch(i -> areEqual(left.get(i), right.get(i), depth + 1, context));
      case OBJECT ->
          left.propertyStream()
              .peek(property -> context.consumeBudgetForChars(property.getKey().length()))
              .allMatch(property ->
                  areEqual(property.getValue(), right.path(property.getKey()), depth + 1, context));
      default -> left.equals(right);
    };
  }

  /** Compares two strings chronologically if both hold times, and otherwise by code point. */
  public static int compareStrings(JsonNode left, JsonNode right) {
    return compare(left, right, EvaluationContext.of(_ -> null));
  }

  /** Like {@link #compareExactTypes}, but first converts strings that hold times. */
  static int compare(JsonNode left, JsonNode right, EvaluationContext context) {
    if (!haveSameUtcFormat(left, right)) {
      JsonNode leftTime = TimeFunctions.parseStoredTime(left, context);
      if (leftTime.isPojo()) {
        JsonNode rightTime = TimeFunctions.parseStoredTime(right, context);
        if (getTypeName(leftTime).equals(getTypeName(rightTime))) {
          return TimeFunctions.compare(leftTime, rightTime);
        }
      }
    }
    return compareExactTypes(left, right, context);
  }

  /** Tests for two UTC timestamps of equal precision, which can be compared without parsing. */
  private static boolean haveSameUtcFormat(JsonNode left, JsonNode right) {
    if (!left.isString() || !right.isString()) {
      return false;
    }
    String first = left.stringValue();
    String second = right.stringValue();
    return first.length() == second.length()
        && TimeParser.hasDateTimePrefix(first)
        && first.charAt(10) == second.charAt(10)
        && first.endsWith("Z")
        && second.endsWith("Z");
  }

  /** Compares two values of one type, and strings by code point. It is a total order. */
  static int compareExactTypes(JsonNode left, JsonNode right, EvaluationContext context) {
    if (left.isNumber() && right.isNumber()) {
      return DecimalArithmetic.compare(left, right, context);
    }
    if (left.isString() && right.isString()) {
      context.consumeBudget(
          Math.min(left.stringValue().length(), right.stringValue().length()) / 64);
      return StringFunctions.compareCodePoints(left.stringValue(), right.stringValue());
    }
    if (left.isBoolean() && right.isBoolean()) {
      return Boolean.compare(left.booleanValue(), right.booleanValue());
    }
    if (left.isPojo() && getTypeName(left).equals(getTypeName(right))) {
      return TimeFunctions.compare(left, right);
    }
    throw new EvaluationException(
        "cannot compare " + describeValue(left) + " with " + describeValue(right));
  }

  /** Bounds the recursion over a value, so that it cannot overflow the stack. */
  static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new EvaluationException("its value is nested more than " + MAX_DEPTH + " levels deep");
    }
  }

  /** Returns the node that parsing the JSON of {@code number} would give. */
  public static JsonNode toNode(BigDecimal number) {
    return DecimalArithmetic.toNumberNode(number);
  }

  static boolean contains(JsonNode container, JsonNode element, EvaluationContext context) {
    return container.isObject()
        ? isNonNullScalar(element) && container.has(toFieldName(element, context))
        : requireList(container).valueStream().anyMatch(item -> areEqual(item, element, context));
  }

  /**
   * Converts {@code value} to plain JSON, and charges the budget for its size. A value with many
   * references to the same node is cheap to build, but large when serialized.
   */
  static JsonNode exportResult(JsonNode value, EvaluationContext context) {
    return chargeForSize(value, 0, context) ? convertTimesToStrings(value) : value;
  }

  /**
   * Charges the budget for the size of {@code value}, and returns whether it contains a timestamp
   * or duration.
   */
  private static boolean chargeForSize(JsonNode value, int depth, EvaluationContext context) {
    checkDepth(depth);
    context.consumeBudgetForChars(
        value.isString()
            ? value.stringValue().length()
            : value.isNumber() ? DecimalArithmetic.estimateDigitCount(value) : 0);
    if (!value.isContainer()) {
      return value.isPojo();
    }
    value.propertyNames().forEach(name -> context.consumeBudgetForChars(name.length()));
    boolean hasTime = false;
    for (JsonNode child : value) {
      hasTime |= chargeForSize(child, depth + 1, context);
    }
    return hasTime;
  }

  private static JsonNode convertTimesToStrings(JsonNode value) {
    if (value.isObject()) {
      ObjectNode copy = Json.createObject();
      value.forEachEntry((name, field) -> copy.set(name, convertTimesToStrings(field)));
      return copy;
    }
    if (value.isArray()) {
      return createList(value.valueStream().map(JsonValues::convertTimesToStrings));
    }
    return value.isPojo() ? StringNode.valueOf(formatValue(value)) : value;
  }
}
