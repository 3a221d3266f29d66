package io.orderflow.engine.timer;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.messaging.TimeSlice;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers messages to this partition at a later time, ordered by due time and then by creation
 * order.
 */
public final class TimerService {
  private static final int BATCH_SIZE = 256;

  /** The handle of a scheduled timer. */
  public record Timer(long dueMs, @JsonProperty("no") long sequenceNumber) {
    private StateKey toKey() {
      return KeyPrefix.TIMER.toKey().append(dueMs).append(sequenceNumber);
    }

    private static Timer fromKey(StateKey key) {
      return new Timer(ByteBuffer.wrap(key.getBytes()).getLong(1), key.getLastNumber());
    }
  }

  private record Entry(Timer timer, @JsonProperty("letter") InternalMessage message) {}

  private final CachingStateStore store;

  /** The lower bound of all scheduled timers, where scans start. */
  private Timer cursor = new Timer(0, 0);

  private long nextDueMs = Long.MAX_VALUE;

  /** The value of {@link #cursor} at the store's last save. */
  private Timer savedCursor = cursor;

  public TimerService(CachingStateStore store) {
    this.store = store;
  }

  public Timer scheduleTimer(Instant dueTime, InternalMessage message) {
    var timer = new Timer(dueTime.toEpochMilli(), store.nextSequenceNumber());
    store.put(timer.toKey(), new Entry(timer, message));
    if (timer.dueMs() < cursor.dueMs()) {
      cursor = timer;
    }
    nextDueMs = Math.min(nextDueMs, timer.dueMs());
    return timer;
  }

  public void cancelTimer(@Nullable Timer timer) {
    if (timer != null) {
      store.delete(timer.toKey());
    }
  }

  /** Returns whether a known timer is due at {@code now}, and so waits only for the watermark. */
  public boolean hasDueTimer(Instant now) {
    return nextDueMs <= now.toEpochMilli();
  }

  /** Deletes a timer and returns its message; null if it has been cancelled. */
  public @Nullable InternalMessage takeMessage(Timer timer) {
    Entry entry = store.get(timer.toKey(), Entry.class);
    if (entry == null) {
      return null;
    }
    cancelTimer(timer);
    return entry.message();
  }

  /** Records the cursor for {@link #rollback}. Called when the store has been saved. */
  public void saveCursor() {
    savedCursor = cursor;
  }

  /** Moves the cursor back, because the store's rollback has restored timers that had fired. */
  public void rollback() {
    cursor = savedCursor;
  }

  /**
   * Fires the timers that were due before {@code watermark}. Returns false if {@code timeSlice}
   * expired first.
   *
   * @param lookahead how far to look for the next timer, for {@link #hasDueTimer}
   * @param messageHandler must delete the timer, with {@link #takeMessage} or {@link #cancelTimer}
   */
  public boolean fireDueTimers(
      Instant watermark, Duration lookahead, TimeSlice timeSlice, Consumer<Timer> messageHandler) {
    long watermarkMs = watermark.toEpochMilli();
    for (List<Timer> dueEntries = readDueBatch(watermarkMs, lookahead);
        !dueEntries.isEmpty();
        dueEntries = readDueBatch(watermarkMs, lookahead)) {
      for (Timer timer : dueEntries) {
        messageHandler.accept(timer);
        if (timeSlice.isExpired()) {
          return false;
        }
      }
    }
    return true;
  }

  /** Returns the next batch of due timers, and updates {@code cursor} and {@code nextDueMs}. */
  private List<Timer> readDueBatch(long watermarkMs, Duration lookahead) {
    var scanEnd = new Timer(Math.max(watermarkMs, cursor.dueMs()) + lookahead.toMillis(), 0);
    List<Timer> upcomingEntries =
        store.listKeys(cursor.toKey(), scanEnd.toKey(), BATCH_SIZE).stream()
            .map(Timer::fromKey)
            .toList();
    nextDueMs = upcomingEntries.isEmpty() ? Long.MAX_VALUE : upcomingEntries.getFirst().dueMs();
    cursor = nextDueMs < watermarkMs ? upcomingEntries.getFirst() : new Timer(watermarkMs, 0);
    return upcomingEntries.stream().filter(timer -> timer.dueMs() < watermarkMs).toList();
  }
}
