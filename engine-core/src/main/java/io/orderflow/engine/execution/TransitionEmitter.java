package io.orderflow.engine.execution;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.frames.StepEmitter;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Emits the transitions of one order with consecutive sequence numbers. */
final class TransitionEmitter implements StepEmitter.Sink {

  private final OrderState order;
  private final OutputPublisher outputPublisher;
  private final Instant now;
  private final Transition.Run run;
  private @Nullable String pendingEventId;

  TransitionEmitter(OrderState order, OutputPublisher outputPublisher, Instant now) {
    this.order = order;
    this.outputPublisher = outputPublisher;
    this.now = now;
    this.run = new Transition.Run(order.orderId, order.runId, order.workflow, order.version);
  }

  /** Attaches {@code eventId} to the next transition, which is the response to that event. */
  void setPendingEventId(@Nullable String eventId) {
    pendingEventId = eventId;
  }

  void emitOrderAdded(TransitionType type, ObjectNode variables) {
    emitOrderTransition(type, variables, null, null, null, null);
  }

  void emitOrderSuspended(@Nullable Failure cause) {
    emitOrderTransition(TransitionType.ORDER_SUSPENDED, null, null, cause, null, null);
  }

  void emitOrderTerminating(Termination termination) {
    if (termination.eventId() != null) {
      pendingEventId = termination.eventId();
    }
    emitOrderTransition(
        TransitionType.ORDER_TERMINATING,
        null,
        null,
        termination.failure(),
        termination.reason(),
        null);
  }

  void emitOrderResumed() {
    emitOrderTransition(TransitionType.ORDER_RESUMED, null, null, null, null, null);
  }

  void emitOrderSignalled(String name, @Nullable ObjectNode variables) {
    emitOrderTransition(TransitionType.ORDER_SIGNALLED, variables, null, null, null, name);
  }

  void emitOrderEnded(
      TransitionType type,
      ObjectNode variables,
      @Nullable Failure failure,
      @Nullable String reason) {
    emitOrderTransition(
        type,
        variables,
        order.startedMs == null ? 0 : StepEmitter.computeElapsedMs(order.startedMs, now),
        failure,
        reason,
        null);
  }

  /** Publishes {@code step.cancelled} for a step of a {@link RawOrder}. */
  void publishCancellation(Transition.Execution execution, long sinceMs) {
    outputPublisher.publishTransition(
        new Transition.OfStep(
            TransitionType.STEP_CANCELLED,
            run,
            ++order.lastSeq,
            now,
            null,
            execution,
            StepEmitter.computeElapsedMs(sinceMs, now),
            null,
            null,
            null,
            null,
            null));
  }

  @Override
  public long nextStepNumber() {
    return ++order.lastStepNumber;
  }

  @Override
  public void emitStepTransition(StepEmitter.TransitionFactory factory) {
    outputPublisher.publishTransition(
        factory.createTransition(run, ++order.lastSeq, getAndResetEventId()));
  }

  Transition.Run getRun() {
    return run;
  }

  private void emitOrderTransition(
      TransitionType type,
      @Nullable ObjectNode variables,
      @Nullable Long durationMs,
      @Nullable Failure error,
      @Nullable String reason,
      @Nullable String name) {
    boolean isAddTransition =
        type == TransitionType.ORDER_SCHEDULED || type == TransitionType.ORDER_STARTED;
    outputPublisher.publishTransition(
        new Transition.OfOrder(
            type,
            run,
            ++order.lastSeq,
            now,
            getAndResetEventId(),
            variables,
            isAddTransition ? order.getPlanDay() : null,
            (isAddTransition && order.scheduledForMs != null)
                ? Instant.ofEpochMilli(order.scheduledForMs)
                : null,
            durationMs,
            error,
            reason,
            name,
            (isAddTransition && order.parentInfo != null)
                ? order.parentInfo.parentOrderId()
                : null));
  }

  private @Nullable String getAndResetEventId() {
    String eventId = pendingEventId;
    pendingEventId = null;
    return eventId;
  }
}
