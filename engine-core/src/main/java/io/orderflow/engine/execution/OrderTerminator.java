package io.orderflow.engine.execution;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionReason;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.frames.ExecutionIds;
import io.orderflow.engine.messaging.FrameRef;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Ends orders without the interpreter. It is the fallback for an order whose workflow is
 * unavailable or whose state makes the interpreter throw.
 */
public final class OrderTerminator {
  private final ExecutionContext context;
  private final OrderProcessor orderProcessor;

  public OrderTerminator(ExecutionContext context, OrderProcessor orderProcessor) {
    this.context = context;
    this.orderProcessor = orderProcessor;
  }

  /** Applies a cancel or a delete. Returns null if the order has ended. */
  public @Nullable RejectionReason applyEvent(OrderEvent.ForOrder event, Instant now) {
    RawOrder order = RawOrder.load(context, event.orderId());
    if (order == null) {
      return OrderProcessor.createNotLiveRejection(event);
    }
    RejectionReason rejectionReason =
        event instanceof OrderEvent.Delete delete
            ? OrderEventHandler.checkPreconditions(order.getHeader(), delete)
            : null;
    if (rejectionReason == null) {
      terminateOrder(order, requireNonNull(Termination.ofEvent(event)), now);
    }
    return rejectionReason;
  }

  /**
   * Ends the live run of an order. Returns false if there is none.
   *
   * @param runId the run to end; null for whichever is live
   */
  @CanIgnoreReturnValue
  public boolean terminateRun(
      String orderId, @Nullable String runId, Termination termination, Instant now) {
    RawOrder order = RawOrder.load(context, orderId);
    if (order == null || (runId != null && !runId.equals(order.getHeader().runId))) {
      return false;
    }
    terminateOrder(order, termination, now);
    return true;
  }

  /** Publishes the start and the failure of a child order or a schedule's order. */
  public void failStart(OrderMessage.StartOrder start, Failure failure, Instant now) {
    if (exists(start.orderId())) {
      orderProcessor.refuseStart(start, failure);
      return;
    }
    Instant due = start.dueMs() == null ? null : Instant.ofEpochMilli(start.dueMs());
    OrderState order =
        orderProcessor.createHeader(start.orderId(), start.workflow(), start.version(), due, now);
    order.inheritFrom(start);
    var emitter = new TransitionEmitter(order, context.outputPublisher(), now);
    emitter.emitOrderAdded(TransitionType.ORDER_STARTED, Json.createObject());
    Termination.ofFailure(failure, null)
        .publish(order, emitter, Json.createObject(), context.messageSender());
    orderProcessor.recordEnd(order, now);
  }

  /** Deletes an order's record without reading it. Returns false if there is none. */
  public boolean deleteRecord(String orderId) {
    if (!exists(orderId)) {
      return false;
    }
    context.store().delete(OrderState.createKey(orderId));
    orderProcessor.countOrder(-1);
    return true;
  }

  /** Returns whether the order is live, without decoding it. */
  public boolean exists(String orderId) {
    StateKey key = OrderState.createKey(orderId);
    return !context.store().listKeys(key, key, 1).isEmpty();
  }

  /** Returns the run that a job id belongs to; null if the engine cannot have made the id. */
  public static @Nullable String parseRunId(OrderEvent.JobResult response) {
    FrameRef frameRef = ExecutionIds.parseId(response.orderId(), response.jobId());
    return frameRef == null ? null : frameRef.runId();
  }

  private void terminateOrder(RawOrder order, Termination termination, Instant now) {
    OrderState header = order.getHeader();
    ObjectNode variables = order.readVariables();
    var emitter = new TransitionEmitter(header, context.outputPublisher(), now);
    order.delete(emitter, termination, now);
    termination.publish(header, emitter, variables, context.messageSender());
    orderProcessor.countOrder(-1);
    orderProcessor.recordEnd(header, now);
  }
}
