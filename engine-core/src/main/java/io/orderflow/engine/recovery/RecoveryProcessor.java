package io.orderflow.engine.recovery;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.barrier.UnaddressedBarrierRelease;
import io.orderflow.engine.execution.OrderMessage;
import io.orderflow.engine.lock.GroupLockMessage;
import io.orderflow.engine.lock.UnaddressedLockRelease;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.messaging.MessageSender;
import io.orderflow.engine.recovery.RecoveryMessage.GapDetected;
import io.orderflow.engine.recovery.RecoveryMessage.Redeliver;
import io.orderflow.engine.recovery.RecoveryMessage.Scan;
import io.orderflow.engine.recovery.RecoveryMessage.Target;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.state.PersistentCounter;
import io.orderflow.engine.timer.TimerService;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Scans a partition's state after records were lost, and sends again what may have been among them.
 *
 * <p>Each scan starts from a timer. It therefore waits for the watermark, so that the job results
 * and internal messages that were not lost are applied first.
 */
public final class RecoveryProcessor {
  private static final int KEYS_PER_CHUNK = 512;

  private record InputGaps(List<InputGap> gaps) {}

  private final CachingStateStore store;
  private final TimerService timerService;
  private final MessageSender messageSender;
  private final QueueTracker queueTracker;
  private final BiConsumer<InternalMessage, Instant> localDelivery;
  private final PersistentCounter initialScanCount;

  /** {@code localDelivery} applies a message on this partition, as an input of its own. */
  public RecoveryProcessor(
      CachingStateStore store,
      TimerService timerService,
      MessageSender messageSender,
      QueueTracker queueTracker,
      BiConsumer<InternalMessage, Instant> localDelivery) {
    this.store = store;
    this.timerService = timerService;
    this.messageSender = messageSender;
    this.queueTracker = queueTracker;
    this.localDelivery = localDelivery;
    this.initialScanCount = store.createCounter("initial scans");
  }

  /**
   * Starts a scan if a job topic has lost requests or has become writable. The first call on a
   * stored state also starts one, which finds the queues of jobs that were requested in format 1.
   */
  public void checkJobTopics(Instant now) {
    boolean firstCheck = initialScanCount.getValue() == 0;
    if (firstCheck) {
      initialScanCount.add(1);
    }
    if (queueTracker.refreshCheckpoints(now) || (firstCheck && hasOrders())) {
      scheduleScan(Target.ORDERS, 0, now);
    }
  }

  /** Stores {@code gap}, and makes every partition recover from it. */
  public void recordGap(InputGap gap, long gapEndMs) {
    store.put(
        KeyPrefix.INPUT_GAPS.toKey(),
        new InputGaps(Stream.concat(getGaps().stream(), Stream.of(gap)).toList()));
    messageSender.sendToAll(new GapDetected(gapEndMs));
  }

  /** Returns the gaps that no operator has accepted. */
  public List<InputGap> getGaps() {
    InputGaps stored = store.get(KeyPrefix.INPUT_GAPS.toKey(), InputGaps.class);
    return stored == null ? List.of() : stored.gaps();
  }

  /** Removes the gaps that were detected up to {@code acceptedMs}, which the operator could see. */
  public void acceptGaps(long acceptedMs) {
    List<InputGap> remaining =
        getGaps().stream().filter(gap -> gap.detectedMs() > acceptedMs).toList();
    if (remaining.isEmpty()) {
      store.delete(KeyPrefix.INPUT_GAPS.toKey());
    } else {
      store.put(KeyPrefix.INPUT_GAPS.toKey(), new InputGaps(remaining));
    }
  }

  /** Schedules {@code event}. Returns false if its queue has no topic. */
  public boolean scheduleRedelivery(OrderEvent.RedeliverQueue event, long appendedMs) {
    if (!queueTracker.isKnownQueue(event.queue())) {
      return false;
    }
    timerService.scheduleTimer(
        Instant.ofEpochMilli(appendedMs),
        new Redeliver(event.queue(), event.partition(), appendedMs + 1));
    return true;
  }

  public void applyMessage(RecoveryMessage message, Instant now) {
    switch (message) {
      case GapDetected gap ->
          Stream.of(Target.values()).forEach(target -> scheduleScan(target, gap.gapEndMs(), now));
      case Redeliver redelivery -> redeliverQueue(redelivery, now);
      case Scan scan -> scanChunk(scan, now);
    }
  }

  private void redeliverQueue(Redeliver redelivery, Instant now) {
    long clockLagMs = redelivery.beforeMs() - now.toEpochMilli();
    if (clockLagMs > 0) {
      // The worker skips requests by their timestamp, so this clock must pass the boundary too.
      timerService.scheduleTimer(
          Instant.ofEpochMilli(redelivery.beforeMs() + clockLagMs), redelivery);
      return;
    }
    queueTracker.markLost(redelivery.queue(), redelivery.partition(), redelivery.beforeMs(), now);
    scanChunk(new Scan(Target.ORDERS, Target.ORDERS.getPrefix().getBytes(), 0), now);
  }

  private void scheduleScan(Target target, long gapEndMs, Instant now) {
    timerService.scheduleTimer(now, new Scan(target, target.getPrefix().getBytes(), gapEndMs));
  }

  private void scanChunk(Scan scan, Instant now) {
    List<StateKey> keys =
        store.listKeys(
            StateKey.of(scan.fromKey()),
            scan.target().getPrefix().getUpperBound(),
            KEYS_PER_CHUNK + 1);
    if (keys.size() > KEYS_PER_CHUNK) {
      messageSender.sendToSelf(new Scan(scan.target(), keys.getLast().getBytes(), scan.gapEndMs()));
    }
    keys.stream().limit(KEYS_PER_CHUNK).forEach(key -> recoverKey(scan, key, now));
  }

  private void recoverKey(Scan scan, StateKey key, Instant now) {
    switch (scan.target()) {
      case ORDERS ->
          localDelivery.accept(
              new OrderMessage.Recover(key.readTextParts(1).getFirst(), scan.gapEndMs()), now);
      case LOCKS ->
          localDelivery.accept(
              new GroupLockMessage.ContinueGranting(key.readTextParts(1).getFirst()), now);
      case LOCK_REQUESTS -> {
        UnaddressedLockRelease release = UnaddressedLockRelease.ofRequest(store, key);
        checkFrame(release.frameRef(), release);
      }
      case BARRIER_WAITERS -> {
        UnaddressedBarrierRelease release = UnaddressedBarrierRelease.ofQueueEntry(store, key);
        if (release != null) {
          checkFrame(release.frameRef(), release);
        }
      }
    }
  }

  private void checkFrame(FrameRef frame, InternalMessage release) {
    messageSender.send(frame.orderId(), new OrderMessage.CheckFrame(frame, release));
  }

  private boolean hasOrders() {
    return !store
        .listKeys(KeyPrefix.ORDER.toKey(), KeyPrefix.ORDER.toKey().getUpperBound(), 1)
        .isEmpty();
  }
}
