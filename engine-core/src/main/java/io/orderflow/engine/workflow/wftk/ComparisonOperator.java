package io.orderflow.engine.workflow.wftk;

import io.orderflow.engine.workflow.expression.JsonValues;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * The comparison operators of a condition. A string is coerced if the other operand is a number or
 * a boolean.
 */
enum ComparisonOperator {
  EQUAL,
  NOT_EQUAL,
  LESS_THAN,
  LESS_OR_EQUAL,
  GREATER_THAN,
  GREATER_OR_EQUAL;

  static Optional<ComparisonOperator> of(String symbol) {
    return Optional.ofNullable(
        switch (symbol) {
          case "=", "==" -> EQUAL;
          case "!=", "<>" -> NOT_EQUAL;
          case "<" -> LESS_THAN;
          case "<=" -> LESS_OR_EQUAL;
          case ">" -> GREATER_THAN;
          case ">=" -> GREATER_OR_EQUAL;
          default -> null;
        });
  }

  /**
   * Applies the operator. Returns empty if the operands are not comparable, such as null and a
   * boolean.
   */
  Optional<Boolean> evaluate(JsonNode left, JsonNode right) {
    return switch (this) {
      case EQUAL -> areEqual(left, right);
      case NOT_EQUAL -> areEqual(left, right).map(equal -> !equal);
      case LESS_THAN -> compareValues(left, right).map(comparison -> comparison < 0);
      case LESS_OR_EQUAL -> compareValues(left, right).map(comparison -> comparison <= 0);
      case GREATER_THAN -> compareValues(left, right).map(comparison -> comparison > 0);
      case GREATER_OR_EQUAL -> compareValues(left, right).map(comparison -> comparison >= 0);
    };
  }

  private static Optional<Boolean> areEqual(JsonNode left, JsonNode right) {
    if (left.isBoolean() || right.isBoolean()) {
      return ScalarConverter.parseBoolean(left)
          .flatMap(leftValue -> ScalarConverter.parseBoolean(right).map(leftValue::equals));
    }
    if (left.isNumber() || right.isNumber()) {
      return Optional.of(
          compareNumbers(left, right).filter(comparison -> comparison == 0).isPresent());
    }
    return Optional.of(
        (left.isString() && right.isString())
            ? JsonValues.compareStrings(left, right) == 0
            : left.equals(right));
  }

  private static Optional<Integer> compareValues(JsonNode left, JsonNode right) {
    Optional<Integer> numericComparison = compareNumbers(left, right);
    return numericComparison.isEmpty() && left.isString() && right.isString()
        ? Optional.of(JsonValues.compareStrings(left, right))
        : numericComparison;
  }

  private static Optional<Integer> compareNumbers(JsonNode left, JsonNode right) {
    return ScalarConverter.parseNumber(left)
        .flatMap(leftValue -> ScalarConverter.parseNumber(right).map(leftValue::compareTo));
  }
}
