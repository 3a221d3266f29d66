package io.orderflow.engine.partition;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.execution.ExecutionContext;
import io.orderflow.engine.frames.StoppedJobStore;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.recovery.RecoveryProcessor;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Applies the events that concern every partition. Only the partition that owns an event's key
 * publishes its transition or rejection.
 */
final class BroadcastEventHandler {
  private static final int DRAIN_BATCH_SIZE = 64;

  private final ExecutionContext context;
  private final InputBatch batch;
  private final EventValidator eventValidator;
  private final RecoveryProcessor recoveryProcessor;
  private final BiConsumer<InternalMessage, Instant> localDelivery;

  /**
   * {@code localDelivery} applies a message on this partition, as an input that follows the running
   * one.
   */
  BroadcastEventHandler(
      ExecutionContext context,
      InputBatch batch,
      EventValidator eventValidator,
      RecoveryProcessor recoveryProcessor,
      BiConsumer<InternalMessage, Instant> localDelivery) {
    this.context = context;
    this.batch = batch;
    this.eventValidator = eventValidator;
    this.recoveryProcessor = recoveryProcessor;
    this.localDelivery = localDelivery;
  }

  void applyJobStopEvent(OrderEvent.ForJob event, InputRecord inputRecord, Instant now) {
    String job = event.toRecordKey();
    TransitionType type =
        switch (event) {
          case OrderEvent.StopJob _ -> TransitionType.JOB_STOPPED;
          case OrderEvent.UnstopJob _ -> TransitionType.JOB_UNSTOPPED;
        };
    var position =
        new StoppedJobStore.EventPosition(
            inputRecord.appendedMs(),
            inputRecord.source().partition(),
            inputRecord.source().offset());
    if (context
        .stoppedJobStore()
        .updateStopState(job, type == TransitionType.JOB_STOPPED, position)) {
      publishIfOwner(event, new Transition.OfJob(type, job, now, event.eventId()));
    } else {
      rejectIfOwner(
          event,
          "A later job.stop or job.unstop for " + Strings.quote(job) + " has been applied already.",
          inputRecord,
          now);
    }
    drainJobWaiters(job, now);
  }

  void redeliverQueue(OrderEvent.RedeliverQueue event, InputRecord inputRecord, Instant now) {
    if (recoveryProcessor.scheduleRedelivery(event, inputRecord.appendedMs())) {
      publishIfOwner(
          event,
          new Transition.OfRecovery(
              TransitionType.QUEUE_REDELIVERED, event.queue(), now, event.eventId()));
    } else {
      rejectIfOwner(
          event, "The queue " + Strings.quote(event.queue()) + " has no topic.", inputRecord, now);
    }
  }

  void acceptGaps(OrderEvent.AcceptGaps event, InputRecord inputRecord, Instant now) {
    recoveryProcessor.acceptGaps(inputRecord.appendedMs());
    publishIfOwner(
        event, new Transition.OfRecovery(TransitionType.GAPS_ACCEPTED, null, now, event.eventId()));
  }

  /**
   * Notifies the steps that wait for {@code job}, unless it is stopped. Continues in a later input
   * if the time slice expires.
   */
  void drainJobWaiters(String job, Instant now) {
    List<FrameRef> waiters = context.stoppedJobStore().pollWaiters(job, DRAIN_BATCH_SIZE);
    if (waiters.isEmpty()) {
      return;
    }
    waiters.forEach(frameRef ->
        localDelivery.accept(
            new FrameNotification(frameRef, FrameNotification.Type.WAIT_ENDED), now));
    batch.submit(
        () -> "the release of job " + Strings.quote(job),
        () -> {
          var next = new RoutingMessage.DrainJob(job);
          if (context.timeSlice().isExpired()) {
            context.messageSender().sendToSelf(next);
          } else {
            localDelivery.accept(next, now);
          }
        },
        _ -> context.messageSender().sendToSelf(new RoutingMessage.DrainJob(job)));
  }

  private void publishIfOwner(OrderEvent event, Transition transition) {
    if (context.messageSender().isLocal(event.toRecordKey())) {
      context.outputPublisher().publishTransition(transition);
    }
  }

  private void rejectIfOwner(
      OrderEvent event, String message, InputRecord inputRecord, Instant now) {
    if (context.messageSender().isLocal(event.toRecordKey())) {
      eventValidator.publishRejectionIfPresent(
          RejectionCode.WRONG_STATE.withMessage(message), event, inputRecord, now);
    }
  }
}
