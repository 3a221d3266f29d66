package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Expression.Bindings;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.engine.workflow.expression.InvalidExpressionException;
import io.orderflow.engine.workflow.expression.JsonValues;
import io.orderflow.engine.workflow.expression.Template;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/** Reads YAML values as expressions. */
final class ExpressionReader {
  private ExpressionReader() {}

  /** Reads a CEL expression, which needs no {@code ${…}} around it. */
  static Expression readCelExpression(YamlValue value) {
    if (!value.hasText()) {
      value.reportMismatch("an expression (in quotes, if it starts with [ or {)");
      return createPlaceholder(value);
    }
    return parseOrReportError(value, Expressions::compileCel);
  }

  /** Reads a CEL expression that must evaluate to a boolean. */
  static Expression readCondition(YamlValue value) {
    return validateConstant(value, readCelExpression(value), JsonNode::isBoolean, "a condition");
  }

  /** Reads a YAML list, or a CEL expression that must evaluate to a list. */
  static Expression readList(YamlValue value) {
    return value.isList()
        ? readLiteral(value)
        : validateConstant(value, readCelExpression(value), JsonNode::isArray, "a list");
  }

  /**
   * Reads a CEL expression, or a list or mapping without unquoted strings that could be mistaken
   * for expressions.
   */
  static Expression readCelOrCollection(YamlValue value) {
    if (!value.isList() && !value.isMapping()) {
      return readCelExpression(value);
    }
    rejectUnquotedStrings(value);
    return readLiteral(value);
  }

  /** Reads a string with {@code ${…}} interpolation. */
  static Expression readTemplate(YamlValue value) {
    if (!value.hasText()) {
      value.reportMismatch("text");
      return createPlaceholder(value);
    }
    return parseOrReportError(value, Expressions::compileTemplate);
  }

  /** Reads a list, or a template with comma-separated items. */
  static Expression readCommaList(YamlValue value) {
    if (!value.hasText()) {
      return value.isList() ? readLiteral(value) : readTemplate(value);
    }
    return parseOrReportError(
        value, text -> Expressions.compileCommaList(text, Template.parse(text)));
  }

  /** Reads a template that must evaluate to a duration. */
  static Expression readDuration(YamlValue value) {
    return validateConstant(
        value,
        readTemplate(value),
        result -> Durations.parse(JsonValues.formatValue(result)).isPresent(),
        "a duration: " + Durations.FORMAT_DESCRIPTION);
  }

  /** Reads a mapping, or a {@code ${…}} that evaluates to an object. */
  static Expression readObject(YamlValue value) {
    if (!value.isMapping() && !value.getRawText().startsWith("${")) {
      value.reportMismatch("a mapping of names to values, or a ${…} that gives one");
      return createPlaceholder(value);
    }
    return readLiteral(value);
  }

  /** Reads any value, with {@code ${…}} interpolation in its strings. */
  static Expression readLiteral(YamlValue value) {
    if (value.isList()) {
      return Expressions.createList(
          value.readItems("a list").stream().map(ExpressionReader::readLiteral).toList());
    }
    if (value.isMapping()) {
      var fields = new LinkedHashMap<String, Expression>();
      value.readEntries("a mapping").forEach((name, field) -> fields.put(name, readLiteral(field)));
      return Expressions.createObject(fields);
    }
    JsonNode scalar = value.resolveScalar();
    if (scalar.isString()) {
      return parseOrReportError(value, Expressions::compileTemplate);
    }
    if (scalar.isMissingNode()) {
      value.reportMismatch("a number that JSON can hold, or text in quotes");
      return createPlaceholder(value);
    }
    if (value.getRawText().isEmpty()) {
      // In {note: red, large} the comma ends the string, and 'large' becomes a key without a value.
      value.reportError(
          value.name() + " has no value. Write null or '', or put a text with a comma in quotes.");
    }
    return Expressions.createConstant(scalar);
  }

  /** Reads a literal that must be constant at compile time. */
  static JsonNode readConstant(YamlValue value) {
    Expression literal = readLiteral(value);
    Optional<JsonNode> constant = Expressions.findConstantValue(literal);
    if (constant.isEmpty() && !(literal instanceof PlaceholderExpression)) {
      value.reportError(value.name() + " is fixed, so it takes no ${…}. Use a 'set' step.");
    }
    return constant.orElse(NullNode.getInstance());
  }

  private static Expression parseOrReportError(
      YamlValue value, Function<String, Expression> parser) {
    try {
      return parser.apply(value.getRawText());
    } catch (InvalidExpressionException e) {
      value.reportError(String.valueOf(e.getMessage()));
      return createPlaceholder(value);
    }
  }

  private static Expression validateConstant(
      YamlValue value, Expression expression, Predicate<JsonNode> isValid, String expected) {
    if (!Expressions.findConstantValue(expression).map(isValid::test).orElse(true)) {
      value.reportMismatch(expected);
    }
    return expression;
  }

  private static void rejectUnquotedStrings(YamlValue value) {
    if (value.isList()) {
      value.readItems("a list").forEach(ExpressionReader::rejectUnquotedStrings);
    } else if (value.isMapping()) {
      value.readEntries("a mapping").values().forEach(ExpressionReader::rejectUnquotedStrings);
    } else if (value.node() instanceof YamlNode.Scalar scalar
        && scalar.plain()
        && value.resolveScalar().isString()
        && !scalar.text().contains("${")) {
      value.reportError(
          "%1$s could be text or an expression. Write \"${%2$s}\" for its value, or %1$s for the text."
              .formatted(Strings.quote(scalar.text()), Strings.truncate(scalar.text(), 80)));
    }
  }

  private static Expression createPlaceholder(YamlValue value) {
    return new PlaceholderExpression(YamlValue.PLACEHOLDER + value.getPosition());
  }

  /** Replaces an invalid expression so that parsing can continue. The workflow will be rejected. */
  private record PlaceholderExpression(String source) implements Expression {
    @Override
    public JsonNode evaluate(Bindings bindings) {
      return NullNode.getInstance();
    }

    @Override
    public Set<VariablePath> referencedPaths() {
      return Set.of();
    }
  }
}
