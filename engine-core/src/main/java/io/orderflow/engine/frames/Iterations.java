package io.orderflow.engine.frames;

import io.orderflow.engine.variables.VariableUpdate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The lists, iterations and collected results of an order's {@code foreach} steps. */
public interface Iterations {
  /** Returns the number of open iterations in the whole order. */
  int getOpenCount();

  /**
   * Creates an iteration whose only variable is {@code loopVariable}, and returns its root frame.
   */
  Frame<?> openIteration(Frame<?> loopFrame, long scopeId, int index, VariableUpdate loopVariable);

  /** Returns the root frame of the iteration {@code scopeId}, or null if it has ended. */
  @Nullable Frame<?> findBody(long scopeId);

  void removeIteration(long scopeId);

  void putList(Frame<?> loopFrame, JsonNode list);

  JsonNode getList(Frame<?> loopFrame);

  void deleteList(Frame<?> loopFrame);

  void putResult(long scopeId, JsonNode result);

  JsonNode getResult(long scopeId);

  void deleteResult(long scopeId);
}
