package io.orderflow.engine.workflow.compiler;

/** An error in a workflow file. {@code message} says what was found and what is expected. */
public record Diagnostic(String file, int line, int column, String message) {
  public static Diagnostic of(String file, SourcePosition position, String message) {
    return new Diagnostic(file, position.line(), position.column(), message);
  }

  /** Returns {@code file:line:column: message}, the compiler format that editors can navigate. */
  @Override
  public String toString() {
    return file + ":" + line + ":" + column + ": " + message;
  }
}
