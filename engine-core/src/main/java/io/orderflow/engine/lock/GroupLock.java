package io.orderflow.engine.lock;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.messaging.TimeSlice;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.state.PersistentQueue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A lock that is shared by orders with equal keys and exclusive between different keys. An instance
 * handles one message.
 */
final class GroupLock {
  private static final int BATCH_SIZE = 256;

  /**
   * The key that holds the lock, and its holder count.
   *
   * @param grantedThroughPosition waiters with this key up to this queue position are exempt from
   *     {@code maxWaitMs}
   * @param granting true while some of those waiters have not been notified, so the lock counts as
   *     held
   */
  private record LockState(
      String key,
      @JsonProperty("inside") long holderCount,
      @JsonProperty("releasedBefore") long grantedThroughPosition,
      @JsonProperty("admitting") boolean granting,
      @Nullable Long maxWaitMs) {
    LockState addHolders(long delta) {
      return new LockState(key, holderCount + delta, grantedThroughPosition, granting, maxWaitMs);
    }

    LockState withGranting(boolean stillGranting) {
      return new LockState(key, holderCount, grantedThroughPosition, stillGranting, maxWaitMs);
    }
  }

  private enum Status {
    WAITING,
    @JsonProperty("PAUSED")
    SUSPENDED,
    @JsonProperty("INSIDE")
    ACQUIRED
  }

  /** {@code lockName} is null in format 1. */
  private record LockRequest(
      @JsonProperty("ticket") FrameRef frameRef,
      String key,
      @JsonProperty("place") long position,
      long sinceMs,
      @Nullable Long maxWaitMs,
      Status status,
      @JsonProperty("gate") @Nullable String lockName) {
    LockRequest withStatus(Status newStatus) {
      return new LockRequest(frameRef, key, position, sinceMs, maxWaitMs, newStatus, lockName);
    }
  }

  private final String name;
  private final CachingStateStore store;
  private final MessageSender messageSender;
  private final TimeSlice timeSlice;
  private final PersistentCounter waiterCounter;
  private final long nowMs;
  private final PersistentQueue<FrameRef> waitQueue;
  private final @Nullable LockState storedState;
  private @Nullable LockState state;

  GroupLock(
      String name,
      CachingStateStore store,
      MessageSender messageSender,
      TimeSlice timeSlice,
      PersistentCounter waiterCounter,
      Instant now) {
    this.name = name;
    this.store = store;
    this.messageSender = messageSender;
    this.timeSlice = timeSlice;
    this.waiterCounter = waiterCounter;
    this.nowMs = now.toEpochMilli();
    this.waitQueue =
        new PersistentQueue<>(store, KeyPrefix.LOCK_QUEUE.toKey().append(name), FrameRef.class);
    this.storedState = store.get(KeyPrefix.LOCK_STATE.toKey().append(name), LockState.class);
    this.state = storedState;
  }

  void acquire(GroupLockMessage.Acquire message) {
    LockRequest suspendedRequest =
        store.get(createRequestKey(message.frameRef()), LockRequest.class);
    if (suspendedRequest != null && suspendedRequest.status() != Status.SUSPENDED) {
      // Recovery repeats a request, or the message that ended the previous one was lost.
      if (suspendedRequest.frameRef().equals(message.frameRef())) {
        messageSender.notifyFrame(
            suspendedRequest.frameRef(),
            suspendedRequest.status() == Status.ACQUIRED
                ? FrameNotification.Type.WAIT_ENDED
                : FrameNotification.Type.QUEUED);
        return;
      }
      release(suspendedRequest.frameRef());
      suspendedRequest = null;
    }
    var lockRequest =
        new LockRequest(
            message.frameRef(),
            message.key(),
            suspendedRequest == null ? store.nextSequenceNumber() : suspendedRequest.position(),
            suspendedRequest == null ? nowMs : suspendedRequest.sinceMs(),
            message.maxWaitMs(),
            Status.WAITING,
            name);
    if (state == null) {
      state =
          new LockState(
              lockRequest.key(), 0, lockRequest.position(), false, lockRequest.maxWaitMs());
    }
    if (canAcquire(lockRequest)) {
      grantLock(lockRequest);
    } else {
      store.put(createRequestKey(lockRequest.frameRef()), lockRequest);
      waitQueue.insertAt(lockRequest.position(), lockRequest.frameRef());
      getWaitersByKey(lockRequest.key()).insertAt(lockRequest.position(), lockRequest.frameRef());
      waiterCounter.add(1);
      messageSender.notifyFrame(lockRequest.frameRef(), FrameNotification.Type.QUEUED);
    }
  }

  void suspend(FrameRef frameRef) {
    LockRequest lockRequest = store.get(createRequestKey(frameRef), LockRequest.class);
    if (lockRequest != null) {
      store.put(createRequestKey(frameRef), lockRequest.withStatus(Status.SUSPENDED));
      removeRequest(lockRequest);
      grantToWaiters();
    }
  }

