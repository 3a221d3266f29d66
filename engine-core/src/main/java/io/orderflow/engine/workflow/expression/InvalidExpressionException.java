package io.orderflow.engine.workflow.expression;

import io.orderflow.common.message.Strings;

/** Thrown if an expression does not compile. The message is user-facing. */
public final class InvalidExpressionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  InvalidExpressionException(String source, String cause) {
    super("cannot read the expression " + Strings.quote(source) + ": " + cause, null, false, false);
  }
}
