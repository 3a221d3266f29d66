package io.orderflow.engine.workflow.compiler;

/** A position in a source file. {@code line} and {@code column} are one-based. */
public record SourcePosition(int line, int column) {
  public static final SourcePosition START = new SourcePosition(1, 1);

  /** Returns the position of the character that follows {@code text}. */
  public static SourcePosition ofTextEnd(String text) {
    int line = 1 + (int) text.chars().filter(character -> character == '\n').count();
    return new SourcePosition(
        line, 1 + text.codePointCount(text.lastIndexOf('\n') + 1, text.length()));
  }
}
