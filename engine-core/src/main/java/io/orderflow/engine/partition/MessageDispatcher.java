package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.barrier.BarrierCheck;
import io.orderflow.engine.barrier.BarrierMessage;
import io.orderflow.engine.barrier.BarrierProcessor;
import io.orderflow.engine.barrier.UnaddressedBarrierRelease;
import io.orderflow.engine.execution.ExecutionContext;
import io.orderflow.engine.execution.OrderMessage;
import io.orderflow.engine.execution.OrderProcessor;
import io.orderflow.engine.execution.OrderTerminator;
import io.orderflow.engine.execution.Termination;
import io.orderflow.engine.execution.WorkflowUnavailableException;
import io.orderflow.engine.lock.GroupLockMessage;
import io.orderflow.engine.lock.GroupLockProcessor;
import io.orderflow.engine.lock.UnaddressedLockRelease;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.recovery.RecoveryMessage;
import io.orderflow.engine.recovery.RecoveryProcessor;
import io.orderflow.engine.state.PersistentQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes each internal message to its receiver, and defines the recovery if the receiver throws. It
 * defers the messages of orders whose workflow is unavailable, and replays them later.
 */
final class MessageDispatcher {
  private static final int RESUME_BATCH_SIZE = 256;

  /** For a message that no order's failure can replace, such as the release of a lock. */
  private static final Duration RETRY_DELAY = Duration.ofSeconds(10);

  /** Runs in place of a message that threw. */
  @FunctionalInterface
  private interface Recovery<M> {
    void recoverMessage(M message, Failure failure, Instant now);
  }

  private record Route(
      BiConsumer<InternalMessage, Instant> handler, Recovery<InternalMessage> recovery) {}

  /**
   * {@code InternalMessage} spans packages and so cannot be sealed. The constructor checks this map
   * instead.
   */
  private final Map<Class<?>, Route> routesByType = new HashMap<>();

  private final OrderTerminator terminator;
  private final OrderRecovery recovery;
  private final InputBatch batch;
  private final ExecutionContext context;
  private final OrderProcessor orderProcessor;
  private final EventDispatcher eventDispatcher;
  private final OrderEventDispatcher orderEvents;
  private final BroadcastEventHandler broadcastEvents;
  private final DeferredInputs deferredInputs;

  MessageDispatcher(
      InputBatch batch,
      ExecutionContext context,
      OrderProcessor orderProcessor,
      GroupLockProcessor locks,
      BarrierProcessor barriers,
      EventDispatcher eventDispatcher,
      OrderEventDispatcher orderEvents,
      BroadcastEventHandler broadcastEvents,
      DeferredInputs deferredInputs,
      RecoveryProcessor recoveryProcessor) {
    this.batch = batch;
    this.context = context;
    this.orderProcessor = orderProcessor;
    this.eventDispatcher = eventDispatcher;
    this.orderEvents = orderEvents;
    this.broadcastEvents = broadcastEvents;
    this.deferredInputs = deferredInputs;
    this.terminator = new OrderTerminator(context, orderProcessor);
    this.recovery = new OrderRecovery(batch, orderProcessor, terminator);

    addRoute(
        FrameNotification.class,
        (message, now) -> applyToOrder(message.frameRef().orderId(), message, now),
        (message, failure, now) -> recovery.failRun(message.frameRef(), failure, now));
    addRoute(
        OrderMessage.class,
        (message, now) -> applyToOrder(message.orderId(), message, now),
        this::recoverOrderMessage);
    addRoute(RoutingMessage.class, this::applyRoutingMessage, this::recoverRoutingMessage);
    addRoute(GroupLockMessage.class, locks::handleMessage, this::recoverLockMessage);
    addRoute(
        UnaddressedLockRelease.class,
        (release, now) ->
            Optional.ofNullable(release.resolveRequest(context.store()))
                .ifPresent(request -> locks.handleMessage(request, now)),
        this::scheduleRetry);
    addRoute(
        BarrierMessage.class,
        (message, _) -> barriers.handleMessage(message),
        this::recoverBarrierMessage);
    addRoute(BarrierCheck.class, (check, _) -> barriers.checkWaiter(check), this::scheduleRetry);
    addRoute(
        UnaddressedBarrierRelease.class,
        (release, _) -> barriers.removeWaiter(release),
        this::scheduleRetry);
    addRoute(RecoveryMessage.class, recoveryProcessor::applyMessage, this::scheduleRetry);
    for (Class<?> type : MessageTypes.DISPATCHED) {
      if (!routesByType.containsKey(type)) {
        throw new IllegalStateException("MessageDispatcher has no route for " + type + ".");
      }
    }
  }

