package io.orderflow.engine.execution;

import static io.orderflow.common.message.RejectionCode.DUPLICATE_EVENT;
import static io.orderflow.common.message.RejectionCode.STALE_JOB;
import static io.orderflow.common.message.RejectionCode.WRONG_STATE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionReason;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.frames.AwaitFrame;
import io.orderflow.engine.frames.ExecutionIds;
import io.orderflow.engine.frames.JobFrame;
import io.orderflow.engine.frames.TaskFrame;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.variables.JsonSizeValidator;
import io.orderflow.engine.variables.StepFailedException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Applies events to a live order. Each handler returns the rejection reason, or null if the event
 * was applied.
 */
final class OrderEventHandler {
  private static final RejectionReason TERMINATING =
      WRONG_STATE.withMessage(
          "The order is terminating: it waits for its cancelled jobs to stop. A cancel or a delete with 'force' ends it at once.");

  private OrderEventHandler() {}

  static @Nullable RejectionReason applyEvent(OrderExecution execution, OrderEvent.ForOrder event) {
    execution.transitionEmitter.setPendingEventId(
        Termination.ofEvent(event) == null ? event.eventId() : null);
    boolean terminating = execution.order.termination != null;
    return switch (event) {
      case OrderEvent.JobResult response -> applyJobResponse(execution, response);
      case OrderEvent.HeartbeatJob heartbeat -> applyHeartbeat(execution, heartbeat);
      case OrderEvent.Cancel _ -> terminateOrder(execution, event);
      case OrderEvent.Delete delete -> deleteOrder(execution, delete);
      case OrderEvent.ForTask taskEvent -> applyTaskEvent(execution, taskEvent);
      case OrderEvent.Signal signal -> terminating ? TERMINATING : signalOrder(execution, signal);
      case OrderEvent.Suspend _ -> terminating ? TERMINATING : suspendOrder(execution);
      case OrderEvent.Resume _ -> terminating ? TERMINATING : resumeOrder(execution);
      case OrderEvent.Add _ ->
          throw new IllegalArgumentException("OrderProcessor applies order.add.");
    };
  }

  private static @Nullable RejectionReason applyTaskEvent(
      OrderExecution execution, OrderEvent.ForTask event) {
    TaskFrame taskFrame =
        execution.findWaitingFrame(
            ExecutionIds.parseId(event.orderId(), event.taskId()), TaskFrame.class);
    return taskFrame == null
        ? createClosedTaskRejection(event.taskId())
        : taskFrame.applyEvent(execution, event);
  }

  static RejectionReason createStaleJobRejection(String jobId) {
    return STALE_JOB.withMessage(
        "Nothing waits for job "
            + Strings.quote(jobId)
            + ": it has been answered, has timed out or was cancelled.");
  }

  static RejectionReason createClosedTaskRejection(String taskId) {
    return STALE_JOB.withMessage(
        "Task "
            + Strings.quote(taskId)
            + " is not open: it has been completed, has timed out or was cancelled.");
  }

  private static @Nullable RejectionReason applyJobResponse(
      OrderExecution execution, OrderEvent.JobResult response) {
    FrameRef attempt = ExecutionIds.parseId(response.orderId(), response.jobId());
    JobFrame jobFrame = execution.findWaitingFrame(attempt, JobFrame.class);
    if (jobFrame != null && jobFrame.isRequested()) {
      jobFrame.handleResponse(execution, response);
      return null;
    }
    CancelledWorkStore.CancelledWork cancelledJob = execution.cancelledWorkStore.findJob(attempt);
    if (cancelledJob != null && jobFrame != null) {
      execution.cancelledWorkStore.removeWork(cancelledJob);
      jobFrame.handleResponseAfterCancel(execution, response);
      return null;
    }
    if (cancelledJob != null) {
      // The attempt has ended, so the rejection answers the event. It still shows that the job has
      // stopped.
      execution.transitionEmitter.setPendingEventId(null);
      execution.releaseCancelledWork(cancelledJob);
    }
    return createStaleJobRejection(response.jobId());
  }

