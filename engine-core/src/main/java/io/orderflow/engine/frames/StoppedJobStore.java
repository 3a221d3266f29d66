package io.orderflow.engine.frames;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentQueue;
import java.util.Comparator;
import java.util.List;

/** Stores which jobs are stopped, and the steps on this partition that wait for them. */
public final class StoppedJobStore {
  /**
   * The append time and source position of an event. Of two concurrent events, every partition
   * keeps the later one.
   */
  public record EventPosition(long appendedMs, int partition, long offset) {
    private static final Comparator<EventPosition> COMPARATOR =
        Comparator.comparingLong(EventPosition::appendedMs)
            .thenComparingInt(EventPosition::partition)
            .thenComparingLong(EventPosition::offset);
  }

  private record StopState(boolean stopped, @JsonProperty("stamp") EventPosition position) {}

  private final CachingStateStore store;

  public StoppedJobStore(CachingStateStore store) {
    this.store = store;
  }

  /**
   * Sets whether {@code job} is stopped. Returns false, and changes nothing, if a later event has
   * already been applied.
   */
  public boolean updateStopState(String job, boolean stopped, EventPosition position) {
    StopState previousState = store.get(createKey(job), StopState.class);
    if (previousState != null
        && EventPosition.COMPARATOR.compare(previousState.position(), position) > 0) {
      return false;
    }
    store.put(createKey(job), new StopState(stopped, position));
    return true;
  }

  /** Removes and returns the first {@code count} waiters, or none if {@code job} is stopped. */
  public List<FrameRef> pollWaiters(String job, int count) {
    PersistentQueue<FrameRef> queue = getWaitQueue(job);
    List<PersistentQueue.Entry<FrameRef>> entries =
        isStopped(job) ? List.of() : queue.getFirstEntries(count);
    entries.forEach(waiter -> queue.removeIfPresent(waiter.position()));
    return entries.stream().map(PersistentQueue.Entry::value).toList();
  }

  boolean isStopped(String job) {
    StopState state = store.get(createKey(job), StopState.class);
    return state != null && state.stopped();
  }

  public PersistentQueue<FrameRef> getWaitQueue(String job) {
    return new PersistentQueue<>(
        store, KeyPrefix.STOPPED_JOB_QUEUE.toKey().append(job), FrameRef.class);
  }

  private static StateKey createKey(String job) {
    return KeyPrefix.JOB_STOP_STATE.toKey().append(job);
  }
}
