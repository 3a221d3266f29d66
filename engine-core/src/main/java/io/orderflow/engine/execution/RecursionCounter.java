package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Strings;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.variables.OrderLimits;
import org.jspecify.annotations.Nullable;

/**
 * The counters shared by the orders of one recursion. An order's ancestry alone cannot distinguish
 * unbounded recursion from an unbalanced tree, so all members run on the partition of the first
 * order, whose run id identifies the recursion. The fields are a stored format.
 */
final class RecursionCounter {
  /** The number of orders that are live or whose start message is in flight. */
  @JsonProperty("members")
  int memberCount = 1;

  /**
   * The number of recursive starts. It is reset where a loop or a chain may legitimately be
   * unbounded.
   */
  @JsonProperty("starts")
  int startCount;

  /**
   * The reason the recursion was stopped. It is permanent, because otherwise each ended order would
   * free capacity for another.
   */
  @JsonProperty("stopped")
  @Nullable Failure stopFailure;

  /**
   * Returns the counter of the order's recursion, and starts a recursion if there is none. The
   * caller must then call {@link #saveCounter}.
   */
  static RecursionCounter of(OrderState order, CachingStateStore store) {
    if (order.recursionId == null) {
      order.recursionId = order.runId;
    }
    return requireNonNullElseGet(
        store.get(createKey(order.recursionId), RecursionCounter.class), RecursionCounter::new);
  }

  /** Returns the failure that stopped the order's recursion, or null if there is none. */
  static @Nullable Failure findStopFailure(OrderState order, CachingStateStore store) {
    return order.recursionId == null ? null : of(order, store).stopFailure;
  }

  /** Decrements the member count after a member has ended or failed to start. */
  static void removeMember(@Nullable String recursionId, CachingStateStore store) {
    if (recursionId == null) {
      return;
    }
    RecursionCounter counter = store.getRequired(createKey(recursionId), RecursionCounter.class);
    if (--counter.memberCount == 0) {
      store.delete(createKey(recursionId));
    } else {
      store.put(createKey(recursionId), counter);
    }
  }

  /** Counts a recursive start, and stops the recursion if it exceeds a limit. */
  void countStart(String workflow, int depth, OrderLimits limits) {
    if (depth > limits.maxCallDepth()) {
      stopRecursion(workflow, limits.maxCallDepth() + " levels");
    } else if (memberCount >= limits.maxRecursionOrders()
        || ++startCount > limits.maxRecursionOrders()) {
      stopRecursion(workflow, limits.maxRecursionOrders() + " orders");
    }
  }

  void saveCounter(OrderState member, CachingStateStore store) {
    store.put(createKey(requireNonNull(member.recursionId)), this);
  }

  private void stopRecursion(String workflow, String limitDescription) {
    stopFailure =
        new Failure(
            "runaway-recursion",
            "The workflow "
                + Strings.quote(workflow)
                + " starts itself recursively, and has exceeded the limit of "
                + limitDescription
                + ". Give the recursion a condition that ends it sooner.");
  }

  private static StateKey createKey(String recursionId) {
    return KeyPrefix.RECURSION.toKey().append(recursionId);
  }
}
