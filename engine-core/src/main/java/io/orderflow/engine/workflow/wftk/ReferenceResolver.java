package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.PlaceholderSyntax;
import io.orderflow.engine.workflow.builtin.SqlStatement;
import io.orderflow.engine.workflow.builtin.SqlSyntaxException;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.engine.workflow.expression.Template;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Compiles {@code ${name}} references and the strings that contain them, and records the referenced
 * paths. A name extends to the closing brace and may contain spaces and apostrophes; a dot starts a
 * field.
 */
final class ReferenceResolver {
  private static final String AGENT = "agent";
  private static final Pattern WHITESPACE = Pattern.compile("[\\s\\h]+");

  private final WorkflowBuilder builder;
  private final Predicate<String> isDeclared;
  private final Deque<String> loopItems = new ArrayDeque<>();
  private final Set<VariablePath> referencedPaths = new LinkedHashSet<>();

  ReferenceResolver(WorkflowBuilder builder, Predicate<String> isDeclared) {
    this.builder = builder;
    this.isDeclared = isDeclared;
  }

  /**
   * Collapses whitespace in {@code name}, including line breaks and no-break spaces, to single
   * spaces.
   */
  static String normalizeName(String name) {
    return WHITESPACE.matcher(name).replaceAll(" ").strip();
  }

  /** Calls {@code body} with {@code itemName} as the innermost {@code foreach} variable. */
  <T> T withLoopItem(String itemName, Supplier<T> body) {
    loopItems.push(itemName);
    T compiled = body.get();
    loopItems.pop();
    return compiled;
  }

  /** Returns every variable and field referenced so far. */
  Set<VariablePath> getReferencedPaths() {
    return referencedPaths;
  }

  VariablePath resolvePath(String name, Supplier<SourcePosition> positionSupplier) {
    List<String> names = new ArrayList<>();
    for (String part : name.split("\\.", -1)) {
      names.add(normalizeName(part));
    }
    if (names.contains("") || name.contains("${") || names.size() > WorkflowSource.MAX_DEPTH / 2) {
      if (!builder.isErrorLimitReached()) {
        builder.reportError(
            positionSupplier.get(),
            Strings.quote(name) + " is not the name of a data item or a field.");
      }
      return VariablePath.of("?");
    }
    boolean agentIsDefined = isDeclared.test(AGENT) || loopItems.contains(AGENT);
    if (names.getFirst().equals(AGENT) && !agentIsDefined && !loopItems.isEmpty()) {
      names.set(0, loopItems.element());
    }
    var path = new VariablePath(names);
    referencedPaths.add(path);
    return path;
  }

  Expression compileTemplate(XmlAttribute attribute) {
    return compileTemplate(attribute.value().strip(), attribute.startPosition());
  }

  /** Compiles {@code text} as a template. If it is a single reference, the value keeps its type. */
  Expression compileTemplate(String text, SourcePosition position) {
    return Expressions.compileTemplate(text, parseTemplate(text, position));
  }

  /** Compiles a single reference or a comma-separated list. */
  Expression compileList(XmlAttribute attribute) {
    return Expressions.compileCommaList(
        attribute.value(), parseTemplate(attribute.value(), attribute.startPosition()));
  }

  private Template parseTemplate(String text, SourcePosition position) {
    List<String> literals = new ArrayList<>();
    List<Expression> expressions = new ArrayList<>();
    int index = 0;
    for (int openIndex = text.indexOf("${");
        openIndex >= 0;
        openIndex = text.indexOf("${", index)) {
      int closeIndex = text.indexOf('}', openIndex);
      if (closeIndex < 0) {
        builder.reportError(
            position,
            "the closing } is missing in " + Strings.quote(text.substring(openIndex)) + ".");
        break;
      }
      literals.add(text.substring(index, openIndex));
      expressions.add(
          Expressions.createPathReference(
              resolvePath(text.substring(openIndex + 2, closeIndex), () -> position)));
      index = closeIndex + 1;
    }
    literals.add(text.substring(index));
    return new Template(literals, expressions);
  }

  SqlStatement compileSqlStatement(XmlAttribute attribute) {
    var placeholderSyntax =
        new PlaceholderSyntax() {
          @Override
          public int findClosingBrace(String text, int fromIndex) {
            return text.indexOf('}', fromIndex);
          }

          @Override
          public Expression compilePlaceholder(String content, int offset) {
            return Expressions.createPathReference(
                resolvePath(content, () -> attribute.getPositionAt(offset)));
          }
        };
    try {
      return SqlStatement.parse(attribute.value(), placeholderSyntax);
    } catch (SqlSyntaxException e) {
      builder.reportError(attribute.getPositionAt(e.getOffset()), requireNonNull(e.getMessage()));
      return new SqlStatement("", List.of());
    }
  }
}
