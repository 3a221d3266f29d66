package io.orderflow.engine.workflow.expression;

import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** A value that needs no evaluation. */
record ConstantExpression(String source, JsonNode value) implements Expression {
  @Override
  public JsonNode evaluate(Bindings bindings) {
    return value;
  }

  @Override
  public Set<VariablePath> referencedPaths() {
    return Set.of();
  }
}
