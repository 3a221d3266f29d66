package io.orderflow.latecomer.detector;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.orderflow.common.alert.CheckResult.SyncPoint;
import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.common.state.StateKey;
import java.util.ArrayList;
import java.util.List;

/** An index of the runs that wait at each sync point, whether or not they are late. */
final class SyncWaiterIndex {
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"workflow", "waiting", "suspended"})
  private record WaiterCount(String workflow, int waiting, int suspended) {}

  private final TypedStateStore store;

  SyncWaiterIndex(TypedStateStore store) {
    this.store = store;
  }

  void addWaiter(OpenRun run, OpenStep step) {
    SyncSession syncSession = step.syncSession();
    if (syncSession != null) {
      store.put(createWaiterKey(syncSession, run, step), run.orderId);
      adjustCount(syncSession, run, 1);
    }
  }

  /**
   * Removes a waiter. {@code run.suspended} must have the same value as when the waiter was added.
   */
  void removeWaiter(OpenRun run, OpenStep step) {
    SyncSession syncSession = step.syncSession();
    if (syncSession != null) {
      store.delete(createWaiterKey(syncSession, run, step));
      adjustCount(syncSession, run, -1);
    }
  }

  List<Waiting> getWaiters(SyncSession syncSession) {
    var waiting = new ArrayList<Waiting>();
    for (WaiterCount count :
        store.getAllByPrefix(
            createSessionKey(KeyPrefix.SYNC_COUNT, syncSession), WaiterCount.class)) {
      StateKey waiterKeyPrefix =
          createSessionKey(KeyPrefix.SYNC_WAITER, syncSession).append(count.workflow());
      List<String> orderIds =
          store.getFirstByPrefix(SyncPoint.MAX_ORDERS, waiterKeyPrefix, String.class);
      waiting.add(new Waiting(count.workflow(), count.waiting(), count.suspended(), orderIds));
    }
    return waiting;
  }

  private void adjustCount(SyncSession syncSession, OpenRun run, int delta) {
    StateKey key = createSessionKey(KeyPrefix.SYNC_COUNT, syncSession).append(run.workflow);
    WaiterCount previousCount =
        requireNonNullElse(store.get(key, WaiterCount.class), new WaiterCount(run.workflow, 0, 0));
    int waitingCount = previousCount.waiting() + delta;
    if (waitingCount == 0) {
      store.delete(key);
    } else {
      int suspendedCount = previousCount.suspended() + (run.suspended ? delta : 0);
      store.put(key, new WaiterCount(run.workflow, waitingCount, suspendedCount));
    }
  }

  private static StateKey createWaiterKey(SyncSession syncSession, OpenRun run, OpenStep step) {
    return createSessionKey(KeyPrefix.SYNC_WAITER, syncSession)
        .append(run.workflow)
        .append(run.start.wallClockMs())
        .append(run.orderId)
        .append(step.stepNumber());
  }

  private static StateKey createSessionKey(KeyPrefix keyPrefix, SyncSession syncSession) {
    return keyPrefix.toKey().append(syncSession.name()).append(syncSession.session());
  }
}
