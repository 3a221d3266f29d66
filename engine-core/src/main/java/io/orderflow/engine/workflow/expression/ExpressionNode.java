package io.orderflow.engine.workflow.expression;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.VariablePath;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A node of a compiled CEL expression. */
@FunctionalInterface
interface ExpressionNode {
  JsonNode evaluate(EvaluationContext context);

  /** Like {@link #evaluate}, but returns null if a variable, field or list item is absent. */
  default @Nullable JsonNode findValue(EvaluationContext context) {
    return evaluate(context);
  }

  /** A literal value. */
  record Literal(JsonNode value) implements ExpressionNode {
    @Override
    public JsonNode evaluate(EvaluationContext context) {
      return value;
    }
  }

  /** A reference to a variable, or to a field of one by constant names. */
  record VariableReference(VariablePath path) implements ExpressionNode {
    @Override
    public JsonNode evaluate(EvaluationContext context) {
      JsonNode value = findValue(context);
      if (value == null) {
        throw new EvaluationException(PathExpression.describeMissingPath(path, context));
      }
      return value;
    }

    @Override
    public @Nullable JsonNode findValue(EvaluationContext context) {
      return path.findValue(context);
    }
  }

  /** An access to an object field or a list item. */
  record MemberAccess(ExpressionNode container, ExpressionNode key) implements ExpressionNode {
    @Override
    public JsonNode evaluate(EvaluationContext context) {
      JsonNode containerValue = container.evaluate(context);
      JsonNode keyValue = key.evaluate(context);
      JsonNode value = lookUpMember(containerValue, keyValue, context);
      if (value != null) {
        return value;
      }
      throw new EvaluationException(
          containerValue.isArray() && keyValue.isNumber()
              ? "a list of %d has no item %s"
                  .formatted(containerValue.size(), JsonValues.formatValue(keyValue))
              : JsonValues.describeValue(containerValue)
                  + " has no field "
                  + Strings.quote(JsonValues.toFieldName(keyValue, context)));
    }

    @Override
    public @Nullable JsonNode findValue(EvaluationContext context) {
      JsonNode containerValue = container.findValue(context);
      return containerValue == null
          ? null
          : lookUpMember(containerValue, key.evaluate(context), context);
    }

    private static @Nullable JsonNode lookUpMember(
        JsonNode containerValue, JsonNode keyValue, EvaluationContext context) {
      return containerValue.isArray() && keyValue.isNumber()
          ? containerValue.get(DecimalArithmetic.toInt(keyValue))
          : containerValue.get(JsonValues.toFieldName(keyValue, context));
    }
  }
}
