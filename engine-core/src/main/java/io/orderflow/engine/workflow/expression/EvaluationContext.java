package io.orderflow.engine.workflow.expression;

import com.google.re2j.Pattern;
import io.orderflow.engine.workflow.Expression;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The state and remaining budget of one evaluation. It is passed on as the bindings, so that all
 * parts of a template or literal share one budget.
 */
final class EvaluationContext implements Expression.Bindings {
  /**
   * The budget in cost units. A unit is one operator, one list item or {@link #CHARS_PER_UNIT}
   * characters.
   */
  private static final long MAX_COST = 2_000_000;

  private static final int CHARS_PER_UNIT = 8;
  private static final int ERROR_COST = 50;

  private final Expression.Bindings bindings;
  private long remainingBudget = MAX_COST;
  private JsonNode[] iterationValues = {};
  private @Nullable Map<String, Pattern> compiledPatterns;

  private EvaluationContext(Expression.Bindings bindings) {
    this.bindings = bindings;
  }

  static EvaluationContext of(Expression.Bindings bindings) {
    return bindings instanceof EvaluationContext existingContext
        ? existingContext
        : new EvaluationContext(bindings);
  }

  @Override
  public @Nullable JsonNode getVariable(String name) {
    return bindings.getVariable(name);
  }

  /** Returns the current item of the comprehension at nesting {@code depth}. */
  JsonNode getIterationValue(int depth) {
    return iterationValues[depth];
  }

  void setIterationValue(int depth, JsonNode value) {
    if (depth >= iterationValues.length) {
      iterationValues = Arrays.copyOf(iterationValues, depth + 4);
    }
    iterationValues[depth] = value;
  }

  /**
   * Returns the cache of dynamic regexes that this evaluation has already compiled and been charged
   * for.
   */
  Map<String, Pattern> getCompiledPatterns() {
    if (compiledPatterns == null) {
      compiledPatterns = new HashMap<>();
    }
    return compiledPatterns;
  }

  /**
   * Deducts {@code units} from the budget, and throws if it is exhausted. Call it before doing the
   * work.
   */
  void consumeBudget(long units) {
    remainingBudget -= units;
    if (remainingBudget < 0) {
      throw new EvaluationException(
          "it takes more than " + MAX_COST + " operations. Leave work of this size to a job");
    }
  }

  void consumeBudgetForChars(long charCount) {
    consumeBudget(1 + charCount / CHARS_PER_UNIT);
  }

  /**
   * Charges for an error that a logical operator may suppress. Throws if the budget is exhausted,
   * so that a budget error is never suppressed.
   */
  void consumeBudgetForError() {
    consumeBudget(ERROR_COST);
  }
}
