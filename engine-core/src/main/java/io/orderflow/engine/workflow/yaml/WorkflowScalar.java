package io.orderflow.engine.workflow.yaml;

import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.engine.workflow.expression.InvalidExpressionException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A scalar of a YAML workflow. The checks that run after compilation use it, because the compiled
 * model has no source positions.
 *
 * @param key the nearest key of the workflow language that encloses the scalar
 * @param literal whether the scalar is data, whose type YAML decides, and not a name or a setting
 */
record WorkflowScalar(String key, YamlNode.Scalar node, boolean literal) {
  /** The keys whose value is data. */
  private static final Set<String> LITERAL_KEYS = Set.of("input", "data", "set", "variables");

  /** The keys whose value is an expression if it is a scalar, and data if it is a collection. */
  private static final Set<String> EXPRESSION_KEYS =
      Set.of("if", "in", "while", "until", "group", "session", "collect");

  /** The keys whose mapping has user-defined keys, with values in the workflow language. */
  private static final Set<String> NAME_MAP_KEYS = Set.of("graph", "fields", "needs");

  /** Returns the scalars of the valid workflow {@code source}, except descriptions. */
  static List<WorkflowScalar> listScalars(WorkflowSource source) {
    var scalars = new ArrayList<WorkflowScalar>();
    new YamlTreeParser(source.text(), new WorkflowBuilder(source))
        .parseTree()
        .ifPresent(root -> collectScalars("", root, false, scalars));
    return scalars;
  }

  SourcePosition getPosition() {
    return node.position();
  }

  /** Compiles the scalar as the reader does. Returns empty if it has no expression. */
  Optional<Expression> compileExpression() {
    try {
      if (!literal && EXPRESSION_KEYS.contains(key)) {
        return Optional.of(Expressions.compileCel(node.text()));
      }
      return Optional.of(node.text())
          .filter(text -> text.contains("${"))
          .map(Expressions::compileTemplate);
    } catch (InvalidExpressionException _) {
      // A SQL statement can have a '${' in a comment, where it starts no placeholder.
      return Optional.empty();
    }
  }

  private static void collectScalars(
      String key, YamlNode node, boolean literal, List<WorkflowScalar> scalars) {
    switch (node) {
      case YamlNode.Scalar scalar -> scalars.add(new WorkflowScalar(key, scalar, literal));
      case YamlNode.Sequence list ->
          list.items().forEach(item -> collectScalars(key, item, literal, scalars));
      case YamlNode.Mapping mapping ->
          mapping
              .entries()
              .forEach((name, entry) -> {
                YamlNode child = entry.value();
                if (literal || NAME_MAP_KEYS.contains(key)) {
                  collectScalars("", child, literal, scalars);
                } else if (!name.equals("description")) {
                  boolean startsLiteral =
                      LITERAL_KEYS.contains(name)
                          || (EXPRESSION_KEYS.contains(name)
                              && !(child instanceof YamlNode.Scalar));
                  collectScalars(name, child, startsLiteral, scalars);
                }
              });
    }
  }
}
