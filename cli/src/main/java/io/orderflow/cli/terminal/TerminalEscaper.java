package io.orderflow.cli.terminal;

import io.orderflow.common.text.ControlCharacters;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Escapes untrusted text for a terminal or a CSV file. */
public final class TerminalEscaper {
  private static final Pattern FORMULA_PREFIX = Pattern.compile("[\\t\\r\\n]|\\s*[-=+@]");

  private TerminalEscaper() {}

  /** Escapes all control characters, including line breaks, in JSON notation. */
  public static String escapeLine(String text) {
    return ControlCharacters.PATTERN
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(escapeCharacter(match.group().charAt(0))));
  }

  /** Like {@link #escapeLine}, but keeps line feeds. */
  public static String escapeLines(String text) {
    return Stream.of(text.split("\n", -1))
        .map(TerminalEscaper::escapeLine)
        .collect(Collectors.joining("\n"));
  }

  /** Escapes {@code text} so that a spreadsheet does not evaluate it as a formula. */
  static String escapeCsvCell(String text) {
    return (FORMULA_PREFIX.matcher(text).lookingAt() ? "'" : "") + escapeLines(text);
  }

  private static String escapeCharacter(char character) {
    return switch (character) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u%04x".formatted((int) character);
    };
  }
}
