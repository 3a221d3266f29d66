package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.frames.FrameFactory;
import io.orderflow.engine.frames.Iterations;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.variables.VariableUpdate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The {@code foreach} iterations of one order during one execution. It loads them on demand and
 * stores those that change.
 */
final class IterationStore implements Iterations {
  private final OrderState order;
  private final CachingStateStore store;

  /** The value is null for an iteration that ended in this execution. */
  private final Map<Long, @Nullable IterationState> iterationsByScopeId = new HashMap<>();

  private final Set<Long> dirtyScopeIds = new LinkedHashSet<>();
  private final Set<Long> newScopeIds = new HashSet<>();

  IterationStore(OrderState order, CachingStateStore store) {
    this.order = order;
    this.store = store;
  }

  @Override
  public Frame<?> openIteration(
      Frame<?> loopFrame, long scopeId, int index, VariableUpdate loopVariable) {
    var iteration = new IterationState();
    iteration.parentScopeId = loopFrame.getScopeId();
    iteration.parentFrameId = loopFrame.getId();
    iteration.updates = List.of(loopVariable);
    iteration.itemHash = IdempotencyKeys.hashItem(loopVariable.value());
    iteration.body =
        FrameFactory.createFrame(loopFrame.getChildStep(index), scopeId, index, loopFrame, scopeId);
    iterationsByScopeId.put(scopeId, iteration);
    newScopeIds.add(scopeId);
    order.openIterationCount++;
    return iteration.body;
  }

  /** Returns the iteration with {@code scopeId}, or null if it has ended. */
  @Nullable IterationState findIteration(long scopeId) {
    if (iterationsByScopeId.containsKey(scopeId)) {
      return iterationsByScopeId.get(scopeId);
    }
    IterationState iteration = store.get(createKey(scopeId), IterationState.class);
    if (iteration != null) {
      Frame<?> loopFrame =
          requireNonNull(findFrame(iteration.parentScopeId, iteration.parentFrameId));
      iteration.body.restoreLinks(
          loopFrame.getChildStep(iteration.body.getChildIndex()), loopFrame, scopeId);
      iterationsByScopeId.put(scopeId, iteration);
    }
    return iteration;
  }

  @Nullable Frame<?> findFrame(long scopeId, long frameId) {
    if (scopeId == 0) {
      return order.root.findFrame(frameId);
    }
    IterationState iteration = findIteration(scopeId);
    return iteration == null ? null : iteration.body.findFrame(frameId);
  }

  @Override
  public int getOpenCount() {
    return order.openIterationCount;
  }

  @Override
  public @Nullable Frame<?> findBody(long scopeId) {
    IterationState iteration = findIteration(scopeId);
    return iteration == null ? null : iteration.body;
  }

  @Override
  public void putList(Frame<?> loopFrame, JsonNode list) {
    store.put(createListKey(loopFrame), list);
  }

  @Override
  public JsonNode getList(Frame<?> loopFrame) {
    return store.getRequired(createListKey(loopFrame), JsonNode.class);
  }

  @Override
  public void deleteList(Frame<?> loopFrame) {
    store.delete(createListKey(loopFrame));
  }

  @Override
  public void putResult(long scopeId, JsonNode result) {
    store.put(createResultKey(scopeId), result);
  }

  @Override
  public JsonNode getResult(long scopeId) {
    return store.getRequired(createResultKey(scopeId), JsonNode.class);
  }

  @Override
  public void deleteResult(long scopeId) {
    store.delete(createResultKey(scopeId));
  }

  void markDirty(long scopeId) {
    if (scopeId != 0) {
      dirtyScopeIds.add(scopeId);
    }
  }

  @Override
  public void removeIteration(long scopeId) {
    iterationsByScopeId.put(scopeId, null);
    dirtyScopeIds.add(scopeId);
    order.openIterationCount--;
  }

  void saveDirtyIterations() {
    for (long scopeId : dirtyScopeIds) {
      IterationState iteration = iterationsByScopeId.get(scopeId);
      if (iteration != null) {
        store.put(createKey(scopeId), iteration);
      } else if (!newScopeIds.contains(scopeId)) {
        store.delete(createKey(scopeId));
      }
    }
  }

  private StateKey createKey(long scopeId) {
    return KeyPrefix.ITERATION.toKey().append(order.runId).append(scopeId);
  }

  private StateKey createListKey(Frame<?> loopFrame) {
    return KeyPrefix.FOREACH_LIST.toKey().append(order.runId).append(loopFrame.getId());
  }

  private StateKey createResultKey(long scopeId) {
    return KeyPrefix.ITERATION_RESULT.toKey().append(order.runId).append(scopeId);
  }
}
