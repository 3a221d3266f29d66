package io.orderflow.engine.workflow.expression;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.StringNode;

/** CEL's operators, keyed by the function names that its parser assigns to them. */
final class Operators {
  @FunctionalInterface
  private interface BinaryOperation {
    JsonNode apply(JsonNode left, JsonNode right, EvaluationContext context);
  }

  private static final Map<String, BinaryOperation> BINARY_OPERATORS =
      Map.ofEntries(
          Map.entry("_+_", Operators::add),
          Map.entry("_-_", Operators::subtract),
          Map.entry("_*_", DecimalArithmetic::multiply),
          Map.entry("_/_", DecimalArithmetic::divide),
          Map.entry("_%_", DecimalArithmetic::computeRemainder),
          Map.entry(
              "_==_",
              (left, right, context) ->
                  BooleanNode.valueOf(JsonValues.areEqual(left, right, context))),
          Map.entry(
              "_!=_",
              (left, right, context) ->
                  BooleanNode.valueOf(!JsonValues.areEqual(left, right, context))),
          Map.entry(
              "_<_",
              (left, right, context) ->
                  BooleanNode.valueOf(JsonValues.compare(left, right, context) < 0)),
          Map.entry(
              "_<=_",
              (left, right, context) ->
                  BooleanNode.valueOf(JsonValues.compare(left, right, context) <= 0)),
          Map.entry(
              "_>_",
              (left, right, context) ->
                  BooleanNode.valueOf(JsonValues.compare(left, right, context) > 0)),
          Map.entry(
              "_>=_",
              (left, right, context) ->
                  BooleanNode.valueOf(JsonValues.compare(left, right, context) >= 0)),
          Map.entry(
              "@in",
              (left, right, context) ->
                  BooleanNode.valueOf(JsonValues.contains(right, left, context))));

  private static final Set<String> OTHER_OPERATORS = Set.of("_&&_", "_||_", "_?_:_", "!_", "-_");

  private Operators() {}

  static boolean isDefined(String name) {
    return BINARY_OPERATORS.containsKey(name) || OTHER_OPERATORS.contains(name);
  }

  static ExpressionNode compileOperator(String name, List<ExpressionNode> operands) {
    ExpressionNode first = operands.get(0);
    ExpressionNode last = operands.getLast();
    return switch (name) {
      case "_&&_" ->
          context ->
              evaluateShortCircuit(
                  false, operands.size(), i -> operands.get(i).evaluate(context), context);
      case "_||_" ->
          context ->
              evaluateShortCircuit(
                  true, operands.size(), i -> operands.get(i).evaluate(context), context);
      case "_?_:_" ->
          context ->
              (JsonValues.requireBoolean(first.evaluate(context)) ? operands.get(1) : last)
                  .evaluate(context);
      case "!_" ->
          context -> BooleanNode.valueOf(!JsonValues.requireBoolean(first.evaluate(context)));
      case "-_" ->
          context ->
              DecimalArithmetic.subtract(DecimalArithmetic.of(0), first.evaluate(context), context);
      default -> {
        BinaryOperation operator = requireNonNull(BINARY_OPERATORS.get(name));
        yield context -> operator.apply(first.evaluate(context), last.evaluate(context), context);
      }
    };
  }

  /**
   * Evaluates the OR ({@code shortCircuitValue} is true) or the AND (false) of {@code count}
   * conditions. As CEL specifies, a condition that equals {@code shortCircuitValue} suppresses
   * errors in the others, regardless of order.
   */
  static JsonNode evaluateShortCircuit(
      boolean shortCircuitValue,
      int count,
      IntFunction<JsonNode> condition,
      EvaluationContext context) {
    EvaluationException firstError = null;
    for (int i = 0; i < count; i++) {
      try {
        if (JsonValues.requireBoolean(condition.apply(i)) == shortCircuitValue) {
          return BooleanNode.valueOf(shortCircuitValue);
        }
      } catch (EvaluationException error) {
        context.consumeBudgetForError();
        firstError = requireNonNullElse(firstError, error);
      }
    }
    if (firstError != null) {
      throw firstError;
    }
    return BooleanNode.valueOf(!shortCircuitValue);
  }

  private static JsonNode subtract(JsonNode left, JsonNode right, EvaluationContext context) {
    JsonNode leftTime = TimeFunctions.parseStoredTime(left, context);
    return leftTime.isPojo()
        ? TimeFunctions.subtract(leftTime, TimeFunctions.parseStoredTime(right, context))
        : DecimalArithmetic.subtract(left, right, context);
  }

  static JsonNode add(JsonNode left, JsonNode right, EvaluationContext context) {
    if (left.isNumber() && right.isNumber()) {
      return DecimalArithmetic.add(left, right, context);
    }
    if (left.isArray() && right.isArray()) {
      context.consumeBudget((long) left.size() + right.size());
      return JsonValues.createList(Stream.concat(left.valueStream(), right.valueStream()));
    }
    JsonNode leftTime = TimeFunctions.parseStoredTime(left, context);
    JsonNode rightTime = leftTime.isPojo() ? TimeFunctions.parseStoredTime(right, context) : right;
    if (rightTime.isPojo()
        && leftTime.isPojo()
        && (TimeFunctions.isDuration(leftTime) || TimeFunctions.isDuration(rightTime))) {
      return TimeFunctions.add(leftTime, rightTime);
    }
    if ((left.isString() || right.isString())
        && JsonValues.isNonNullScalar(left)
        && JsonValues.isNonNullScalar(right)) {
      return StringNode.valueOf(
          JsonValues.formatValue(left, context) + JsonValues.formatValue(right, context));
    }
    throw new EvaluationException(
        "cannot add " + JsonValues.describeValue(left) + " and " + JsonValues.describeValue(right));
  }
}
