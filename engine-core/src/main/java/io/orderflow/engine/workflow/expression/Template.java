package io.orderflow.engine.workflow.expression;

import io.orderflow.engine.workflow.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A string split at each {@code ${…}} placeholder. A doubled dollar sign escapes a placeholder.
 *
 * @param literals the text before, between and after the expressions; one element more than {@code
 *     expressions}
 */
public record Template(List<String> literals, List<Expression> expressions) {
  private static final Pattern PLACEHOLDER_START = Pattern.compile("\\$?\\$\\{");

  /**
   * Parses {@code text}. Throws {@link InvalidExpressionException} for the first invalid
   * expression.
   */
  public static Template parse(String text) {
    var literals = new ArrayList<String>();
    var expressions = new ArrayList<Expression>();
    var literal = new StringBuilder();
    Matcher placeholderStart = PLACEHOLDER_START.matcher(text);
    int index = 0;
    while (placeholderStart.find(index)) {
      literal.append(text, index, placeholderStart.start());
      if (placeholderStart.group().equals("$${")) {
        literal.append("${");
        index = placeholderStart.end();
        continue;
      }
      int end = findClosingBrace(text, placeholderStart.end());
      if (end < 0) {
        throw new InvalidExpressionException(
            text.substring(placeholderStart.start()),
            "a quote or the closing '}' is missing. For a plain '${', write '$${'.");
      }
      expressions.add(CelCompiler.compile(text.substring(placeholderStart.end(), end).strip()));
      literals.add(literal.toString());
      literal.setLength(0);
      index = end + 1;
    }
    literals.add(literal.append(text, index, text.length()).toString());
    return new Template(List.copyOf(literals), List.copyOf(expressions));
  }

  boolean isSinglePlaceholder() {
    return literals.equals(List.of("", ""));
  }

  /** Splits at commas outside double quotes, strips each item and drops the empty ones. */
  List<Template> splitAtCommas() {
    var items = new ArrayList<Template>();
    var itemLiterals = new ArrayList<String>();
    int firstExpressionIndex = 0;
    boolean inQuotes = false;
    for (int literalIndex = 0; literalIndex < literals.size(); literalIndex++) {
      String text = literals.get(literalIndex);
      int start = 0;
      for (int i = 0; i < text.length(); i++) {
        inQuotes ^= text.charAt(i) == '"';
        if (text.charAt(i) == ',' && !inQuotes) {
          itemLiterals.add(text.substring(start, i));
          items.add(
              createStrippedTemplate(
                  itemLiterals, expressions.subList(firstExpressionIndex, literalIndex)));
          itemLiterals.clear();
          firstExpressionIndex = literalIndex;
          start = i + 1;
        }
      }
      itemLiterals.add(text.substring(start));
    }
    items.add(
        createStrippedTemplate(
            itemLiterals, expressions.subList(firstExpressionIndex, expressions.size())));
    return items.stream().filter(item -> !item.literals().equals(List.of(""))).toList();
  }

  private static Template createStrippedTemplate(
      List<String> itemLiterals, List<Expression> expressions) {
    var literals = new ArrayList<>(itemLiterals);
    literals.set(0, literals.getFirst().stripLeading());
    literals.set(expressions.size(), literals.get(expressions.size()).stripTrailing());
    return new Template(literals, expressions);
  }

  /**
   * Returns the index of the brace that closes the expression starting at {@code fromIndex}, or -1.
   */
  public static int findClosingBrace(String text, int fromIndex) {
    int depth = 0;
    for (int i = fromIndex; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character == '\'' || character == '"') {
        i = findStringEnd(text, i);
      } else if (character == '{') {
        depth++;
      } else if (character == '}' && depth-- == 0) {
        return i;
      }
    }
    return -1;
  }

  private static int findStringEnd(String text, int start) {
    String quoteChar = text.substring(start, start + 1);
    String delimiter =
        text.startsWith(quoteChar.repeat(3), start) ? quoteChar.repeat(3) : quoteChar;
    int i = start + delimiter.length();
    while (i < text.length() && !text.startsWith(delimiter, i)) {
      i += text.charAt(i) == '\\' ? 2 : 1;
    }
    return i + delimiter.length() - 1;
  }
}
