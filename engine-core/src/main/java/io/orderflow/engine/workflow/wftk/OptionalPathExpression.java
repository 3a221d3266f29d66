package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/** A reference to a variable or field that evaluates to JSON null if it is absent. */
record OptionalPathExpression(VariablePath path) implements Expression {
  @Override
  public JsonNode evaluate(Bindings bindings) {
    return requireNonNullElse(path.findValue(bindings), NullNode.instance);
  }

  @Override
  public String source() {
    return path.toString();
  }

  @Override
  public Set<VariablePath> referencedPaths() {
    return Set.of(path);
  }
}
