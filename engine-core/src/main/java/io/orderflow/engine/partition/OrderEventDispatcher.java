package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.RejectionReason;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.execution.DeduplicationStore;
import io.orderflow.engine.execution.ExecutionContext;
import io.orderflow.engine.execution.OrderProcessor;
import io.orderflow.engine.execution.OrderTerminator;
import io.orderflow.engine.execution.Termination;
import io.orderflow.engine.execution.WorkflowUnavailableException;
import io.orderflow.engine.messaging.InternalMessage;
import java.time.Instant;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Applies the events of this partition's orders, and defers those that cannot be applied yet. */
final class OrderEventDispatcher {
  private final DeferredEventStore deferredEventStore;
  private final SignalBuffer signalBuffer;
  private final OrderTerminator terminator;
  private final OrderRecovery recovery;
  private final PartitionContext partitionContext;
  private final InputBatch batch;
  private final EventValidator eventValidator;
  private final OrderProcessor orderProcessor;
  private final DeduplicationStore deduplicationStore;
  private final DeferredInputs deferredInputs;
  private final BiConsumer<InternalMessage, Instant> localDelivery;

  OrderEventDispatcher(
      PartitionContext partitionContext,
      ExecutionContext context,
      InputBatch batch,
      EventValidator eventValidator,
      OrderProcessor orderProcessor,
      DeduplicationStore deduplicationStore,
      DeferredInputs deferredInputs,
      BiConsumer<InternalMessage, Instant> localDelivery) {
    this.partitionContext = partitionContext;
    this.batch = batch;
    this.eventValidator = eventValidator;
    this.orderProcessor = orderProcessor;
    this.deduplicationStore = deduplicationStore;
    this.deferredInputs = deferredInputs;
    this.localDelivery = localDelivery;
    this.deferredEventStore = new DeferredEventStore(context.store(), context.timerService());
    this.signalBuffer = new SignalBuffer(context.store(), context.timerService());
    this.terminator = new OrderTerminator(context, orderProcessor);
    this.recovery = new OrderRecovery(batch, orderProcessor, terminator);
  }

  void acceptOrderEvent(OrderEvent.ForOrder event, InputRecord inputRecord, Instant now) {
    // A conditional delete is deferred so that an earlier job response on any partition is applied
    // first.
    boolean isConditionalDelete =
        event instanceof OrderEvent.Delete delete && delete.expectedSeq() != null;
    if (isConditionalDelete || deferredEventStore.hasDeferredEvents(event.orderId(), inputRecord)) {
      deferredEventStore.deferEvent(event.orderId(), inputRecord);
      return;
    }
    RejectionReason rejectionReason = applyToOrder(event, inputRecord, now);
    if (isUnknownOrder(rejectionReason)) {
      deferredEventStore.deferEvent(event.orderId(), inputRecord);
    } else {
      eventValidator.publishRejectionIfPresent(rejectionReason, event, inputRecord, now);
    }
  }

  void releaseDeferredEvent(RoutingMessage.ReleaseEvent message, Instant now) {
    InputRecord inputRecord = message.inputRecord();
    deferredEventStore.markReleased(message.orderId(), inputRecord);
    if (!(eventValidator.decodeOrReject(inputRecord, now) instanceof OrderEvent.ForOrder event)) {
      return;
    }
    RejectionReason rejectionReason = applyToOrder(event, inputRecord, now);
    if (isUnknownOrder(rejectionReason)
        && event instanceof OrderEvent.Signal
        && !deduplicationStore.containsOrderId(event.orderId(), now)) {
      signalBuffer.bufferSignal(event.orderId(), inputRecord, now);
    } else {
      eventValidator.publishRejectionIfPresent(rejectionReason, event, inputRecord, now);
    }
  }

  void expireSignal(RoutingMessage.ExpireSignal message, Instant now) {
    InputRecord inputRecord = signalBuffer.removeSignal(message.orderId(), message.position());
    OrderEvent signal = eventValidator.decodeOrReject(inputRecord, now);
    if (signal != null) {
      eventValidator.publishRejectionIfPresent(
          RejectionCode.UNKNOWN_ORDER.withMessage(
              "The signal was kept for an hour, but no order "
                  + Strings.quote(message.orderId())
                  + " was added."),
          signal,
          inputRecord,
          now);
    }
  }

