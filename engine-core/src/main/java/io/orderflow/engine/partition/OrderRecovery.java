package io.orderflow.engine.partition;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.RejectionReason;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.execution.OrderProcessor;
import io.orderflow.engine.execution.OrderTerminator;
import io.orderflow.engine.execution.Termination;
import io.orderflow.engine.messaging.FrameRef;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Ends orders after a fault. Each method tries the interpreter first where that may still work, and
 * falls back to {@link OrderTerminator}. All are called inside an action of the {@link InputBatch}.
 */
final class OrderRecovery {
  private final InputBatch batch;
  private final OrderProcessor orderProcessor;
  private final OrderTerminator terminator;

  OrderRecovery(InputBatch batch, OrderProcessor orderProcessor, OrderTerminator terminator) {
    this.batch = batch;
    this.orderProcessor = orderProcessor;
    this.terminator = terminator;
  }

  /** Fails the run that {@code frameRef} belongs to, if it is live. */
  void failRun(FrameRef frameRef, Failure failure, Instant now) {
    failRun(
        frameRef.orderId(), frameRef.runId(), Termination.ofFailure(failure, null), now, () -> {});
  }

  /**
   * Recovers from an event that threw. A cancel or a delete is applied without the interpreter. A
   * job's response fails its order, because the worker will not send another. Other events are
   * rejected.
   */
  void recoverEvent(
      OrderEvent event, Failure failure, Instant now, Consumer<RejectionReason> reject) {
    RejectionReason rejectionReason = toRejectionReason(failure);
    if (event instanceof OrderEvent.ForOrder command && Termination.ofEvent(event) != null) {
      batch.submit(
          () -> "the forced end of order " + Strings.quote(command.orderId()),
          () -> Optional.ofNullable(terminator.applyEvent(command, now)).ifPresent(reject),
          _ ->
              reject.accept(
                  deleteUnreadableOrder(command)
                      ? toDeletionRejection(rejectionReason)
                      : rejectionReason));
      return;
    }
    String runId =
        event instanceof OrderEvent.JobResult response
            ? OrderTerminator.parseRunId(response)
            : null;
    if (runId == null) {
      reject.accept(rejectionReason);
    } else {
      failRun(
          event.toRecordKey(),
          runId,
          Termination.ofFailure(failure, event.eventId()),
          now,
          () -> reject.accept(rejectionReason));
    }
  }

  static RejectionReason toRejectionReason(Failure failure) {
    boolean tooLarge = failure.code().equals(RejectionCode.TOO_LARGE.getWireName());
    return (tooLarge ? RejectionCode.TOO_LARGE : RejectionCode.INTERNAL_ERROR)
        .withMessage(failure.message());
  }

  private void failRun(
      String orderId, String runId, Termination termination, Instant now, Runnable ifNotFailed) {
    Supplier<String> description = () -> "the failure of order " + Strings.quote(orderId);
    batch.submit(
        description,
        () -> {
          if (!orderProcessor.failRun(orderId, runId, termination, now)) {
            ifNotFailed.run();
          }
        },
        _ ->
            batch.submit(
                description,
                () -> {
                  if (!terminator.terminateRun(orderId, runId, termination, now)) {
                    ifNotFailed.run();
                  }
                },
                _ -> ifNotFailed.run()));
  }

  /** The last resort, for an order whose run id cannot be read. Preconditions cannot be checked. */
  private boolean deleteUnreadableOrder(OrderEvent.ForOrder command) {
    boolean conditional =
        command instanceof OrderEvent.Delete delete && delete.expectedSeq() != null;
    return !conditional && terminator.deleteRecord(command.orderId());
  }

  private static RejectionReason toDeletionRejection(RejectionReason rejectionReason) {
    return RejectionCode.INTERNAL_ERROR.withMessage(
        "The order's state is unreadable, so it was removed without a transition. "
            + rejectionReason.message());
  }
}
