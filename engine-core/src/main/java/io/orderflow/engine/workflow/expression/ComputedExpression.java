package io.orderflow.engine.workflow.expression;

import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.VariablePath;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** An expression that is evaluated within the budget of an {@link EvaluationContext}. */
record ComputedExpression(String source, Set<VariablePath> referencedPaths, ExpressionNode root)
    implements Expression {
  @Override
  public JsonNode evaluate(Bindings bindings) {
    EvaluationContext context = EvaluationContext.of(bindings);
    try {
      return JsonValues.exportResult(root.evaluate(context), context);
    } catch (EvaluationException exception) {
      throw new ExpressionException(source, exception.getReason());
    }
  }
}
