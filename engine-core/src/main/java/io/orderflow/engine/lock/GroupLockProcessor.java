package io.orderflow.engine.lock;

import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.messaging.TimeSlice;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.PersistentCounter;
import java.time.Instant;

/** Handles the messages for the group locks that one partition owns. */
public final class GroupLockProcessor {
  private final CachingStateStore store;
  private final MessageSender messageSender;
  private final TimeSlice timeSlice;
  private final PersistentCounter waiterCounter;

  public GroupLockProcessor(
      CachingStateStore store, MessageSender messageSender, TimeSlice timeSlice) {
    this.store = store;
    this.messageSender = messageSender;
    this.timeSlice = timeSlice;
    this.waiterCounter = store.createCounter("gate waiters");
  }

  public void handleMessage(GroupLockMessage message, Instant now) {
    var lock =
        new GroupLock(message.lockName(), store, messageSender, timeSlice, waiterCounter, now);
    switch (message) {
      case GroupLockMessage.Acquire request -> lock.acquire(request);
      case GroupLockMessage.Suspend suspension -> lock.suspend(suspension.frameRef());
      case GroupLockMessage.Release release -> lock.release(release.frameRef());
      case GroupLockMessage.ContinueGranting _ -> lock.continueGranting();
    }
    lock.saveState();
  }

  public long getWaiterCount() {
    return waiterCounter.getValue();
  }
}
