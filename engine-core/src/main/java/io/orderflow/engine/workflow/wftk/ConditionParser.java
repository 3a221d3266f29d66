package io.orderflow.engine.workflow.wftk;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Expression.Bindings;
import io.orderflow.engine.workflow.ExpressionException;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.expression.Expressions;
import java.text.ParseException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Parses comparisons combined with {@code and}, {@code or}, {@code not} and parentheses. */
final class ConditionParser {
  private static final Pattern TOKEN =
      Pattern.compile("\\s*+(\\$\\{[^}]*+}|[-+]?[\\p{L}\\p{N}_.]++|[<>=!]=|<>|&&|\\|\\||\\S|$)");
  private static final int MAX_TOKENS = 1000;

  private final XmlAttribute attribute;
  private final String text;
  private final ReferenceResolver referenceResolver;
  private final Set<VariablePath> referencedPaths = new LinkedHashSet<>();
  private String token = "";
  private int tokenStart;
  private int tokenEnd;
  private int tokenCount;

  private ConditionParser(XmlAttribute attribute, ReferenceResolver referenceResolver) {
    this.attribute = attribute;
    this.text = attribute.value();
    this.referenceResolver = referenceResolver;
  }

  static ConditionExpression parse(XmlAttribute attribute, ReferenceResolver referenceResolver)
      throws ParseException {
    var parser = new ConditionParser(attribute, referenceResolver);
    parser.readNextToken();
    Predicate<Bindings> predicate = parser.parseOr(0);
    if (!parser.token.isEmpty()) {
      throw parser.createUnexpectedTokenException(
          "a comparison (=, !=, <, <=, >, >=), 'and' or 'or'");
    }
    return new ConditionExpression(parser.text.strip(), parser.referencedPaths, predicate);
  }

  private Predicate<Bindings> parseOr(int depth) throws ParseException {
    Predicate<Bindings> predicate = parseAnd(depth);
    while (acceptToken("or") || acceptToken("||")) {
      predicate = predicate.or(parseAnd(depth));
    }
    return predicate;
  }

  private Predicate<Bindings> parseAnd(int depth) throws ParseException {
    Predicate<Bindings> predicate = parseUnary(depth);
    while (acceptToken("and") || acceptToken("&&")) {
      predicate = predicate.and(parseUnary(depth));
    }
    return predicate;
  }

  private Predicate<Bindings> parseUnary(int depth) throws ParseException {
    if (depth > WorkflowSource.MAX_DEPTH) {
      throw new ParseException("the condition is nested too deeply.", tokenStart);
    }
    if (acceptToken("not") || acceptToken("!")) {
      return parseUnary(depth + 1).negate();
    }
    if (!acceptToken("(")) {
      return parseComparison();
    }
    Predicate<Bindings> inner = parseOr(depth + 1);
    if (!acceptToken(")")) {
      throw createUnexpectedTokenException("')'");
    }
    return inner;
  }

  private Predicate<Bindings> parseComparison() throws ParseException {
    String source = text.strip();
    boolean leftIsNull = token.equalsIgnoreCase("null");
    Expression left = parseOperand();
    ComparisonOperator operator = ComparisonOperator.of(token).orElse(null);
    if (operator == null) {
      Expression trueConstant =
          Expressions.createConstant(JsonNodeFactory.instance.booleanNode(true));
      return bindings ->
          evaluateComparison(source, ComparisonOperator.EQUAL, left, trueConstant, bindings);
    }
    readNextToken();
    boolean testsForNull = leftIsNull || token.equalsIgnoreCase("null");
    Expression right = parseOperand();
    if (testsForNull
        && (operator == ComparisonOperator.EQUAL || operator == ComparisonOperator.NOT_EQUAL)) {
      Expression testedOperand = leftIsNull ? right : left;
      Expression value =
          testedOperand.asPath().<Expression>map(OptionalPathExpression::new).orElse(testedOperand);
      return bindings ->
          value.evaluate(bindings).isNull() == (operator == ComparisonOperator.EQUAL);
    }
    return bindings -> evaluateComparison(source, operator, left, right, bindings);
  }

  private static boolean evaluateComparison(
      String source,
      ComparisonOperator operator,
      Expression left,
      Expression right,
      Bindings bindings) {
    JsonNode leftValue = left.evaluate(bindings);
    JsonNode rightValue = right.evaluate(bindings);
    return operator
        .evaluate(leftValue, rightValue)
        .orElseThrow(() ->
            new ExpressionException(
                source,
                Json.describeValue(leftValue)
                    + " cannot be compared with "
                    + Json.describeValue(rightValue)));
  }

  private Expression parseOperand() throws ParseException {
    Expression operand;
    if (token.startsWith("${")) {
      operand = referenceResolver.compileTemplate(token, attribute.getPositionAt(tokenStart));
    } else if (token.equals("'") || token.equals("\"")) {
      operand = parseQuotedString();
    } else {
      operand = Expressions.createConstant(parseLiteral());
    }
    referencedPaths.addAll(operand.referencedPaths());
    readNextToken();
    return operand;
  }

  private JsonNode parseLiteral() throws ParseException {
    var nodeFactory = JsonNodeFactory.instance;
    return switch (token.toLowerCase(Locale.ROOT)) {
      case "true" -> nodeFactory.booleanNode(true);
      case "false" -> nodeFactory.booleanNode(false);
      case "null" -> nodeFactory.nullNode();
      default ->
          nodeFactory.numberNode(
              ScalarConverter.parseNumber(nodeFactory.stringNode(token))
                  .orElseThrow(() ->
                      createUnexpectedTokenException(
                          "${name}, 'text', a number, true, false or null")));
    };
  }

  /**
   * Parses a string literal. A doubled quote is an escaped quote, and an apostrophe inside a
   * reference is part of the name.
   */
  private Expression parseQuotedString() throws ParseException {
    var content = new StringBuilder();
    while (!text.startsWith(token, tokenEnd) || text.startsWith(token + token, tokenEnd)) {
      int nextIndex =
          text.startsWith("${", tokenEnd) ? text.indexOf('}', tokenEnd) + 1 : tokenEnd + 1;
      if (nextIndex == 0 || nextIndex > text.length()) {
        throw new ParseException("this quote, or a ${ in it, is never closed.", tokenStart);
      }
      content.append(text, tokenEnd, nextIndex);
      tokenEnd = text.startsWith(token, tokenEnd) ? tokenEnd + 2 : nextIndex;
    }
    tokenEnd++;
    Expression template =
        referenceResolver.compileTemplate(content.toString(), attribute.getPositionAt(tokenStart));
    return Expressions.createConcatenation(content.toString(), List.of(template));
  }

  private boolean acceptToken(String expectedToken) throws ParseException {
    boolean matches = token.equalsIgnoreCase(expectedToken);
    if (matches) {
      readNextToken();
    }
    return matches;
  }

  private void readNextToken() throws ParseException {
    Matcher matcher = TOKEN.matcher(text).region(tokenEnd, text.length());
    if (++tokenCount > MAX_TOKENS || !matcher.lookingAt()) {
      throw new ParseException(
          "a condition may have " + MAX_TOKENS + " parts at most.", tokenStart);
    }
    token = matcher.group(1);
    tokenStart = matcher.start(1);
    tokenEnd = matcher.end();
  }

  private ParseException createUnexpectedTokenException(String expected) {
    String actual = token.isEmpty() ? "its end" : Strings.quote(token);
    return new ParseException(
        "the condition needs " + expected + " here, but has " + actual + ".", tokenStart);
  }
}
