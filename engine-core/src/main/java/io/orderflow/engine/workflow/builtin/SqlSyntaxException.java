package io.orderflow.engine.workflow.builtin;

/** Thrown if a SQL template cannot be parsed into JDBC SQL and parameters. */
public final class SqlSyntaxException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int offset;

  SqlSyntaxException(int offset, String message) {
    super(message, null, false, false);
    this.offset = offset;
  }

  /** Returns the character offset of the error from the start of the statement. */
  public int getOffset() {
    return offset;
  }
}
