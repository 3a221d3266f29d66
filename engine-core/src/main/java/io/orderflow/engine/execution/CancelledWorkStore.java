package io.orderflow.engine.execution;

import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.frames.CancelReason;
import io.orderflow.engine.frames.Cancellations;
import io.orderflow.engine.frames.ExecutionIds;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.timer.TimerService;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Cancels an order's jobs and child orders, and stores those that are awaited, each under a key of
 * its own.
 */
final class CancelledWorkStore implements Cancellations {
  /**
   * A job or a child order that has been cancelled and may still be running.
   *
   * @param attempt the attempt that requested the job or started the child order
   * @param holder the frame that cannot end until the work has stopped
   * @param childId null for a job
   * @param graceTimer null for a child order, whose own jobs have timers
   */
  record CancelledWork(
      FrameRef attempt,
      FrameRef holder,
      @Nullable String childId,
      long graceMs,
      TimerService.@Nullable Timer graceTimer) {}

  private final OrderState order;
  private final ExecutionContext context;
  private final Instant now;

  CancelledWorkStore(OrderState order, ExecutionContext context, Instant now) {
    this.order = order;
    this.context = context;
    this.now = now;
  }

  @Override
  public boolean isForced() {
    return order.termination != null && order.termination.force();
  }

  @Override
  public boolean isProtectedByCaller() {
    return order.protectedByCaller;
  }

  @Override
  public @Nullable Duration getInheritedGrace() {
    return order.cancelGraceMs == null ? null : Duration.ofMillis(order.cancelGraceMs);
  }

  @Override
  public void cancelJob(FrameRef job, String jobName, String queue, CancelReason reason) {
    context
        .outputPublisher()
        .publishJobCancellation(
            new JobCancellation(
                JobCancellation.TYPE,
                order.orderId,
                ExecutionIds.formatId(job),
                jobName,
                queue,
                reason.getWireName()));
  }

  @Override
  public void awaitJob(FrameRef job, FrameRef holder, Duration grace) {
    order.cancelledWorkCount++;
    restartGrace(new CancelledWork(job, holder, null, grace.toMillis(), null));
  }

  @Override
  public void cancelChildOrder(FrameRef caller, String childId, @Nullable FrameRef holder) {
    if (holder != null) {
      order.cancelledWorkCount++;
      context.store().put(createKey(caller), new CancelledWork(caller, holder, childId, 0, null));
    }
    sendCancellation(childId, holder == null ? null : caller);
  }

  /** Returns the cancelled job of {@code attempt}, or null if none is awaited. */
  @Nullable CancelledWork findJob(@Nullable FrameRef attempt) {
    CancelledWork work = attempt == null ? null : findWork(attempt);
    return (work != null && work.childId() == null) ? work : null;
  }

  /** Returns the cancelled job or child order of {@code attempt}, or null if none is awaited. */
  @Nullable CancelledWork findWork(FrameRef attempt) {
    CancelledWork work =
        order.cancelledWorkCount == 0
            ? null
            : context.store().get(createKey(attempt), CancelledWork.class);
    return (work != null && work.attempt().equals(attempt)) ? work : null;
  }

  /** Makes the grace period of {@code job} count from now. */
  void restartGrace(CancelledWork job) {
    context.timerService().cancelTimer(job.graceTimer());
    Instant dueTime = now.plusMillis(job.graceMs());
    TimerService.Timer timer =
        context
            .timerService()
            .scheduleTimer(
                dueTime, new OrderMessage.GraceExpired(job.attempt(), dueTime.toEpochMilli()));
    context
        .store()
        .put(
            createKey(job.attempt()),
            new CancelledWork(job.attempt(), job.holder(), null, job.graceMs(), timer));
  }

  void removeWork(CancelledWork work) {
    context.timerService().cancelTimer(work.graceTimer());
    context.store().delete(createKey(work.attempt()));
    order.cancelledWorkCount--;
  }

  /**
   * Restarts each wait, after an input that could have ended or extended it was lost or discarded.
   */
  void restartWaits() {
    for (CancelledWork work : listWork()) {
      if (work.childId() == null) {
        restartGrace(work);
      } else {
        sendCancellation(work.childId(), work.attempt());
      }
    }
  }

  /** Stops awaiting all work, and passes a forced end on to the child orders. */
  void abandonAll() {
    for (CancelledWork work : listWork()) {
      removeWork(work);
      if (work.childId() != null) {
        sendCancellation(work.childId(), null);
      }
    }
  }

  private List<CancelledWork> listWork() {
    if (order.cancelledWorkCount == 0) {
      return List.of();
    }
    StateKey prefix = createKeyPrefix();
    return context
        .store()
        .scanRange(prefix, prefix.getUpperBound(), order.cancelledWorkCount, CancelledWork.class)
        .stream()
        .map(Map.Entry::getValue)
        .toList();
  }

  private void sendCancellation(String childId, @Nullable FrameRef waitingCaller) {
    context
        .messageSender()
        .send(
            childId,
            new OrderMessage.CancelChild(
                childId, order.orderId, waitingCaller, isForced() ? true : null));
  }

  private StateKey createKey(FrameRef attempt) {
    return createKeyPrefix().append(attempt.frameId()).append(attempt.epoch());
  }

  private StateKey createKeyPrefix() {
    return KeyPrefix.CANCELLED_WORK.toKey().append(order.runId);
  }
}
