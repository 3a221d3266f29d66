package io.orderflow.engine.workflow;

import io.orderflow.common.message.Strings;

/** Thrown if an expression cannot be evaluated. It fails the step. */
public final class ExpressionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ExpressionException(String source, String cause) {
    super("Cannot evaluate " + Strings.quote(source) + ": " + cause, null, false, false);
  }
}
