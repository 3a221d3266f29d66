package io.orderflow.engine.barrier;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.state.PersistentQueue;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Handles the messages for the barriers that one partition owns. Each barrier has one wait queue
 * for each workflow.
 */
public final class BarrierProcessor {
  /**
   * A waiting step: the fields of its {@link FrameRef}, and its own {@code needs}.
   *
   * @param needs null if the first release stored the waiter, as a plain {@code FrameRef}
   */
  private record Waiter(
      String orderId,
      String runId,
      long scope,
      long frame,
      int round,
      @Nullable Map<String, Integer> needs) {
    static Waiter of(BarrierMessage message) {
      FrameRef frameRef = message.frameRef();
      return new Waiter(
          frameRef.orderId(),
          frameRef.runId(),
          frameRef.scopeId(),
          frameRef.frameId(),
          frameRef.epoch(),
          message.needs());
    }

    FrameRef toFrameRef() {
      return new FrameRef(orderId, runId, scope, frame, round);
    }

    Map<String, Integer> getNeedsOrElse(Map<String, Integer> defaultNeeds) {
      return requireNonNullElse(needs, defaultNeeds);
    }
  }

  private final CachingStateStore store;
  private final MessageSender messageSender;
  private final PersistentCounter waiterCounter;

  public BarrierProcessor(CachingStateStore store, MessageSender messageSender) {
    this.store = store;
    this.messageSender = messageSender;
    this.waiterCounter = store.createCounter("sync waiters");
  }

  public void handleMessage(BarrierMessage message) {
    PersistentQueue<Waiter> queue = getWaitQueue(message, message.workflow());
    FrameRef frameRef = message.frameRef();
    if (message.operation() == BarrierMessage.Operation.ARRIVE) {
      // An earlier attempt is still registered if its LEAVE was lost.
      Long earlierPosition = store.get(createWaiterKey(frameRef), Long.class);
      if (earlierPosition != null) {
        queue.removeIfPresent(earlierPosition);
        removeWaiter(frameRef);
      }
      store.put(createWaiterKey(frameRef), queue.add(Waiter.of(message)));
      waiterCounter.add(1);
      matchWaiters(message);
      return;
    }
    Long position = store.get(createWaiterKey(frameRef), Long.class);
    if (position == null) {
      return;
    }
    queue.removeIfPresent(position);
    switch (message.operation()) {
      case RESUME -> queue.insertAt(position, Waiter.of(message));
      case LEAVE -> removeWaiter(frameRef);
      case SUSPEND -> {
        // The waiter keeps its position, outside the queue.
      }
      case ARRIVE -> throw new IllegalStateException("ARRIVE is handled above.");
    }
    // A removal can complete a match too, if only the removed waiter's needs were unmet.
    matchWaiters(message);
  }

  /** Removes the waiter, if this partition has it. Its position is unique among all queues. */
  public void removeWaiter(UnaddressedBarrierRelease release) {
    Long position = store.get(createWaiterKey(release.frameRef()), Long.class);
    if (position == null) {
      return;
    }
    for (String name : store.listNames(KeyPrefix.BARRIER_QUEUE.toKey())) {
      var message =
          new BarrierMessage(
              BarrierMessage.Operation.LEAVE,
              name,
              release.session(),
              release.workflow(),
              Map.of(),
              release.frameRef());
      if (getWaitQueue(message, release.workflow()).contains(position)) {
        handleMessage(message);
        return;
      }
    }
    // A suspended waiter is in no queue.
    removeWaiter(release.frameRef());
  }

  public void checkWaiter(BarrierCheck check) {
    if (store.get(createWaiterKey(check.frameRef()), Long.class) == null) {
      messageSender.notifyFrame(check.frameRef(), FrameNotification.Type.NOT_REGISTERED);
    }
  }

  /** Returns the step of the queue entry at {@code key}. */
  static FrameRef readFrameRef(CachingStateStore store, StateKey key) {
    return store.getRequired(key, Waiter.class).toFrameRef();
  }

  public long getWaiterCount() {
    return waiterCounter.getValue();
  }

  /**
   * Releases every match that includes the oldest waiter of a workflow that the request affects.
   */
  private void matchWaiters(BarrierMessage message) {
    TreeSet<String> candidates = new TreeSet<>(message.needs().keySet());
    candidates.add(message.workflow());
    while (!candidates.isEmpty()) {
      Map<String, Integer> counts = findMatch(message, candidates.removeFirst());
      counts.forEach((workflow, count) -> releaseWaiters(getWaitQueue(message, workflow), count));
      candidates.addAll(counts.keySet());
    }
  }

  /**
   * Finds the smallest match that includes the oldest waiter of {@code workflow} and meets the
   * needs of each of its members.
   *
   * @return how many of each workflow's oldest waiters are in the match; empty if there is none
   */
  private Map<String, Integer> findMatch(BarrierMessage message, String workflow) {
    Map<String, Integer> counts = new TreeMap<>(Map.of(workflow, 1));
    while (counts.entrySet().stream()
        .allMatch(count -> getWaitQueue(message, count.getKey()).size() >= count.getValue())) {
      Map<String, Integer> required = new TreeMap<>(counts);
      for (Map.Entry<String, Integer> count : counts.entrySet()) {
        for (PersistentQueue.Entry<Waiter> member :
            listOldest(getWaitQueue(message, count.getKey()), count.getValue())) {
          Map<String, Integer> requiredCounts = member.value().getNeedsOrElse(message.needs());
          // Neither a waiter of the first release nor a forced removal has needs.
          if (requiredCounts.isEmpty()) {
            return Map.of();
          }
          requiredCounts.forEach((name, needed) -> required.merge(name, needed, Math::max));
        }
      }
      if (required.equals(counts)) {
        return Collections.unmodifiableMap(counts);
      }
      counts = required;
    }
    return Map.of();
  }

  /** Reads a single waiter by its key, which is cheaper than a range scan. */
  private static List<PersistentQueue.Entry<Waiter>> listOldest(
      PersistentQueue<Waiter> queue, int count) {
    return count == 1 ? List.of(requireNonNull(queue.peekFirst())) : queue.getFirstEntries(count);
  }

  private void releaseWaiters(PersistentQueue<Waiter> queue, int count) {
    for (PersistentQueue.Entry<Waiter> waiter : listOldest(queue, count)) {
      queue.removeIfPresent(waiter.position());
      removeWaiter(waiter.value().toFrameRef());
      messageSender.notifyFrame(waiter.value().toFrameRef(), FrameNotification.Type.WAIT_ENDED);
    }
  }

  private void removeWaiter(FrameRef frameRef) {
    store.delete(createWaiterKey(frameRef));
    waiterCounter.add(-1);
  }

  private PersistentQueue<Waiter> getWaitQueue(BarrierMessage message, String workflow) {
    return new PersistentQueue<>(
        store,
        KeyPrefix.BARRIER_QUEUE
            .toKey()
            .append(message.name())
            .append(message.session())
            .append(workflow),
        Waiter.class);
  }

  private static StateKey createWaiterKey(FrameRef frameRef) {
    return KeyPrefix.BARRIER_WAITER.toKey().append(frameRef.runId()).append(frameRef.frameId());
  }
}
