package io.orderflow.engine.partition;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.execution.WorkflowUnavailableException;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.state.ActiveFormat;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.state.PersistentQueue;
import io.orderflow.engine.workflow.WorkflowProvider;
import java.util.List;
import java.util.Map;

/**
 * The inputs of orders whose workflow version is unavailable, or that need a stored format which is
 * not active yet, in one queue for each order.
 */
final class DeferredInputs {
  /** An order that has deferred inputs. The index of these is sorted by workflow version. */
  private record WaitingOrder(String workflow, String version, String orderId) {
    StateKey getVersionKey() {
      return KeyPrefix.DEFERRED_ORDERS.toKey().append(workflow).append(version);
    }

    StateKey getIndexKey() {
      return getVersionKey().append(orderId);
    }
  }

  /** Stands for the workflow of an order that waits for the stored format. */
  private static final String NO_WORKFLOW = "/";

  private final CachingStateStore store;
  private final WorkflowProvider workflowProvider;
  private final ActiveFormat format;
  private final PersistentCounter orderCount;

  DeferredInputs(CachingStateStore store, WorkflowProvider workflowProvider, ActiveFormat format) {
    this.format = format;
    this.store = store;
    this.workflowProvider = workflowProvider;
    this.orderCount = store.createCounter("deferred orders");
  }

  long getOrderCount() {
    return orderCount.getValue();
  }

  /** If true, later inputs of the order must be deferred too, to keep their sequence. */
  boolean hasInputs(String orderId) {
    return orderCount.getValue() > 0 && getQueue(orderId).size() > 0;
  }

  /** Defers the input that threw {@code cause}. */
  void deferInput(String orderId, InternalMessage input, WorkflowUnavailableException cause) {
    defer(new WaitingOrder(cause.getWorkflow(), cause.getVersion(), orderId), input);
  }

  /** Defers {@code input} until every partition reads this release's newest format. */
  void deferUntilUpgraded(String orderId, InternalMessage input) {
    defer(new WaitingOrder(NO_WORKFLOW, "format", orderId), input);
  }

  private void defer(WaitingOrder order, InternalMessage input) {
    String orderId = order.orderId();
    if (!hasInputs(orderId)) {
      store.put(getOrderKey(orderId), order);
      store.put(order.getIndexKey(), order);
      orderCount.add(1);
    }
    appendInput(orderId, input);
  }

  /** Defers an input of an order for which {@link #hasInputs} is true. */
  void appendInput(String orderId, InternalMessage input) {
    getQueue(orderId).add(input);
  }

  /** Removes and returns the order's inputs, oldest first. */
  List<PersistentQueue.Entry<InternalMessage>> takeInputs(String orderId) {
    if (!hasInputs(orderId)) {
      return List.of();
    }
    PersistentQueue<InternalMessage> queue = getQueue(orderId);
    List<PersistentQueue.Entry<InternalMessage>> inputs =
        queue.getFirstEntries(Math.toIntExact(queue.size()));
    inputs.forEach(input -> queue.removeAt(input.position()));
    store.delete(store.getRequired(getOrderKey(orderId), WaitingOrder.class).getIndexKey());
    store.delete(getOrderKey(orderId));
    orderCount.add(-1);
    return inputs;
  }

  /** Returns the ids of up to {@code limit} orders of a version that is available again. */
  List<String> findResumableOrders(int limit) {
    StateKey from = KeyPrefix.DEFERRED_ORDERS.toKey();
    StateKey to = from.getUpperBound();
    while (true) {
      List<Map.Entry<StateKey, WaitingOrder>> next =
          store.scanRange(from, to, 1, WaitingOrder.class);
      if (next.isEmpty()) {
        return List.of();
      }
      WaitingOrder first = next.getFirst().getValue();
      from = first.getVersionKey().getUpperBound();
      if (isAvailable(first)) {
        return store.scanRange(first.getIndexKey(), from, limit, WaitingOrder.class).stream()
            .map(entry -> entry.getValue().orderId())
            .toList();
      }
    }
  }

  private boolean isAvailable(WaitingOrder order) {
    if (order.workflow().equals(NO_WORKFLOW)) {
      return format.isNewest();
    }
    try {
      workflowProvider.getVersion(order.workflow(), order.version());
      return true;
    } catch (WorkflowUnavailableException _) {
      return false;
    }
  }

  private PersistentQueue<InternalMessage> getQueue(String orderId) {
    return new PersistentQueue<>(
        store, getOrderKey(orderId).append("inputs"), InternalMessage.class);
  }

  private static StateKey getOrderKey(String orderId) {
    return KeyPrefix.DEFERRED_INPUTS.toKey().append(orderId);
  }
}
