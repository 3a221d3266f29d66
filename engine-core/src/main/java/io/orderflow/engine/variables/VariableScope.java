package io.orderflow.engine.variables;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.compiler.StepValidator;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The variables visible to one step. Evaluates expressions against them. */
public record VariableScope(PredefinedVariables predefined, ObjectNode variables)
    implements Expression.Bindings {

  @Override
  public @Nullable JsonNode getVariable(String name) {
    JsonNode value = predefined.findPredefinedVariable(name);
    return value != null ? value : variables.get(name);
  }

  public VariableScope withUpdate(VariableUpdate update) {
    return new VariableScope(
        predefined,
        new CopyOnWriteVariables(variables).applyUpdate(List.of(update)).getVariables());
  }

  public VariableScope withError(Failure error) {
    return withUpdate(createErrorUpdate(error));
  }

  public static VariableUpdate createErrorUpdate(Failure error) {
    return new VariableUpdate(
        VariablePath.of(StepValidator.ERROR_VARIABLE),
        Json.createObject().put("code", error.code()).put("message", error.message()));
  }

  public JsonNode evaluate(Expression expression) {
    try {
      return expression.evaluate(this);
    } catch (ExpressionException e) {
      throw new StepFailedException(StepFailedException.EXPRESSION, String.valueOf(e.getMessage()));
    }
  }

  public JsonNode evaluate(
      Expression expression, Predicate<JsonNode> isValid, String expectedDescription) {
    JsonNode value = evaluate(expression);
    if (!isValid.test(value)) {
      throw createInvalidValueException(expression, expectedDescription, value);
    }
    return value;
  }

  public boolean evaluateCondition(Expression condition) {
    return evaluate(condition, JsonNode::isBoolean, "true or false").booleanValue();
  }

  public String evaluateString(Expression expression) {
    return evaluateScalar(expression).asString();
  }

  /**
   * Evaluates {@code expression} to an identifier string. Numbers are normalized, so equal numbers
   * give the same name.
   */
  public String evaluateName(Expression expression) {
    JsonNode value = evaluateScalar(expression);
    String name =
        value.isFloatingPointNumber() ? formatNumber(value.decimalValue()) : value.asString();
    // A number keeps its exponent only if it has too many digits without it.
    boolean hasExponent = value.isNumber() && name.contains("E");
    if (hasExponent || name.length() > OrderLimits.MAX_NAME_LENGTH || !Strings.isWellFormed(name)) {
      throw createInvalidValueException(
          expression,
          "well-formed text of at most " + OrderLimits.MAX_NAME_LENGTH + " characters",
          value);
    }
    return name;
  }

  public static StepFailedException createInvalidValueException(
      Expression expression, String expectedDescription, JsonNode value) {
    return new StepFailedException(
        StepFailedException.EXPRESSION,
        Strings.quote(expression.source())
            + " must give "
            + expectedDescription
            + ", but gives "
            + Json.describeValue(value)
            + ".");
  }

  private JsonNode evaluateScalar(Expression expression) {
    return evaluate(
        expression, node -> node.isValueNode() && !node.isNull(), "text, a number or a boolean");
  }

  /** Formats {@code number} so that equal numbers give the same text. */
  public static String formatNumber(BigDecimal number) {
    // Each stripped zero lowers the scale by one, which must not overflow.
    if (number.signum() != 0 && (long) number.scale() - number.precision() < Integer.MIN_VALUE) {
      return number.toString();
    }
    BigDecimal normalized = number.stripTrailingZeros();
    return Math.abs((long) normalized.scale()) < OrderLimits.MAX_NAME_LENGTH
        ? normalized.toPlainString()
        : normalized.toString();
  }
}
