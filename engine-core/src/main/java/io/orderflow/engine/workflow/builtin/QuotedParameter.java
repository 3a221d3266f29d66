package io.orderflow.engine.workflow.builtin;

import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.expression.JsonValues;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/**
 * Quoted SQL text with placeholders in it, bound as one text. It is NULL if one of the values is.
 *
 * @param literals the text before, between and after the values
 * @param likeEscape in a LIKE pattern, the escape character for a value's {@code %} and {@code _}
 * @param keepsList whether a list value stays a list, so that {@code in (…)} gets its elements
 */
record QuotedParameter(
    String source,
    List<String> literals,
    List<Expression> values,
    @Nullable String likeEscape,
    boolean keepsList)
    implements Expression {
  private static final int MAX_CHARS = 1 << 20;

  @Override
  public JsonNode evaluate(Bindings bindings) {
    StringBuilder text = new StringBuilder(literals.getFirst());
    for (int i = 0; i < values.size(); i++) {
      JsonNode value = values.get(i).evaluate(bindings);
      if (value.isNull() || (keepsList && value.isArray())) {
        return value;
      }
      text.append(escapeLikeWildcards(JsonValues.formatValue(value))).append(literals.get(i + 1));
      if (text.length() > MAX_CHARS) {
        throw new ExpressionException(source, "the text is over " + MAX_CHARS + " characters");
      }
    }
    return StringNode.valueOf(text.toString());
  }

  @Override
  public Set<VariablePath> referencedPaths() {
    return CompositeExpression.collectReferencedPaths(values);
  }

  private String escapeLikeWildcards(String value) {
    return likeEscape == null
        ? value
        : value
            .replace(likeEscape, likeEscape + likeEscape)
            .replace("%", likeEscape + "%")
            .replace("_", likeEscape + "_");
  }
}
