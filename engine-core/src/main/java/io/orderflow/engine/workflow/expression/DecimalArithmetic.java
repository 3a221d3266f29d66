package io.orderflow.engine.workflow.expression;

import com.google.common.base.CharMatcher;
import io.orderflow.common.message.Strings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BigIntegerNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.LongNode;

/**
 * Decimal arithmetic on JSON numbers. A result has no trailing zeros, and is an integer node if it
 * has no fraction.
 */
final class DecimalArithmetic {
  /** Sums and products are exact up to 100 digits, so only repeated compounding is ever rounded. */
  private static final MathContext MATH_CONTEXT = new MathContext(100, RoundingMode.HALF_EVEN);

  /**
   * The limit on the magnitude of a decimal exponent. Beyond it, aligning the scales of two
   * operands is expensive.
   */
  private static final int MAX_EXPONENT = 1000;

  private static final int LONG_DIGITS = 18;

  private DecimalArithmetic() {}

  static JsonNode of(long value) {
    return value == (int) value ? IntNode.valueOf((int) value) : LongNode.valueOf(value);
  }

  /** Parses {@code text}, preserving its digits and scale. */
  static JsonNode parseNumber(String text) {
    try {
      if (text.length() <= MAX_EXPONENT) {
        return toNumberNode(new BigDecimal(text.strip()));
      }
      throw new EvaluationException("a number has at most " + MAX_EXPONENT + " digits");
    } catch (NumberFormatException _) {
      throw new EvaluationException(Strings.quote(text) + " is not a number");
    }
  }

  static String formatNumber(JsonNode number) {
    if (number.isIntegralNumber()) {
      return number.asString();
    }
    BigDecimal value = number.decimalValue();
    return isInRange(value) ? value.toPlainString() : value.toString();
  }

  /** Formats {@code number} so that exactly the numerically equal ones give the same string. */
  static String formatCanonical(JsonNode number) {
    BigDecimal value = number.decimalValue();
    if (value.signum() == 0) {
      return "0";
    }
    // BigDecimal.stripTrailingZeros throws if the scale overflows, as for 100e2147483647.
    String digits = CharMatcher.is('0').trimTrailingFrom(value.unscaledValue().toString());
    return digits + "e" + ((long) value.precision() - value.scale());
  }

  /** Returns the precision of {@code number}, or 1 for an int or long to avoid a conversion. */
  static int estimateDigitCount(JsonNode number) {
    return isLong(number) ? 1 : number.decimalValue().precision();
  }

  static int toInt(JsonNode value) {
    if (value.isInt()) {
      return value.intValue();
    }
    try {
      return toDecimal(value).intValueExact();
    } catch (ArithmeticException _) {
      throw EvaluationException.createMismatch("a whole number of at most nine digits", value);
    }
  }

  static int compare(JsonNode left, JsonNode right, EvaluationContext context) {
    if (isLong(left) && isLong(right)) {
      return Long.compare(left.longValue(), right.longValue());
    }
    context.consumeBudget((estimateDigitCount(left) + estimateDigitCount(right)) / LONG_DIGITS);
    return left.decimalValue().compareTo(right.decimalValue());
  }

  static JsonNode add(JsonNode left, JsonNode right, EvaluationContext context) {
    return left.isInt() && right.isInt()
        ? of(left.longValue() + right.longValue())
        : normalizeResult(toOperand(left, context).add(toOperand(right, context)), context);
  }

  static JsonNode subtract(JsonNode left, JsonNode right, EvaluationContext context) {
    return left.isInt() && right.isInt()
        ? of(left.longValue() - right.longValue())
        : normalizeResult(toOperand(left, context).subtract(toOperand(right, context)), context);
  }

  static JsonNode multiply(JsonNode left, JsonNode right, EvaluationContext context) {
    return left.isInt() && right.isInt()
        ? of(left.longValue() * right.longValue())
        : normalizeResult(toOperand(left, context).multiply(toOperand(right, context)), context);
  }

  static JsonNode divide(JsonNode left, JsonNode right, EvaluationContext context) {
    return normalizeResult(
        toOperand(left, context).divide(toDivisor(right, context), MathContext.DECIMAL128),
        context);
  }

  static JsonNode computeRemainder(JsonNode left, JsonNode right, EvaluationContext context) {
    return isLong(left) && isLong(right) && right.longValue() != 0
        ? of(left.longValue() % right.longValue())
        : normalizeResult(toOperand(left, context).remainder(toDivisor(right, context)), context);
  }

  static JsonNode computeAbsoluteValue(JsonNode value, EvaluationContext context) {
    return toNumberNode(toOperand(value, context).abs());
  }

  /**
   * Rounds {@code value} to exactly {@code scale} decimal places. Trailing zeros are kept, as in
   * monetary amounts.
   */
  static JsonNode round(JsonNode value, int scale, RoundingMode mode, EvaluationContext context) {
    if (scale < -MATH_CONTEXT.getPrecision() || scale > MATH_CONTEXT.getPrecision()) {
      throw new EvaluationException("cannot round to " + scale + " places");
    }
    BigDecimal rounded = toOperand(value, context).setScale(scale, mode);
    return toNumberNode(scale < 0 ? rounded.setScale(0) : rounded);
  }

  private static boolean isLong(JsonNode value) {
    return value.isInt() || value.isLong();
  }

  private static boolean isInRange(BigDecimal value) {
    return Math.abs((long) value.precision() - value.scale()) <= MAX_EXPONENT;
  }

  private static BigDecimal requireInRange(BigDecimal value) {
    if (!isInRange(value)) {
      throw new EvaluationException(
          "%1$s is out of range: arithmetic goes from 1e-%2$d to 1e%2$d"
              .formatted(Strings.truncate(value.toString(), 40), MAX_EXPONENT));
    }
    return value;
  }

  private static BigDecimal toDecimal(JsonNode value) {
    if (!value.isNumber()) {
      throw EvaluationException.createMismatch("a number", value);
    }
    return requireInRange(value.decimalValue());
  }

  private static BigDecimal toOperand(JsonNode value, EvaluationContext context) {
    BigDecimal decimal = toDecimal(value);
    long wordCount = (decimal.precision() + Math.abs((long) decimal.scale())) / LONG_DIGITS;
    context.consumeBudget(1 + 4 * wordCount * wordCount);
    return decimal;
  }

  private static BigDecimal toDivisor(JsonNode value, EvaluationContext context) {
    BigDecimal divisor = toOperand(value, context);
    if (divisor.signum() == 0) {
      throw new EvaluationException("division by zero");
    }
    context.consumeBudget(10);
    return divisor;
  }

  private static JsonNode normalizeResult(BigDecimal value, EvaluationContext context) {
    context.consumeBudget(value.precision() / 8);
    BigDecimal stripped = requireInRange(value.round(MATH_CONTEXT).stripTrailingZeros());
    return toNumberNode(stripped.scale() < 0 ? stripped.setScale(0) : stripped);
  }

  /** Returns the node type that parsing {@code value} as JSON would produce. */
  static JsonNode toNumberNode(BigDecimal value) {
    if (value.scale() != 0) {
      return DecimalNode.valueOf(value);
    }
    BigInteger integer = value.toBigInteger();
    return integer.bitLength() < Long.SIZE
        ? of(integer.longValue())
        : BigIntegerNode.valueOf(integer);
  }
}
