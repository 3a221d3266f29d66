package io.orderflow.engine.workflow.wftk;

import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A boolean expression, such as the {@code expr} of an {@code if}. An evaluation error fails the
 * step.
 */
record ConditionExpression(
    String source, Set<VariablePath> referencedPaths, Predicate<Expression.Bindings> predicate)
    implements Expression {
  @Override
  public JsonNode evaluate(Bindings bindings) {
    return JsonNodeFactory.instance.booleanNode(predicate.test(bindings));
  }
}
