package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.timer.TimerService;
import java.time.Instant;

/**
 * Defers events until the watermark passes them, because an earlier event may still be in flight
 * from another partition. Later events with the same order and source partition are deferred too,
 * to preserve their order.
 */
final class DeferredEventStore {
  private record DeferralState(int count, long untilMs) {}

  private final CachingStateStore store;
  private final TimerService timerService;
  private final PersistentCounter eventCounter;

  DeferredEventStore(CachingStateStore store, TimerService timerService) {
    this.store = store;
    this.timerService = timerService;
    this.eventCounter = store.createCounter("held events");
  }

  boolean hasDeferredEvents(String orderId, InputRecord inputRecord) {
    return eventCounter.getValue() > 0
        && store.get(createKey(orderId, inputRecord), DeferralState.class) != null;
  }

  void deferEvent(String orderId, InputRecord inputRecord) {
    StateKey key = createKey(orderId, inputRecord);
    DeferralState previousState =
        requireNonNullElse(store.get(key, DeferralState.class), new DeferralState(0, 0));
    var state =
        new DeferralState(
            previousState.count() + 1, Math.max(previousState.untilMs(), inputRecord.appendedMs()));
    store.put(key, state);
    eventCounter.add(1);
    timerService.scheduleTimer(
        Instant.ofEpochMilli(state.untilMs()),
        new RoutingMessage.ReleaseEvent(inputRecord, orderId));
  }

  void markReleased(String orderId, InputRecord inputRecord) {
    StateKey key = createKey(orderId, inputRecord);
    DeferralState state = store.getRequired(key, DeferralState.class);
    eventCounter.add(-1);
    if (state.count() == 1) {
      store.delete(key);
    } else {
      store.put(key, new DeferralState(state.count() - 1, state.untilMs()));
    }
  }

  private static StateKey createKey(String orderId, InputRecord inputRecord) {
    return KeyPrefix.DEFERRED_EVENTS
        .toKey()
        .append(orderId)
        .append(inputRecord.source().partition());
  }
}
