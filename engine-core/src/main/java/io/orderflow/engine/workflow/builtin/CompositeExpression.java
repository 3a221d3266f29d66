package io.orderflow.engine.workflow.builtin;

import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** An expression that applies {@code combiner} to the values of {@code parts}. */
public record CompositeExpression(
    String source, List<Expression> parts, Function<List<JsonNode>, JsonNode> combiner)
    implements Expression {

  @Override
  public JsonNode evaluate(Bindings bindings) {
    return combiner.apply(parts.stream().map(part -> part.evaluate(bindings)).toList());
  }

  @Override
  public Set<VariablePath> referencedPaths() {
    return collectReferencedPaths(parts);
  }

  static Set<VariablePath> collectReferencedPaths(List<Expression> parts) {
    return parts.stream()
        .flatMap(part -> part.referencedPaths().stream())
        .collect(Collectors.toSet());
  }
}
