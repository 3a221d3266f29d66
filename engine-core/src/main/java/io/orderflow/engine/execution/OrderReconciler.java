package io.orderflow.engine.execution;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.frames.CallFrame;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.frames.JobFrame;
import io.orderflow.engine.messaging.FrameRef;
import java.time.Instant;

/**
 * Sends an order's requests again after Kafka may have lost them, and answers the checks of the
 * locks, barriers and orders that refer to it. Each message is harmless if nothing was lost.
 */
final class OrderReconciler {
  private final OrderProcessor orderProcessor;
  private final ExecutionContext context;

  OrderReconciler(OrderProcessor orderProcessor, ExecutionContext context) {
    this.orderProcessor = orderProcessor;
    this.context = context;
  }

  /** Stores the order only if it has changed, since a scan visits every open order. */
  void recoverOrder(OrderMessage.Recover message, Instant now) {
    OrderState order = orderProcessor.findOrder(message.orderId());
    if (order == null) {
      return;
    }
    var execution = new OrderExecution(order, context, now);
    boolean afterGap = message.gapEndMs() > 0;
    boolean changed = afterGap;
    if (afterGap) {
      execution.cancelledWorkStore.restartWaits();
    }
    for (Frame<?> frame : execution.listOpenFrames()) {
      if (frame.isActive() && frame instanceof JobFrame job) {
        changed |= job.resendLostRequest(execution, message.gapEndMs());
      }
      if (afterGap && frame.isActive()) {
        frame.resendMessages(execution);
      }
      if (afterGap && frame.isReady()) {
        execution.scheduleFrame(frame);
      }
    }
    FrameRef caller = order.parentInfo == null ? null : order.parentInfo.caller();
    if (afterGap && caller != null) {
      var cancellation = new OrderMessage.CancelChild(order.orderId, caller.orderId(), null, null);
      context
          .messageSender()
          .send(caller.orderId(), new OrderMessage.CheckFrame(caller, cancellation));
    }
    if (changed) {
      orderProcessor.runExecution(execution);
    }
  }

  /** Sends the check's release if its frame has no running attempt. */
  void checkFrame(OrderMessage.CheckFrame check, Instant now) {
    OrderState order = orderProcessor.findOrder(check.orderId());
    Frame<?> frame =
        order == null ? null : new OrderExecution(order, context, now).findFrame(check.frame());
    boolean running = frame != null && frame.isActive();
    if (check.release() instanceof OrderMessage.CancelChild cancellation) {
      if (!(frame instanceof CallFrame call && call.isWaitingFor(cancellation.orderId()))) {
        context.messageSender().send(cancellation.orderId(), cancellation);
      }
    } else if (!running) {
      context.messageSender().sendToAll(check.release());
    }
  }

  /** Fails the calling step if its child is not live. A result that was not lost arrives first. */
  void checkChild(OrderMessage.CheckChild check) {
    if (orderProcessor.findOrder(check.orderId()) == null) {
      var failure =
          Failure.of(
              "message-lost",
              "Kafka deleted the start or the result of the child order "
                  + Strings.quote(check.orderId())
                  + " before the engine read it.");
      context
          .messageSender()
          .send(
              check.caller().orderId(),
              new OrderMessage.ChildEnded(check.caller(), failure, Json.createObject()));
    }
  }
}
