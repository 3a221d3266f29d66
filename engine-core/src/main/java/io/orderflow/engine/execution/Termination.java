package io.orderflow.engine.execution;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.frames.CancelReason;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.MessageSender;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * How an order is ended from outside: the content of its last transition.
 *
 * @param eventId of the event that the first transition answers
 * @param force whether the order ends without waiting for cancelled work
 */
public record Termination(
    TransitionType type,
    @Nullable Failure failure,
    @Nullable String reason,
    @Nullable String eventId,
    boolean force) {
  private static final int MAX_REASON_LENGTH = 8192;

  public Termination {
    reason = reason == null ? null : Strings.truncate(reason, MAX_REASON_LENGTH);
  }

  public static Termination ofFailure(Failure failure, @Nullable String eventId) {
    return new Termination(TransitionType.ORDER_FAILED, failure, null, eventId, false);
  }

  /** Returns null unless {@code event} is a cancel or a delete. */
  public static @Nullable Termination ofEvent(OrderEvent event) {
    return switch (event) {
      case OrderEvent.Cancel cancel ->
          new Termination(
              TransitionType.ORDER_CANCELLED,
              null,
              cancel.reason(),
              event.eventId(),
              cancel.force());
      case OrderEvent.Delete delete ->
          new Termination(
              TransitionType.ORDER_DELETED, null, delete.reason(), event.eventId(), delete.force());
      case OrderEvent.Add _,
          OrderEvent.JobResult _,
          OrderEvent.HeartbeatJob _,
          OrderEvent.ForTask _,
          OrderEvent.Signal _,
          OrderEvent.Suspend _,
          OrderEvent.Resume _,
          OrderEvent.ForJob _,
          OrderEvent.RedeliverQueue _,
          OrderEvent.AcceptGaps _ ->
          null;
    };
  }

  Termination withEventId(@Nullable String newEventId) {
    return new Termination(type, failure, reason, newEventId, force);
  }

  Termination withForce() {
    return new Termination(type, failure, reason, eventId, true);
  }

  CancelReason toCancelReason() {
    return failure != null
        ? CancelReason.ORDER_FAILED
        : type == TransitionType.ORDER_DELETED
            ? CancelReason.ORDER_DELETED
            : CancelReason.ORDER_CANCELLED;
  }

  /** Publishes the order's last transition, and notifies the step that called the order. */
  void publish(
      OrderState order,
      TransitionEmitter emitter,
      ObjectNode variables,
      MessageSender messageSender) {
    if (eventId != null) {
      emitter.setPendingEventId(eventId);
    }
    emitter.emitOrderEnded(type, variables, failure, reason);
    FrameRef caller = order.parentInfo == null ? null : order.parentInfo.caller();
    if (caller != null) {
      messageSender.send(
          caller.orderId(),
          OrderMessage.ChildEnded.of(caller, order.orderId, type, failure, variables));
    }
  }
}
