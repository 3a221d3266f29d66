package io.orderflow.engine.workflow.builtin;

import io.orderflow.engine.workflow.Expression;

/** How a workflow format parses the content between <code>${</code> and <code>}</code>. */
public interface PlaceholderSyntax {
  /**
   * Returns the index of the closing brace of the placeholder whose content starts at {@code
   * fromIndex}, or -1.
   */
  int findClosingBrace(String text, int fromIndex);

  /** Compiles a placeholder's content, which starts at {@code offset} in the statement. */
  Expression compilePlaceholder(String content, int offset);
}
