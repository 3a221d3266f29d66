package io.orderflow.engine.worker.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.postgresql.core.Parser;

/** Splits JDBC text into tokens, with the PostgreSQL driver's rules for quotes and comments. */
final class SqlTokenizer {
  /**
   * A word, a quoted text or name, or a punctuation character.
   *
   * @param text in lower case
   * @param start the index of its first character
   * @param end the index after its last character
   */
  record Token(String text, int start, int end) {}

  private SqlTokenizer() {}

  /** Returns the tokens of {@code sql}, without whitespace and comments. */
  static List<Token> tokenize(String sql) {
    char[] characters = sql.toCharArray();
    List<Token> tokens = new ArrayList<>();
    int start = 0;
    while (start < characters.length) {
      int end = Math.min(findLastIndex(characters, start) + 1, characters.length);
      if (!Character.isWhitespace(characters[start])
          && !sql.startsWith("--", start)
          && !sql.startsWith("/*", start)) {
        tokens.add(new Token(sql.substring(start, end).toLowerCase(Locale.ROOT), start, end));
      }
      start = end;
    }
    return tokens;
  }

  /** Returns the index of the last character of the token or comment at {@code start}. */
  private static int findLastIndex(char[] characters, int start) {
    return switch (characters[start]) {
      case '\'' -> Parser.parseSingleQuotes(characters, start, true);
      case '"' -> Parser.parseDoubleQuotes(characters, start);
      case '$' -> Parser.parseDollarQuotes(characters, start);
      case '-' -> Parser.parseLineComment(characters, start);
      case '/' -> Parser.parseBlockComment(characters, start);
      case '?' -> start + 1 < characters.length && characters[start + 1] == '?' ? start + 1 : start;
      default -> {
        int lastIndex = start;
        while (Parser.isIdentifierStartChar(characters[start])
            && lastIndex + 1 < characters.length
            && Parser.isIdentifierContChar(characters[lastIndex + 1])) {
          lastIndex++;
        }
        yield lastIndex;
      }
    };
  }
}
