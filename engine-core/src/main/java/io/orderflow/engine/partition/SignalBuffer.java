package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.state.PersistentQueue;
import io.orderflow.engine.timer.TimerService;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Buffers signals for orders that have not been added yet, each for {@code RETENTION} (one hour).
 */
final class SignalBuffer {
  private static final Duration RETENTION = Duration.ofHours(1);

  private record BufferedSignal(
      @JsonProperty("arrival") InputRecord inputRecord, TimerService.Timer expiry) {}

  private final CachingStateStore store;
  private final TimerService timerService;
  private final PersistentCounter signalCounter;

  SignalBuffer(CachingStateStore store, TimerService timerService) {
    this.store = store;
    this.timerService = timerService;
    this.signalCounter = store.createCounter("early signals");
  }

  void bufferSignal(String orderId, InputRecord inputRecord, Instant now) {
    long position = store.nextSequenceNumber();
    getQueue(orderId)
        .insertAt(
            position,
            new BufferedSignal(
                inputRecord,
                timerService.scheduleTimer(
                    now.plus(RETENTION), new RoutingMessage.ExpireSignal(orderId, position))));
    signalCounter.add(1);
  }

  boolean hasSignals(String orderId) {
    return signalCounter.getValue() > 0 && getQueue(orderId).size() > 0;
  }

  /**
   * Removes and returns the oldest signal buffered for {@code orderId}, or returns null if there is
   * none.
   */
  @Nullable InputRecord pollSignal(String orderId) {
    PersistentQueue.Entry<BufferedSignal> firstEntry =
        signalCounter.getValue() == 0 ? null : getQueue(orderId).peekFirst();
    return firstEntry == null ? null : removeSignal(orderId, firstEntry.position());
  }

  InputRecord removeSignal(String orderId, long position) {
    BufferedSignal bufferedSignal = requireNonNull(getQueue(orderId).removeIfPresent(position));
    timerService.cancelTimer(bufferedSignal.expiry());
    signalCounter.add(-1);
    return bufferedSignal.inputRecord();
  }

  private PersistentQueue<BufferedSignal> getQueue(String orderId) {
    return new PersistentQueue<>(
        store, KeyPrefix.BUFFERED_SIGNALS.toKey().append(orderId), BufferedSignal.class);
  }
}