  /** Applies {@code message} as an input of its own. */
  void submitMessage(InternalMessage message, Instant now) {
    batch.submit(
        () -> describeMessage(message),
        () -> applyMessage(message, now),
        failure -> recoverMessage(message, failure, now));
  }

  private <M extends InternalMessage> void addRoute(
      Class<M> type, BiConsumer<M, Instant> handler, Recovery<M> messageRecovery) {
    var route =
        new Route(
            (message, now) -> handler.accept(type.cast(message), now),
            (message, failure, now) ->
                messageRecovery.recoverMessage(type.cast(message), failure, now));
    MessageTypes.listImplementations(type)
        .forEach(implementation -> routesByType.put(implementation, route));
  }

  private void applyMessage(InternalMessage message, Instant now) {
    getRoute(message).handler().accept(message, now);
  }

  private void recoverMessage(InternalMessage message, Failure failure, Instant now) {
    String orderId = findOrderId(message);
    if (orderId != null && failure.equals(InputBatch.INACTIVE_FORMAT)) {
      deferredInputs.deferUntilUpgraded(orderId, message);
    } else {
      getRoute(message).recovery().recoverMessage(message, failure, now);
    }
  }

  private Route getRoute(InternalMessage message) {
    return requireNonNull(routesByType.get(message.getClass()));
  }

  private void applyRoutingMessage(RoutingMessage message, Instant now) {
    switch (message) {
      case RoutingMessage.ForwardEvent forward ->
          eventDispatcher.handleForwardedRecord(forward.inputRecord(), now);
      case RoutingMessage.ReleaseEvent release -> orderEvents.releaseDeferredEvent(release, now);
      case RoutingMessage.ExpireSignal expiry -> orderEvents.expireSignal(expiry, now);
      case RoutingMessage.DrainJob drain -> broadcastEvents.drainJobWaiters(drain.job(), now);
      case RoutingMessage.ResumeOrders(String orderId) when orderId != null ->
          replayInputs(orderId, now);
      case RoutingMessage.ResumeOrders _ -> resumeOrders(now);
    }
  }

  private void recoverRoutingMessage(RoutingMessage message, Failure failure, Instant now) {
    switch (message) {
      case RoutingMessage.ForwardEvent forward ->
          orderEvents.recoverEvent(forward.inputRecord(), failure, now);
      case RoutingMessage.ReleaseEvent release -> orderEvents.recoverRelease(release, failure, now);
      case RoutingMessage.ExpireSignal expiry -> orderEvents.recoverExpiry(expiry, failure, now);
      case RoutingMessage.DrainJob _ -> scheduleRetry(message, failure, now);
      case RoutingMessage.ResumeOrders _ -> {
        // The next tick sends another.
      }
    }
  }

  private void recoverOrderMessage(OrderMessage message, Failure failure, Instant now) {
    switch (message) {
      case OrderMessage.ChildEnded childEnded ->
          recovery.failRun(childEnded.caller(), failure, now);
      case OrderMessage.GraceExpired expiry -> recovery.failRun(expiry.job(), failure, now);
      case OrderMessage.StartOrder start -> terminator.failStart(start, failure, now);
      case OrderMessage.CancelChild cancellation ->
          terminator.terminateRun(cancellation.orderId(), null, cancellation.toTermination(), now);
      case OrderMessage.Fail fail ->
          terminator.terminateRun(
              fail.orderId(), fail.runId(), Termination.ofFailure(fail.failure(), null), now);
      case OrderMessage.CheckFrame _, OrderMessage.CheckChild _ ->
          scheduleRetry(message, failure, now);
      case OrderMessage.Recover _ -> {
        // The next scan sends another.
      }
    }
  }