  /** Applies the signals that were kept for a new order, each as an input of its own. */
  void deliverBufferedSignals(String orderId, Instant now) {
    if (!signalBuffer.hasSignals(orderId)) {
      return;
    }
    batch.submit(
        () -> "an early signal for order " + Strings.quote(orderId),
        () -> {
          InputRecord bufferedRecord = requireNonNull(signalBuffer.pollSignal(orderId));
          if (eventValidator.decodeOrReject(bufferedRecord, now)
              instanceof OrderEvent.ForOrder signal) {
            eventValidator.publishRejectionIfPresent(
                applyToOrder(signal, bufferedRecord, now), signal, bufferedRecord, now);
          }
          deliverBufferedSignals(orderId, now);
        },
        failure -> {
          recoverEvent(requireNonNull(signalBuffer.pollSignal(orderId)), failure, now);
          deliverBufferedSignals(orderId, now);
        });
  }

  /** Runs in place of an event that threw. */
  void recoverEvent(InputRecord inputRecord, Failure failure, Instant now) {
    RejectionReason rejectionReason = OrderRecovery.toRejectionReason(failure);
    batch.submit(
        () -> "the recovery of " + inputRecord.describe(),
        () -> {
          OrderEvent event = eventValidator.decodeOrReject(inputRecord, now);
          if (event instanceof OrderEvent.ForOrder forOrder
              && failure.equals(InputBatch.INACTIVE_FORMAT)) {
            deferredInputs.deferUntilUpgraded(
                forOrder.orderId(), new RoutingMessage.ForwardEvent(inputRecord));
          } else if (event != null) {
            recovery.recoverEvent(
                event,
                failure,
                now,
                it -> eventValidator.publishRejectionIfPresent(it, event, inputRecord, now));
          }
        },
        _ -> eventValidator.rejectRecord(rejectionReason, inputRecord, now));
  }

  void recoverRelease(RoutingMessage.ReleaseEvent release, Failure failure, Instant now) {
    batch.submit(
        () -> release.inputRecord().describe(),
        () -> deferredEventStore.markReleased(release.orderId(), release.inputRecord()));
    recoverEvent(release.inputRecord(), failure, now);
  }

  void recoverExpiry(RoutingMessage.ExpireSignal expiry, Failure failure, Instant now) {
    recoverEvent(signalBuffer.removeSignal(expiry.orderId(), expiry.position()), failure, now);
  }

  /** Returns null if the event was applied, or deferred until its workflow is available. */
  private @Nullable RejectionReason applyToOrder(
      OrderEvent.ForOrder event, InputRecord inputRecord, Instant now) {
    String orderId = event.orderId();
    boolean isAdd = event instanceof OrderEvent.Add;
    boolean deferring = deferredInputs.hasInputs(orderId);
    if (deferring && !((isAdd || isTermination(event)) && terminator.exists(orderId))) {
      deferredInputs.appendInput(orderId, new RoutingMessage.ForwardEvent(inputRecord));
      return null;
    }
    if (isAdd) {
      partitionContext.awaitDeployments();
    }
    RejectionReason rejectionReason;
    try {
      rejectionReason = orderProcessor.applyEvent(event, now);
    } catch (WorkflowUnavailableException e) {
      if (!isTermination(event)) {
        deferredInputs.deferInput(orderId, new RoutingMessage.ForwardEvent(inputRecord), e);
        return null;
      }
      rejectionReason = terminator.applyEvent(event, now);
    }
    if (rejectionReason == null && isAdd) {
      deliverBufferedSignals(orderId, now);
    } else if (rejectionReason == null && deferring) {
      // The order has ended or is terminating, so this answers its deferred events.
      localDelivery.accept(new RoutingMessage.ResumeOrders(orderId), now);
    }
    return rejectionReason;
  }

  private static boolean isTermination(OrderEvent event) {
    return Termination.ofEvent(event) != null;
  }

  private static boolean isUnknownOrder(@Nullable RejectionReason rejectionReason) {
    return rejectionReason != null && rejectionReason.code() == RejectionCode.UNKNOWN_ORDER;
  }
}
