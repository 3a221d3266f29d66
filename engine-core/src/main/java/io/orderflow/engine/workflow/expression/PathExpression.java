package io.orderflow.engine.workflow.expression;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.VariablePath;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * A plain reference to a variable or field. It costs one lookup, regardless of the value's size.
 */
record PathExpression(String source, VariablePath path) implements Expression {
  @Override
  public JsonNode evaluate(Bindings bindings) {
    JsonNode value = path.findValue(bindings);
    if (value == null) {
      throw new ExpressionException(source, describeMissingPath(path, bindings));
    }
    return value;
  }

  @Override
  public Set<VariablePath> referencedPaths() {
    return Set.of(path);
  }

  @Override
  public Optional<VariablePath> asPath() {
    return Optional.of(path);
  }

  static String describeMissingPath(VariablePath path, Bindings bindings) {
    for (int prefixLength = path.names().size() - 1; prefixLength > 0; prefixLength--) {
      var parent = new VariablePath(path.names().subList(0, prefixLength));
      JsonNode value = parent.findValue(bindings);
      if (value != null) {
        String valueDescription =
            value.isObject() ? "" : " is " + Json.describeValue(value) + ", which";
        return "'%s'%s has no field '%s'"
            .formatted(parent, valueDescription, path.names().get(prefixLength));
      }
    }
    return "there is no variable " + Strings.quote(path.getVariableName());
  }
}
