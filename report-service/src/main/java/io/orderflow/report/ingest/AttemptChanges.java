package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The attempts of one step execution that a batch starts, activates or ends. They are resolved only
 * when the batch is written, because the first one may have begun in the step's stored row.
 */
final class AttemptChanges {
  /** One attempt. {@code requestedAt} is null if its {@code step.started} was lost. */
  record Attempt(
      @Nullable Instant requestedAt,
      @Nullable Instant startedAt,
      @Nullable String worker,
      @Nullable String log) {
    static final Attempt EMPTY = new Attempt(null, null, null, null);

    /** Returns this attempt with the values that {@code report} has. */
    Attempt withReport(AttemptReport report) {
      return new Attempt(
          requestedAt,
          report.startedAt() == null
              ? startedAt
              : SqlValueSanitizer.clampInstant(report.startedAt()),
          report.worker() == null ? worker : SqlValueSanitizer.sanitizeText(report.worker()),
          report.log() == null ? log : SqlValueSanitizer.sanitizeText(report.log()));
    }

    void writeTo(BinaryCopyWriter writer) {
      writer.writeTimestamp(requestedAt).writeTimestamp(startedAt).writeText(worker).writeText(log);
    }
  }

  private record Change(
      TransitionType type, Instant time, @Nullable Failure error, @Nullable AttemptReport report) {}

  private final List<Change> changes = new ArrayList<>(2);

  void addTransition(Transition.OfStep transition, Instant time) {
    changes.add(new Change(transition.type(), time, transition.error(), transition.report()));
  }

  /**
   * Returns the report of a {@code step.activated} transition. Its start time defaults to the time
   * of the transition, because a heartbeat need not have one.
   */
  static AttemptReport getActivationReport(Transition.OfStep activation) {
    AttemptReport report = activation.report();
    return report != null && report.startedAt() != null
        ? report
        : new AttemptReport(activation.at(), report == null ? null : report.worker(), null);
  }

  void addActivation(Transition.OfStep activation) {
    changes.add(
        new Change(activation.type(), activation.at(), null, getActivationReport(activation)));
  }

  /**
   * Writes a row for each attempt that ended without ending the step.
   *
   * @param storedAttempt the attempt that was open before this batch
   * @param storedCount the number of attempts that started before this batch
   * @return the attempt that is still open or that ended with the step; empty if there is none
   */
  Attempt writeRetriedAttempts(
      BinaryCopyWriter writer, StepKey key, @Nullable Attempt storedAttempt, int storedCount) {
    Attempt attempt = storedAttempt;
    int attemptNumber = storedCount;
    for (Change change : changes) {
      if (change.report != null) {
        attempt = requireNonNullElse(attempt, Attempt.EMPTY).withReport(change.report);
      }
      boolean isStart = change.type == TransitionType.STEP_STARTED;
      if (attempt != null && (isStart || change.type == TransitionType.STEP_WAITING)) {
        writer
            .startRow()
            .writeInt8(key.stepNumber())
            .writeTimestamp(change.time)
            .writeInt4(Math.max(1, attemptNumber))
            .writeText(key.runId());
        InsertBatch.writeError(writer, change.error);
        attempt.writeTo(writer);
        attempt = null;
      }
      if (isStart) {
        attemptNumber++;
        attempt = new Attempt(change.time, null, null, null);
      }
    }
    return requireNonNullElse(attempt, Attempt.EMPTY);
  }
}
