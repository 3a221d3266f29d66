package io.orderflow.engine.worker.sql;

import io.orderflow.client.JobFailedException;
import io.orderflow.engine.worker.sql.Parameter.Origin;
import io.orderflow.engine.worker.sql.Parameter.Usage;
import io.orderflow.engine.worker.sql.SqlTokenizer.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import tools.jackson.databind.JsonNode;

/**
 * A step's JDBC text and values. It builds commands in which each list in {@code in (…)} is
 * expanded.
 */
final class SqlScript {
  private static final Set<String> CLAUSE_KEYWORDS =
      Set.of("select", "values", "set", "where", "returning", "having");
  private static final Set<String> QUERY_KEYWORDS = Set.of("select", "values", "with", "table");

  /** The text inside one pair of brackets, or outside all of them. */
  private static final class Scope {
    final int openIndex;
    String clause = "";
    boolean hasInsert;

    Scope(int openIndex) {
      this.openIndex = openIndex;
    }
  }

  /**
   * A {@code ?} and its value.
   *
   * @param openIndex the token index of the enclosing bracket, or -1
   */
  private record Marker(int tokenIndex, int openIndex, Parameter parameter) {}

  private final String sql;
  private final List<Token> tokens;
  private final List<Marker> markers = new ArrayList<>();
  private final List<Integer> separatorIndexes = new ArrayList<>();

  /** {@code originByIndex} returns the origin for an index of {@code values}. */
  SqlScript(String sql, List<JsonNode> values, IntFunction<Origin> originByIndex) {
    this.sql = sql;
    this.tokens = SqlTokenizer.tokenize(sql);
    long markerCount = tokens.stream().filter(token -> token.text().equals("?")).count();
    if (markerCount != values.size()) {
      throw JobFailedException.nonRetryable(
          SqlExceptionTranslator.SQL_ERROR,
          "The statement has %d parameter markers, but %d values."
              .formatted(markerCount, values.size()));
    }
    scanTokens(values, originByIndex);
  }

  /** Returns the whole text as one command. */
  SqlCommand buildCommand() {
    return buildCommand(0, tokens.size(), false);
  }

  /** Returns the whole text as one command for PostgreSQL. */
  SqlCommand buildPostgresCommand() {
    return buildCommand(0, tokens.size(), true);
  }

  /**
   * Returns a command for each PostgreSQL statement, because a statement's parameter types can
   * depend on the statements before it. A final {@code commit} is left to the worker.
   */
  List<SqlCommand> splitPostgresStatements() {
    List<SqlCommand> commands = new ArrayList<>();
    int end = tokens.size();
    while (getText(end - 1).equals(";")) {
      end--;
    }
    int fromIndex = 0;
    for (int separatorIndex : separatorIndexes) {
      if (separatorIndex < end) {
        requireOpenTransaction(fromIndex);
        commands.add(buildCommand(fromIndex, separatorIndex, true));
        fromIndex = separatorIndex + 1;
      }
    }
    if (!isCommit(fromIndex)) {
      requireOpenTransaction(fromIndex);
      commands.add(buildCommand(fromIndex, end, true));
    }
    return commands;
  }

  private boolean isCommit(int index) {
    return (getText(index).equals("commit") || getText(index).equals("end"))
        && !getText(index + 1).equals("prepared");
  }

  /** Fails if the statement at {@code index} would end the step's transaction. */
  private void requireOpenTransaction(int index) {
    String keyword = getText(index);
    boolean isRollback =
        (keyword.equals("rollback") || keyword.equals("abort"))
            && !getText(index + 1).equals("prepared")
            && !getText(index + 1).equals("to")
            && !getText(index + 2).equals("to");
    if (isCommit(index) || isRollback) {
      throw JobFailedException.nonRetryable(
          SqlExceptionTranslator.SQL_ERROR,
          "A step is one transaction, so '%s' cannot end it early. Use a step for each transaction."
              .formatted(keyword));
    }
  }

  private void scanTokens(List<JsonNode> values, IntFunction<Origin> originByIndex) {
    Deque<Scope> outerScopes = new ArrayDeque<>();
    Scope scope = new Scope(-1);
    // Counts the open `begin atomic` function body and the `case` expressions inside it.
    int blockDepth = 0;
    for (int index = 0; index < tokens.size(); index++) {
      String text = getText(index);
      switch (text) {
        case "(", "[" -> {
          outerScopes.push(scope);
          scope = new Scope(index);
        }
        case ")", "]" -> scope = outerScopes.isEmpty() ? scope : outerScopes.pop();
        case "insert" -> scope.hasInsert = true;
        case "atomic" -> blockDepth += getText(index - 1).equals("begin") ? 1 : 0;
        case "case" -> blockDepth += blockDepth > 0 ? 1 : 0;
        case "end" -> blockDepth = Math.max(0, blockDepth - 1);
        case ";" -> {
          if (outerScopes.isEmpty() && blockDepth == 0) {
            separatorIndexes.add(index);
            scope = new Scope(-1);
          }
        }
        case "?" -> {
          int valueIndex = markers.size();
          Usage usage =
              classifyUsage(index, scope, outerScopes.isEmpty() ? scope : outerScopes.peek());
          var parameter =
              new Parameter(
                  valueIndex + 1, values.get(valueIndex), originByIndex.apply(valueIndex), usage);
          markers.add(new Marker(index, scope.openIndex, parameter));
        }
        default -> scope.clause = CLAUSE_KEYWORDS.contains(text) ? text : scope.clause;
      }
    }
  }

