package io.orderflow.engine.workflow.expression;

import tools.jackson.databind.JsonNode;

/**
 * An error in a subexpression. It is converted to an {@code ExpressionException} or an {@link
 * InvalidExpressionException} before it leaves this package.
 */
final class EvaluationException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  EvaluationException(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  static EvaluationException createMismatch(String expected, JsonNode actual) {
    return new EvaluationException(
        "expected " + expected + ", but found " + JsonValues.describeValue(actual));
  }

  String getReason() {
    return reason;
  }
}
