package io.orderflow.engine.workflow.expression;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.StringNode;

/**
 * Compiles CEL macros, which evaluate an expression for each item of a list or each field name of
 * an object.
 *
 * @param depth the number of enclosing macros
 * @param costPerItem the number of nodes in the per-item expression
 */
record ComprehensionCompiler(ExpressionNode collection, int depth, int costPerItem) {
  static final List<String> MACRO_NAMES =
      List.of("all", "exists", "exists_one", "existsOne", "filter", "map", "sortBy");

  ExpressionNode compileMacro(String name, List<ExpressionNode> body) {
    ExpressionNode first = body.getFirst();
    ExpressionNode last = body.getLast();
    return switch (name) {
      case "all" -> context -> evaluateQuantifier(false, first, context);
      case "exists" -> context -> evaluateQuantifier(true, first, context);
      case "filter" -> context -> filterItems(first, context);
      case "map" ->
          context ->
              mapItems(
                  body.size() == 2 ? filterItems(first, context) : evaluateItems(context),
                  last,
                  context);
      case "sortBy" ->
          context -> {
            JsonNode items = evaluateItems(context);
            return ListFunctions.sortByKeys(items, mapItems(items, first, context), context);
          };
      default -> context -> BooleanNode.valueOf(filterItems(first, context).size() == 1);
    };
  }

  private JsonNode evaluateItems(EvaluationContext context) {
    JsonNode value = collection.evaluate(context);
    if (value.isObject()) {
      context.consumeBudget(value.size());
      return JsonValues.createList(value.propertyNames().stream().map(StringNode::valueOf));
    }
    return JsonValues.requireList(value);
  }

  private JsonNode evaluateForItem(ExpressionNode body, JsonNode item, EvaluationContext context) {
    context.consumeBudget(costPerItem);
    context.setIterationValue(depth, item);
    return body.evaluate(context);
  }

  private JsonNode evaluateQuantifier(
      boolean shortCircuitValue, ExpressionNode condition, EvaluationContext context) {
    JsonNode items = evaluateItems(context);
    return Operators.evaluateShortCircuit(
        shortCircuitValue,
        items.size(),
        i -> evaluateForItem(condition, items.get(i), context),
        context);
  }

  private JsonNode filterItems(ExpressionNode condition, EvaluationContext context) {
    return JsonValues.createList(
        evaluateItems(context)
            .valueStream()
            .filter(item -> JsonValues.requireBoolean(evaluateForItem(condition, item, context))));
  }

  private JsonNode mapItems(JsonNode items, ExpressionNode transform, EvaluationContext context) {
    return JsonValues.createList(
        items.valueStream().map(item -> evaluateForItem(transform, item, context)));
  }
}
