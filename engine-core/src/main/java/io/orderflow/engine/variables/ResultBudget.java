package io.orderflow.engine.variables;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.VariablePath;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The largest result that a job's {@code into} variable can take. The SQL worker checks it before
 * it commits, because the engine's own check comes too late for a rollback.
 *
 * @param maxBytes as JSON
 * @param maxDepth of objects and lists in the result
 */
public record ResultBudget(int maxBytes, int maxDepth) {
  /** The field of the request's {@code input} that holds the budget. */
  private static final String INPUT_FIELD = "resultBudget";

  /** Subtracts from {@code limits} what {@code variables} use without {@code into}. */
  public static ResultBudget computeRemaining(
      CopyOnWriteVariables variables, VariablePath into, OrderLimits limits) {
    variables.applyUpdate(new VariableUpdate(into, NullNode.getInstance()));
    int usedBytes =
        JsonSizeValidator.validateSize(variables.getVariables(), "The variables", limits)
            - "null".length();
    return new ResultBudget(
        limits.maxVariablesBytes() - usedBytes, limits.maxJsonDepth() - into.names().size());
  }

  /** Returns the budget in a request's {@code input}, or null if it has none. */
  public static @Nullable ResultBudget findInInput(@Nullable JsonNode input) {
    return input == null || !input.has(INPUT_FIELD)
        ? null
        : Json.MAPPER.treeToValue(input.get(INPUT_FIELD), ResultBudget.class);
  }

  /** Returns a copy of {@code input} that includes this budget. */
  public ObjectNode addToInput(ObjectNode input) {
    return Json.createObject().setAll(input).set(INPUT_FIELD, Json.MAPPER.valueToTree(this));
  }

  /** Returns whether {@code result} is within the budget, measured as the engine measures it. */
  public boolean allowsResult(JsonNode result) {
    OrderLimits defaults = OrderLimits.DEFAULT;
    try {
      JsonSizeValidator.validateSize(
          result,
          "The result",
          new OrderLimits(
              maxBytes,
              maxDepth,
              defaults.maxForEachItems(),
              defaults.maxCallDepth(),
              defaults.maxRecursionOrders()));
      return true;
    } catch (StepFailedException _) {
      return false;
    }
  }
}