  private Usage classifyUsage(int index, Scope scope, Scope outerScope) {
    String previous = getText(index - 1);
    String next = getText(index + 1);
    boolean isItem =
        (previous.equals("(") || previous.equals(","))
            && (next.equals(")") || next.equals(","))
            && !QUERY_KEYWORDS.contains(getText(scope.openIndex + 1));
    String beforeBracket = getText(scope.openIndex - 1);
    if (isItem && beforeBracket.equals("in")) {
      return Usage.IN_ITEM;
    }
    boolean isInserted =
        isItem
            && outerScope.hasInsert
            && outerScope.clause.equals("values")
            && (beforeBracket.equals("values") || beforeBracket.equals(","));
    boolean isAssigned =
        scope.clause.equals("set")
            && previous.equals("=")
            && (getText(index - 3).equals("set") || getText(index - 3).equals(","));
    if (isInserted || isAssigned) {
      return Usage.COLUMN_VALUE;
    }
    return next.equals("is") ? Usage.NULL_TEST : Usage.OTHER;
  }

  /** Builds the command for the tokens from {@code fromIndex} to {@code toIndex}, exclusive. */
  private SqlCommand buildCommand(int fromIndex, int toIndex, boolean postgres) {
    // Replacements by token index. The text between tokens is copied unchanged.
    List<String> tokenTexts = new ArrayList<>();
    tokens
        .subList(fromIndex, toIndex)
        .forEach(token -> tokenTexts.add(sql.substring(token.start(), token.end())));
    List<Parameter> parameters = new ArrayList<>();
    for (Marker marker : markers) {
      if (marker.tokenIndex() < fromIndex || marker.tokenIndex() >= toIndex) {
        continue;
      }
      Parameter parameter = marker.parameter();
      JsonNode value = parameter.value();
      if (parameter.usage() != Usage.IN_ITEM || !value.isArray()) {
        parameters.add(parameter);
      } else if (value.isEmpty()) {
        removeItem(
            tokenTexts, marker.tokenIndex() - fromIndex, marker.openIndex() - fromIndex, postgres);
      } else {
        tokenTexts.set(
            marker.tokenIndex() - fromIndex,
            String.join(",", Collections.nCopies(value.size(), "?")));
        for (JsonNode element : value) {
          parameters.add(
              new Parameter(parameter.number(), element, parameter.origin(), Usage.IN_ITEM));
        }
      }
    }
    var text = new StringBuilder();
    int copiedEnd = fromIndex == 0 ? 0 : tokens.get(fromIndex - 1).end();
    for (int index = fromIndex; index < toIndex; index++) {
      text.append(sql, copiedEnd, tokens.get(index).start())
          .append(tokenTexts.get(index - fromIndex));
      copiedEnd = tokens.get(index).end();
    }
    return new SqlCommand(text.toString(), parameters);
  }

  /**
   * Removes an empty list's marker and one adjacent comma. SQL has no {@code in ()}, so the last
   * remaining item is replaced with an empty set.
   */
  private static void removeItem(
      List<String> tokenTexts, int index, int openIndex, boolean postgres) {
    tokenTexts.set(index, "");
    int previousIndex = index - 1;
    while (tokenTexts.get(previousIndex).isEmpty()) {
      previousIndex--;
    }
    if (tokenTexts.get(index + 1).equals(",")) {
      tokenTexts.set(index + 1, "");
    } else if (previousIndex > openIndex) {
      tokenTexts.set(previousIndex, "");
    } else if (!postgres) {
      tokenTexts.set(index, "select null where 1 = 0");
    } else {
      // An empty subquery would have the type text. An array literal takes the operand's type.
      boolean negated = openIndex >= 2 && tokenTexts.get(openIndex - 2).equalsIgnoreCase("not");
      if (negated) {
        tokenTexts.set(openIndex - 2, "");
      }
      tokenTexts.set(openIndex - 1, negated ? " <> all" : " = any");
      tokenTexts.set(index, "'{}'");
    }
  }

  /** Returns the text of the token at {@code index}, or an empty string if there is none. */
  private String getText(int index) {
    return index < 0 || index >= tokens.size() ? "" : tokens.get(index).text();
  }
}
