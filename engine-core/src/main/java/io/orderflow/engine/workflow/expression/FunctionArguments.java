package io.orderflow.engine.workflow.expression;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** The evaluated arguments of a function call. In {@code a.f(b)}, the first is {@code a}. */
record FunctionArguments(List<JsonNode> values, EvaluationContext context) {
  JsonNode getValue(int index) {
    return values.get(index);
  }

  boolean isPresent(int index) {
    return index < values.size();
  }

  /** Returns the string at {@code index}, and charges the budget for its length. */
  String getString(int index) {
    if (!getValue(index).isString()) {
      throw EvaluationException.createMismatch("text", getValue(index));
    }
    return JsonValues.formatValue(getValue(index), context);
  }

  /** Returns the list at {@code index}, and charges the budget for its size. */
  JsonNode getList(int index) {
    context.consumeBudget(getValue(index).size());
    return JsonValues.requireList(getValue(index));
  }

  int getInt(int index) {
    return DecimalArithmetic.toInt(getValue(index));
  }

  /**
   * Returns the integer at {@code index}, which must be between {@code min} and {@code max}
   * inclusive.
   */
  int getPosition(int index, int min, int max) {
    int position = getInt(index);
    if (position < min || position > max) {
      throw EvaluationException.createMismatch(
          "a position from " + min + " to " + max, getValue(index));
    }
    return position;
  }
}