  void release(FrameRef frameRef) {
    LockRequest lockRequest = store.get(createRequestKey(frameRef), LockRequest.class);
    if (lockRequest != null) {
      store.delete(createRequestKey(frameRef));
      removeRequest(lockRequest);
      grantToWaiters();
    }
  }

  void continueGranting() {
    if (state != null) {
      state = state.withGranting(false);
      grantToCurrentKey();
      grantToWaiters();
    }
  }

  void saveState() {
    StateKey key = KeyPrefix.LOCK_STATE.toKey().append(name);
    if (state == null) {
      store.delete(key);
    } else if (!state.equals(storedState)) {
      store.put(key, state);
    }
  }

  /** Passes a free lock to the key of the oldest waiter, then grants it to all eligible waiters. */
  private void grantToWaiters() {
    if (state == null || state.granting()) {
      return;
    }
    if (state.holderCount() == 0) {
      LockRequest oldestWaiter = findFirstRequest(waitQueue);
      if (oldestWaiter == null) {
        state = null;
        return;
      }
      state =
          new LockState(
              oldestWaiter.key(), 0, store.nextSequenceNumber(), false, oldestWaiter.maxWaitMs());
    }
    grantToCurrentKey();
  }

  private void grantToCurrentKey() {
    PersistentQueue<FrameRef> waitersByKey = getWaitersByKey(getState().key());
    for (LockRequest firstWaiter = findFirstRequest(waitersByKey);
        firstWaiter != null && canAcquire(firstWaiter);
        firstWaiter = findFirstRequest(waitersByKey)) {
      for (PersistentQueue.Entry<FrameRef> entry : waitersByKey.getFirstEntries(BATCH_SIZE)) {
        LockRequest lockRequest =
            store.getRequired(createRequestKey(entry.value()), LockRequest.class);
        if (!canAcquire(lockRequest)) {
          return;
        }
        removeRequest(lockRequest);
        grantLock(lockRequest);
      }
      if (timeSlice.isExpired() && waitersByKey.size() > 0) {
        state = getState().withGranting(true);
        messageSender.sendToSelf(new GroupLockMessage.ContinueGranting(name));
        return;
      }
    }
  }

  private boolean canAcquire(LockRequest lockRequest) {
    LockState currentState = getState();
    if (!lockRequest.key().equals(currentState.key())) {
      return false;
    }
    Long maxWaitMs = lockRequest.maxWaitMs();
    if (maxWaitMs == null || lockRequest.position() <= currentState.grantedThroughPosition()) {
      return true;
    }
    LockRequest conflictingWaiter = findOldestConflictingWaiter(lockRequest);
    return conflictingWaiter == null || nowMs - conflictingWaiter.sinceMs() < maxWaitMs;
  }

  /**
   * Returns the oldest waiter if it has a different key, or else null. Waiters with the current key
   * are at the head of the queue only until they are granted the lock.
   */
  private @Nullable LockRequest findOldestConflictingWaiter(LockRequest lockRequest) {
    if (waitQueue.size() == getWaitersByKey(lockRequest.key()).size()) {
      return null;
    }
    LockRequest oldestWaiter = requireNonNull(findFirstRequest(waitQueue));
    return oldestWaiter.key().equals(lockRequest.key()) ? null : oldestWaiter;
  }

  private void grantLock(LockRequest lockRequest) {
    store.put(createRequestKey(lockRequest.frameRef()), lockRequest.withStatus(Status.ACQUIRED));
    state = getState().addHolders(1);
    messageSender.notifyFrame(lockRequest.frameRef(), FrameNotification.Type.WAIT_ENDED);
  }

  /**
   * Removes {@code lockRequest} from the wait queues or from the holder count, depending on its
   * status.
   */
  private void removeRequest(LockRequest lockRequest) {
    if (lockRequest.status() == Status.ACQUIRED) {
      state = getState().addHolders(-1);
    } else if (lockRequest.status() == Status.WAITING) {
      waitQueue.removeAt(lockRequest.position());
      getWaitersByKey(lockRequest.key()).removeAt(lockRequest.position());
      waiterCounter.add(-1);
    }
  }

  private @Nullable LockRequest findFirstRequest(PersistentQueue<FrameRef> queue) {
    PersistentQueue.Entry<FrameRef> firstEntry = queue.peekFirst();
    return firstEntry == null
        ? null
        : store.getRequired(createRequestKey(firstEntry.value()), LockRequest.class);
  }

  private PersistentQueue<FrameRef> getWaitersByKey(String key) {
    return new PersistentQueue<>(
        store, KeyPrefix.LOCK_QUEUE_BY_KEY.toKey().append(name).append(key), FrameRef.class);
  }

  private LockState getState() {
    return requireNonNull(state);
  }

  private static StateKey createRequestKey(FrameRef frameRef) {
    return KeyPrefix.LOCK_REQUEST.toKey().append(frameRef.runId()).append(frameRef.frameId());
  }
}
