package io.orderflow.engine.workflow;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A value that is computed when a step runs: a literal, a template or a CEL expression. */
public interface Expression {
  /** The variables visible to a step. The values are shared and must not be mutated. */
  @FunctionalInterface
  interface Bindings {
    /**
     * Returns the variable {@code name}, or null if it is undefined. JSON null is a defined value.
     */
    @Nullable JsonNode getVariable(String name);
  }

  /**
   * Evaluates the expression in bounded time and memory.
   *
   * @throws ExpressionException if evaluation fails; the message quotes the expression
   */
  JsonNode evaluate(Bindings bindings);

  /** Returns the source text from the workflow file. */
  String source();

  /**
   * Returns the most specific statically known paths that the expression reads: {@code a.b + c[0]}
   * reads {@code a.b} and {@code c}.
   */
  Set<VariablePath> referencedPaths();

  /** Returns the path if the expression is only a reference to a variable or field. */
  default Optional<VariablePath> asPath() {
    return Optional.empty();
  }
}
