package io.orderflow.engine.execution;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.frames.Signals;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentQueue;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The signal state of one run: seen event ids, buffered signals and waiting steps. */
final class SignalStore implements Signals {
  private final OrderState order;
  private final CachingStateStore store;

  SignalStore(OrderState order, CachingStateStore store) {
    this.order = order;
    this.store = store;
  }

  /** Records {@code eventId}, and returns false if it was already recorded. */
  boolean markSeen(String eventId) {
    StateKey key = createKeyPrefix().append("seen").append(eventId);
    if (store.get(key, Boolean.class) != null) {
      return false;
    }
    order.hasSignals = true;
    store.put(key, true);
    return true;
  }

  void bufferSignal(String name, ObjectNode variables) {
    order.hasSignals = true;
    getSignalQueue(name).add(variables);
  }

  @Override
  public @Nullable ObjectNode pollSignal(String name) {
    return order.hasSignals ? getSignalQueue(name).removeFirst() : null;
  }

  @Override
  public PersistentQueue<FrameRef> getWaitQueue(String name) {
    return new PersistentQueue<>(
        store, createKeyPrefix().append("waiters").append(name), FrameRef.class);
  }

  void deleteAll() {
    if (order.hasSignals) {
      store.deleteByPrefix(createKeyPrefix());
    }
  }

  private PersistentQueue<ObjectNode> getSignalQueue(String name) {
    return new PersistentQueue<>(
        store, createKeyPrefix().append("kept").append(name), ObjectNode.class);
  }

  private StateKey createKeyPrefix() {
    return KeyPrefix.SIGNALS.toKey().append(order.runId);
  }
}
