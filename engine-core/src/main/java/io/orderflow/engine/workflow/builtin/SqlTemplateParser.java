package io.orderflow.engine.workflow.builtin;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Converts a SQL template to JDBC SQL and parameters. It tokenizes only enough to recognize string
 * literals, quoted identifiers and comments.
 */
final class SqlTemplateParser {
  private static final Pattern DOLLAR_TAG = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*+)?\\$");
  private static final Pattern ESCAPE_CLAUSE = Pattern.compile("(?i)\\s*+escape\\s*+'([^'])'");
  private static final Pattern TRAILING_LIKE = Pattern.compile("(?i)\\bi?like\\s*+$");
  private static final Pattern TRAILING_IN_LIST =
      Pattern.compile("(?i)\\bin\\s*+\\((?:[^()]*,)?\\s*+$");
  private static final Pattern TRAILING_TYPE_NAME =
      Pattern.compile(
          "(?i)\\b(date|interval|uuid|jsonb?|timestamptz"
              + "|time(?:stamp)?(?:\\s++with(?:out)?\\s++time\\s++zone)?)\\s*+$");
  private static final int LOOKBEHIND_CHARS = 80;

  private final String source;
  private final PlaceholderSyntax placeholderSyntax;
  private final StringBuilder jdbcSql = new StringBuilder();
  private final List<Expression> parameters = new ArrayList<>();
  private int index;

  /**
   * The index of the first string literal that is directly followed by an identifier character,
   * which suggests a missing quote; -1 if there is none.
   */
  private int suspectQuoteIndex = -1;

  SqlTemplateParser(String source, PlaceholderSyntax placeholderSyntax) {
    this.source = source;
    this.placeholderSyntax = placeholderSyntax;
  }

  SqlStatement parseStatement() throws SqlSyntaxException {
    if (source.isBlank()) {
      throw new SqlSyntaxException(0, "the SQL statement is empty.");
    }
    while (index < source.length()) {
      char character = source.charAt(index);
      if (source.startsWith("${", index)) {
        parseUnquotedPlaceholder();
      } else if (source.startsWith("--", index)) {
        int lineEnd = source.indexOf('\n', index);
        copyUntil(lineEnd < 0 ? source.length() : lineEnd);
      } else if (source.startsWith("/*", index)) {
        copyBlockComment();
      } else if (character == '\'') {
        parseStringLiteral();
      } else if (character == '"' || character == '`') {
        copyDelimitedText(String.valueOf(character), "quoted name");
      } else if (character == '$' && !isIdentifierCharAt(index - 1)) {
        parseDollarSign();
      } else if (character == '?') {
        // An operator, as in PostgreSQL's jsonb ? 'key'. The JDBC driver requires it to be doubled.
        jdbcSql.append(index > 0 && source.charAt(index - 1) == '}' ? " ??" : "??");
        index++;
      } else {
        copyUntil(index + 1);
      }
    }
    return new SqlStatement(jdbcSql.toString().strip(), List.copyOf(parameters));
  }

  private void parseUnquotedPlaceholder() throws SqlSyntaxException {
    int start = index;
    if (suspectQuoteIndex >= 0 && source.charAt(start - 1) == '\'') {
      throw createUnclosedQuoteException(start);
    }
    parameters.add(parsePlaceholder());
    if (isIdentifierCharAt(start - 1) || isIdentifierCharAt(index)) {
      throw new SqlSyntaxException(
          start, "${…} is bound as a value, so it cannot be part of a name in SQL.");
    }
    jdbcSql.append('?');
  }

  private Expression parsePlaceholder() throws SqlSyntaxException {
    int contentStart = index + 2;
    int end = placeholderSyntax.findClosingBrace(source, contentStart);
    if (end < 0) {
      throw new SqlSyntaxException(index, "this ${ has no closing }.");
    }
    index = end + 1;
    return placeholderSyntax.compilePlaceholder(source.substring(contentStart, end), contentStart);
  }

  private void parseStringLiteral() throws SqlSyntaxException {
    int start = index++;
    char prefix =
        isIdentifierCharAt(start - 1) && !isIdentifierCharAt(start - 2)
            ? source.charAt(start - 1)
            : ' ';
    boolean backslashEscapes = prefix == 'E' || prefix == 'e';
    List<String> literals = new ArrayList<>();
    List<Expression> values = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    while (!source.startsWith("'", index) || source.startsWith("''", index)) {
      if (index >= source.length()) {
        throw createUnclosedQuoteException(start);
      } else if (source.startsWith("${", index)) {
        literals.add(literal.toString());
        literal.setLength(0);
        values.add(parsePlaceholder());
      } else {
        char character = source.charAt(index);
        literal.append(character);
        index += character == '\'' || (backslashEscapes && character == '\\') ? 2 : 1;
      }
    }
    literals.add(literal.toString());
    index++;
    if (suspectQuoteIndex < 0 && isIdentifierCharAt(index)) {
      suspectQuoteIndex = start;
    }
    if (values.isEmpty()) {
      jdbcSql.append(source, start, index);
    } else if (prefix != ' ') {
      throw suspectQuoteIndex >= 0
          ? createUnclosedQuoteException(start)
          : new SqlSyntaxException(
              start, "${…} cannot be bound inside " + prefix + "'…'. Use plain quotes.");
    } else {
      bindStringLiteral(start, literals, values);
    }
  }

  private void bindStringLiteral(int start, List<String> literals, List<Expression> values) {
    boolean hasLiteralText = literals.stream().anyMatch(literal -> !literal.isEmpty());
    String escape =
        hasLiteralText && createLookbehindMatcher(TRAILING_LIKE).find() ? getLikeEscape() : null;
    boolean keepsList =
        !hasLiteralText && values.size() == 1 && TRAILING_IN_LIST.matcher(jdbcSql).find();
    parameters.add(
        new QuotedParameter(source.substring(start, index), literals, values, escape, keepsList));

    // SQL allows no parameter in a typed literal such as date '…', so rewrite it as a cast.
    Matcher typeMatcher = createLookbehindMatcher(TRAILING_TYPE_NAME);
    if (typeMatcher.find()) {
      String cast = "cast(? as " + typeMatcher.group(1) + ")";
      jdbcSql.replace(typeMatcher.start(), jdbcSql.length(), cast);
    } else {
      jdbcSql.append(isIdentifierCharAt(start - 1) ? " ?" : "?");
    }
    if (isIdentifierCharAt(index) || source.startsWith("?", index)) {
      jdbcSql.append(' ');
    }
  }

  private String getLikeEscape() {
    Matcher clauseMatcher = createLookaheadMatcher(ESCAPE_CLAUSE);
    return clauseMatcher.lookingAt() ? clauseMatcher.group(1) : "\\";
  }

  private void parseDollarSign() throws SqlSyntaxException {
    Matcher tagMatcher = createLookaheadMatcher(DOLLAR_TAG);
    if (tagMatcher.lookingAt()) {
      copyDelimitedText(tagMatcher.group(), "dollar-quoted text");
    } else {
      copyUntil(index + 1);
    }
  }

  private void copyDelimitedText(String delimiter, String description) throws SqlSyntaxException {
    int closeIndex = source.indexOf(delimiter, index + delimiter.length());
    if (closeIndex < 0) {
      throw new SqlSyntaxException(
          index,
          "unbalanced quote in SQL: this " + description + " has no closing " + delimiter + ".");
    }
    int contentStart = index + delimiter.length();
    int placeholderOffset = source.substring(contentStart, closeIndex).indexOf("${");
    if (placeholderOffset >= 0) {
      throw new SqlSyntaxException(
          contentStart + placeholderOffset,
          "${…} is bound as a value, so it cannot stand in a "
              + description
              + ". Use '${…}' or ${…}.");
    }
    copyUntil(closeIndex + delimiter.length());
  }

  private void copyBlockComment() throws SqlSyntaxException {
    int end = index;
    int depth = 0;
    do {
      if (end >= source.length()) {
        throw new SqlSyntaxException(index, "this SQL comment has no closing */.");
      }
      int depthChange = source.startsWith("/*", end) ? 1 : source.startsWith("*/", end) ? -1 : 0;
      depth += depthChange;
      end += depthChange == 0 ? 1 : 2;
    } while (depth > 0);
    copyUntil(end);
  }

  private SqlSyntaxException createUnclosedQuoteException(int lastQuoteIndex) {
    int quoteIndex = suspectQuoteIndex >= 0 ? suspectQuoteIndex : lastQuoteIndex;
    return new SqlSyntaxException(
        quoteIndex,
        "unbalanced quote in SQL: a closing ' is missing in "
            + Strings.truncate(source.substring(quoteIndex).replaceAll("\\s+", " "), 80));
  }

  private void copyUntil(int end) {
    jdbcSql.append(source, index, end);
    index = end;
  }

  private Matcher createLookaheadMatcher(Pattern pattern) {
    return pattern.matcher(source).region(index, source.length());
  }

  private Matcher createLookbehindMatcher(Pattern pattern) {
    return pattern
        .matcher(jdbcSql)
        .region(Math.max(0, jdbcSql.length() - LOOKBEHIND_CHARS), jdbcSql.length());
  }

  private boolean isIdentifierCharAt(int charIndex) {
    if (charIndex < 0 || charIndex >= source.length()) {
      return false;
    }
    char character = source.charAt(charIndex);
    return Character.isAlphabetic(character)
        || Character.isDigit(character)
        || character == '_'
        || character == '$';
  }
}