  private void recoverLockMessage(GroupLockMessage message, Failure failure, Instant now) {
    switch (message) {
      case GroupLockMessage.Acquire request -> sendFailure(request.frameRef(), failure);
      case GroupLockMessage.Suspend suspension -> sendFailure(suspension.frameRef(), failure);
      case GroupLockMessage.Release _, GroupLockMessage.ContinueGranting _ ->
          scheduleRetry(message, failure, now);
    }
  }

  private void recoverBarrierMessage(BarrierMessage message, Failure failure, Instant now) {
    if (message.operation() == BarrierMessage.Operation.LEAVE) {
      scheduleRetry(message, failure, now);
    } else {
      sendFailure(message.frameRef(), failure);
    }
  }

  @SuppressWarnings("UnusedVariable") // The signature is that of Recovery.
  private void scheduleRetry(InternalMessage message, Failure failure, Instant now) {
    context.timerService().scheduleTimer(now.plus(RETRY_DELAY), message);
  }

  private void applyToOrder(String orderId, InternalMessage message, Instant now) {
    boolean deferring = deferredInputs.hasInputs(orderId);
    if (deferring && !(message instanceof OrderMessage.CancelChild && terminator.exists(orderId))) {
      deferredInputs.appendInput(orderId, message);
      return;
    }
    try {
      if (message instanceof OrderMessage toOrder) {
        orderProcessor.applyMessage(toOrder, now);
      } else {
        orderProcessor.handleNotification((FrameNotification) message, now);
      }
    } catch (WorkflowUnavailableException e) {
      if (!(message instanceof OrderMessage.CancelChild cancel)) {
        deferredInputs.deferInput(orderId, message, e);
        return;
      }
      terminator.terminateRun(orderId, null, cancel.toTermination(), now);
    }
    if (message instanceof OrderMessage.StartOrder) {
      orderEvents.deliverBufferedSignals(orderId, now);
    } else if (deferring) {
      replayInputs(orderId, now);
    }
  }

  private void resumeOrders(Instant now) {
    List<String> orderIds = deferredInputs.findResumableOrders(RESUME_BATCH_SIZE);
    orderIds.forEach(orderId -> replayInputs(orderId, now));
    if (!orderIds.isEmpty()) {
      context.messageSender().sendToSelf(new RoutingMessage.ResumeOrders(null));
    }
  }

  private void replayInputs(String orderId, Instant now) {
    for (PersistentQueue.Entry<InternalMessage> input : deferredInputs.takeInputs(orderId)) {
      InternalMessage message = input.value();
      batch.submit(
          () -> describeMessage(message),
          () -> {
            if (!isCancelledTimer(message, input.position(), now)) {
              applyMessage(message, now);
            }
          },
          failure -> recoverMessage(message, failure, now));
    }
  }

  /** Returns whether an input that was deferred before {@code message} has cancelled its timer. */
  private boolean isCancelledTimer(InternalMessage message, long sequenceNumber, Instant now) {
    return message instanceof FrameNotification notification
        && (notification.type() == FrameNotification.Type.TIMEOUT
            || notification.type() == FrameNotification.Type.START_ATTEMPT)
        && !orderProcessor.isTimerCurrent(notification, sequenceNumber, now);
  }

  private void sendFailure(FrameRef frameRef, Failure failure) {
    context
        .messageSender()
        .send(
            frameRef.orderId(),
            new OrderMessage.Fail(frameRef.orderId(), frameRef.runId(), failure));
  }

  /** Returns the order that receives {@code message}, or null if another component does. */
  private static @Nullable String findOrderId(InternalMessage message) {
    return message instanceof FrameNotification notification
        ? notification.frameRef().orderId()
        : message instanceof OrderMessage toOrder ? toOrder.orderId() : null;
  }

  private static String describeMessage(InternalMessage message) {
    if (message instanceof RoutingMessage.ForwardEvent forward) {
      return forward.inputRecord().describe();
    }
    if (message instanceof RoutingMessage.ReleaseEvent release) {
      return release.inputRecord().describe();
    }
    String orderId = findOrderId(message);
    return "the internal message "
        + message.getClass().getSimpleName()
        + (orderId == null ? "" : " for order " + Strings.quote(orderId));
  }
}
