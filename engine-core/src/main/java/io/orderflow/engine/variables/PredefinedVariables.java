package io.orderflow.engine.variables;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The variables that the engine defines for an order. */
public interface PredefinedVariables {
  /** Returns null if {@code name} is not predefined. */
  @Nullable JsonNode findPredefinedVariable(String name);
}
