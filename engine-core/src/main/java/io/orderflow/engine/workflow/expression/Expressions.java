package io.orderflow.engine.workflow.expression;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Factory methods for expressions. Those that parse text throw {@link InvalidExpressionException}.
 */
public final class Expressions {
  private Expressions() {}

  public static Expression createConstant(JsonNode value) {
    return new ConstantExpression(value.isString() ? value.stringValue() : value.toString(), value);
  }

  /** Creates a constant for {@code text}, without interpolation. */
  public static Expression createStringConstant(String text) {
    return createConstant(StringNode.valueOf(text));
  }

  public static Expression createPathReference(VariablePath path) {
    return new PathExpression(path.toString(), path);
  }

  /** Compiles a CEL expression, which may be wrapped in {@code ${…}}. */
  public static Expression compileCel(String text) {
    String source = text.strip();
    if (source.startsWith("${") && Template.findClosingBrace(source, 2) == source.length() - 1) {
      source = source.substring(2, source.length() - 1).strip();
    }
    return CelCompiler.compile(source);
  }

  /**
   * Compiles {@code text} with {@code ${…}} interpolation. If it is a single placeholder, the value
   * keeps its type.
   */
  public static Expression compileTemplate(String text) {
    return compileTemplate(text, Template.parse(text));
  }

  /**
   * Compiles the comma-separated items of {@code template} to a list. Commas in double quotes or in
   * a placeholder's value are not separators. A template that is a single placeholder yields that
   * value, which may itself be a list.
   */
  public static Expression compileCommaList(String source, Template template) {
    List<Template> items = template.splitAtCommas();
    return items.size() == 1 && items.getFirst().isSinglePlaceholder()
        ? items.getFirst().expressions().getFirst()
        : createList(items.stream().map(item -> compileTemplate(source, item)).toList());
  }

  public static Expression compileTemplate(String text, Template template) {
    List<String> literals = template.literals();
    if (literals.size() == 1) {
      return createStringConstant(literals.getFirst());
    }
    if (template.isSinglePlaceholder()) {
      return template.expressions().getFirst();
    }
    var parts = new ArrayList<>(List.of(createStringConstant(literals.getFirst())));
    for (Expression value : template.expressions()) {
      parts.add(value);
      parts.add(createStringConstant(literals.get(parts.size() / 2)));
    }
    return createConcatenation(text, parts);
  }

  /** Concatenates the values of {@code parts}, each formatted by {@link JsonValues#formatValue}. */
  public static Expression createConcatenation(String source, List<Expression> parts) {
    return createComputedExpression(
        source,
        parts,
        context -> {
          var text = new StringBuilder();
          parts.forEach(
              part -> text.append(JsonValues.formatValue(part.evaluate(context), context)));
          return StringNode.valueOf(text.toString());
        });
  }

  public static Expression createObject(Map<String, Expression> fields) {
    String source =
        fields.entrySet().stream()
            .map(field -> field.getKey() + ": " + field.getValue().source())
            .collect(joining(", ", "{", "}"));
    return createCollection(
        source,
        fields.values(),
        context -> {
          ObjectNode object = Json.createObject();
          fields.forEach((name, value) -> object.set(name, value.evaluate(context)));
          return object;
        });
  }

  public static Expression createList(List<Expression> items) {
    String source = items.stream().map(Expression::source).collect(joining(", ", "[", "]"));
    return createCollection(
        source,
        items,
        context -> JsonValues.createList(items.stream().map(item -> item.evaluate(context))));
  }

  /** Returns the value of {@code expression} if it is a constant. */
  public static Optional<JsonNode> findConstantValue(Expression expression) {
    return expression instanceof ConstantExpression constant
        ? Optional.of(constant.value())
        : Optional.empty();
  }

  private static Expression createComputedExpression(
      String source, Collection<Expression> parts, ExpressionNode root) {
    Set<VariablePath> referencedPaths =
        parts.stream()
            .flatMap(part -> part.referencedPaths().stream())
            .collect(toUnmodifiableSet());
    return new ComputedExpression(source, referencedPaths, root);
  }

  /**
   * Creates a list or object expression, folded to a constant if all {@code parts} are constants.
   */
  private static Expression createCollection(
      String source, Collection<Expression> parts, ExpressionNode root) {
    return parts.stream().allMatch(part -> findConstantValue(part).isPresent())
        ? new ConstantExpression(source, root.evaluate(EvaluationContext.of(_ -> null)))
        : createComputedExpression(source, parts, root);
  }
}
