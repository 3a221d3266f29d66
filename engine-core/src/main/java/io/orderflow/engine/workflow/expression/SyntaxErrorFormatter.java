package io.orderflow.engine.workflow.expression;

import dev.cel.common.CelIssue;
import io.orderflow.common.message.Strings;
import java.util.List;
import java.util.regex.Pattern;

/** Formats a CEL syntax error, with a hint if the source uses syntax from another language. */
final class SyntaxErrorFormatter {
  private record Hint(Pattern pattern, String message) {
    Hint(String pattern, String message) {
      this(Pattern.compile(pattern), message);
    }
  }

  private static final List<Hint> HINTS =
      List.of(
          new Hint("\\$\\{", "Inside an expression, write a variable without ${}."),
          new Hint("(?<![=!<>])=(?!=)", "To compare, write ==."),
          new Hint("<>", "For 'is not', write !=."),
          new Hint("(?i)\\b(and|or|not)\\s", "Write && for and, || for or, ! for not."),
          new Hint("[‘’“”]", "Use straight quotes."));

  private SyntaxErrorFormatter() {}

  static String formatSyntaxError(String source, CelIssue issue) {
    String message = Strings.truncate(issue.getMessage().replaceFirst(" expecting \\{.*", ""), 160);
    int column = issue.getSourceLocation().getColumn();
    String hintMessage =
        HINTS.stream()
            .filter(hint -> hint.pattern().matcher(source).find())
            .map(hint -> " " + hint.message())
            .findFirst()
            .orElse("");
    return message + (column < 0 ? "." : " (at character " + (column + 1) + ").") + hintMessage;
  }
}