  private static @Nullable RejectionReason applyHeartbeat(
      OrderExecution execution, OrderEvent.HeartbeatJob heartbeat) {
    FrameRef attempt = ExecutionIds.parseId(heartbeat.orderId(), heartbeat.jobId());
    JobFrame jobFrame = execution.findWaitingFrame(attempt, JobFrame.class);
    CancelledWorkStore.CancelledWork cancelledJob = execution.cancelledWorkStore.findJob(attempt);
    if (cancelledJob != null) {
      execution.cancelledWorkStore.restartGrace(cancelledJob);
    } else if (jobFrame == null || !jobFrame.isRequested()) {
      return createStaleJobRejection(heartbeat.jobId());
    }
    if (jobFrame != null) {
      jobFrame.handleHeartbeat(execution, heartbeat);
    }
    return null;
  }

  /**
   * Applies a cancel or a delete. A terminating order accepts only {@code force}, or its first
   * delete.
   */
  private static @Nullable RejectionReason terminateOrder(
      OrderExecution execution, OrderEvent.ForOrder event) {
    Termination termination = requireNonNull(Termination.ofEvent(event));
    Termination current = execution.order.termination;
    if (current != null
        && !termination.force()
        && (termination.type() != TransitionType.ORDER_DELETED
            || current.type() == TransitionType.ORDER_DELETED)) {
      return TERMINATING;
    }
    execution.terminateOrder(termination);
    return null;
  }

  private static @Nullable RejectionReason deleteOrder(
      OrderExecution execution, OrderEvent.Delete delete) {
    RejectionReason rejectionReason = checkPreconditions(execution.order, delete);
    return rejectionReason != null ? rejectionReason : terminateOrder(execution, delete);
  }

  /** Returns null if the delete's {@code runId} and {@code expectedSeq} match the order. */
  static @Nullable RejectionReason checkPreconditions(OrderState order, OrderEvent.Delete delete) {
    if (delete.runId() != null && !delete.runId().equals(order.runId)) {
      return WRONG_STATE.withMessage(
          "The live run of this order is "
              + order.runId
              + ", not "
              + Strings.quote(delete.runId())
              + ".");
    }
    if (delete.expectedSeq() != null && order.lastSeq > delete.expectedSeq()) {
      return WRONG_STATE.withMessage(
          "The order is at seq "
              + order.lastSeq
              + ", which is greater than expectedSeq "
              + delete.expectedSeq()
              + ".");
    }
    return null;
  }

  private static @Nullable RejectionReason signalOrder(
      OrderExecution execution, OrderEvent.Signal signal) {
    ObjectNode variables = requireNonNullElse(signal.variables(), Json.createObject());
    Failure sizeFailure =
        StepFailedException.catchFailure(() ->
            JsonSizeValidator.validateSize(
                variables, "The signal's variables", execution.context.limits()));
    if (sizeFailure != null) {
      return StepFailedException.toRejectionReason(sizeFailure);
    }
    if (signal.eventId() != null && !execution.signalStore.markSeen(signal.eventId())) {
      return DUPLICATE_EVENT.withMessage(
          "This run has already had the signal with eventId "
              + Strings.quote(signal.eventId())
              + ".");
    }
    execution.transitionEmitter.emitOrderSignalled(signal.name(), signal.variables());
    AwaitFrame awaitFrame =
        execution.findWaitingFrame(
            execution.signalStore.getWaitQueue(signal.name()).removeFirst(), AwaitFrame.class);
    if (awaitFrame == null) {
      execution.signalStore.bufferSignal(signal.name(), variables);
    } else {
      awaitFrame.receiveSignal(execution, variables);
    }
    return null;
  }

  private static @Nullable RejectionReason suspendOrder(OrderExecution execution) {
    if (execution.order.suspended) {
      return WRONG_STATE.withMessage("The order is already suspended.");
    }
    execution.suspendOrder(null);
    return null;
  }

  private static @Nullable RejectionReason resumeOrder(OrderExecution execution) {
    if (!execution.order.suspended) {
      return WRONG_STATE.withMessage("The order is not suspended.");
    }
    execution.resumeOrder();
    return null;
  }
}
