package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.Histogram;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a batch makes to one step execution. Merged with its stored row, if any, they
 * give its new row.
 */
final class StepChange {
  /**
   * The stored row of a step that an earlier batch left open.
   *
   * @param reason the wait reason; null unless the step was waiting
   */
  record StoredRow(
      Instant startTime,
      Instant stateSince,
      long waitMs,
      int attempts,
      @Nullable String job,
      @Nullable String groupKey,
      @Nullable String reason,
      @Nullable Instant startedAt,
      @Nullable String worker) {
    /** Returns null if the step was waiting. */
    AttemptChanges.@Nullable Attempt getOpenAttempt() {
      return reason == null
          ? new AttemptChanges.Attempt(stateSince, startedAt, worker, null)
          : null;
    }
  }

  private static final Transition.Wait UNKNOWN_WAIT = Transition.Wait.of("unknown", "");

  final RunChange run;
  final long stepNumber;

  final String step;

  /**
   * Whether the step's first transition in this batch starts attempt 1, so that only a wait can
   * have preceded it.
   */
  final boolean beginsWithFirstAttempt;

  private final String kind;
  private final Instant firstTime;
  private final AttemptChanges attemptChanges = new AttemptChanges();
  private @Nullable String job;
  private @Nullable Integer itemIndex;
  private @Nullable String groupKey;
  private long waitMs;
  private int attempts;

  /** The type of the latest transition. The fields below belong to it. */
  private TransitionType lastType;

  private Instant lastTime;
  private Transition.@Nullable Wait waiting;
  private @Nullable Failure error;
  private @Nullable Long durationMs;
  private @Nullable String user;
  private @Nullable String variablesJson;

  StepChange(RunChange run, Transition.OfStep firstTransition) {
    this.run = run;
    stepNumber = firstTransition.execution().stepNumber();
    step = SqlValueSanitizer.sanitizeKey(firstTransition.execution().step());
    kind = SqlValueSanitizer.sanitizeKey(firstTransition.execution().kind());
    firstTime = SqlValueSanitizer.clampInstant(firstTransition.at());
    beginsWithFirstAttempt =
        firstTransition.type() == TransitionType.STEP_STARTED
            && Objects.equals(firstTransition.execution().attempt(), 1);
    lastType = firstTransition.type();
    lastTime = firstTime;
  }

  boolean isOpen() {
    return !lastType.isStepEnd();
  }

  Transition.Execution toExecution() {
    return new Transition.Execution(step, kind, stepNumber, job, null, itemIndex, groupKey);
  }

  /** Records the worker of the open attempt. The step's state and times do not change. */
  void applyActivation(Transition.OfStep activation) {
    if (lastType == TransitionType.STEP_STARTED) {
      attemptChanges.addActivation(activation);
    }
  }

  void applyTransition(Transition.OfStep transition) {
    Instant time = SqlValueSanitizer.clampInstant(transition.at());
    if (waiting != null) {
      waitMs += getMillisBetween(lastTime, time);
    }
    attemptChanges.addTransition(transition, time);
    lastType = transition.type();
    lastTime = time;
    if (lastType == TransitionType.STEP_STARTED) {
      attempts++;
    }
    Transition.Execution execution = transition.execution();
    job = job != null ? job : SqlValueSanitizer.sanitizeNullableKey(execution.job());
    itemIndex = itemIndex != null ? itemIndex : execution.index();
    groupKey =
        execution.groupKey() == null
            ? groupKey
            : SqlValueSanitizer.sanitizeKey(execution.groupKey());
    waiting =
        lastType == TransitionType.STEP_WAITING
            ? requireNonNullElse(transition.waiting(), UNKNOWN_WAIT)
            : null;
    error = transition.error();
    durationMs = transition.durationMs();
    user = transition.task() == null ? null : transition.task().user();
    variablesJson = SqlValueSanitizer.toSanitizedJson(transition.variables());
  }

  /** Writes the step's new row, which replaces {@code storedRow}, and updates the rollups. */
  void writeTo(InsertBatch inserts, @Nullable StoredRow storedRow) {
    Instant startTime = firstTime;
    int storedAttemptCount = 0;
    AttemptChanges.Attempt storedAttempt = null;
    if (storedRow != null) {
      startTime = storedRow.startTime;
      // A stored attempt before attempt 1 comes from a duplicate of the same transition.
      if (!beginsWithFirstAttempt) {
        storedAttemptCount = storedRow.attempts;
        storedAttempt = storedRow.getOpenAttempt();
      }
      waitMs += storedRow.waitMs;
      waitMs += storedRow.reason == null ? 0 : getMillisBetween(storedRow.stateSince, firstTime);
      groupKey = groupKey != null ? groupKey : storedRow.groupKey;
      inserts.rollups.updateOpenStepCount(
          run.workflow, step, kind, storedRow.job, storedRow.reason, -1);
    }
    attempts += storedAttemptCount;
    AttemptChanges.Attempt lastAttempt =
        attemptChanges.writeRetriedAttempts(
            inserts.retriedAttempts,
            new StepKey(run.runId, stepNumber),
            storedAttempt,
            storedAttemptCount);
    if (isOpen()) {
      writeOpenRow(inserts, startTime, lastAttempt);
    } else {
      writeEndedRow(inserts, startTime, lastAttempt);
    }
  }

  private void writeEndedRow(
      InsertBatch inserts, Instant startTime, AttemptChanges.Attempt attempt) {
    long elapsedMs =
        durationMs == null
            ? getMillisBetween(startTime, lastTime)
            : SqlValueSanitizer.clampDurationMs(durationMs);
    BinaryCopyWriter writer =
        inserts
            .endedSteps
            .startRow()
            .writeInt8(stepNumber)
            .writeTimestamp(startTime)
            .writeTimestamp(lastTime);
    writeCommonColumns(writer.writeInt8(waitMs).writeInt8(elapsedMs), lastType.getOutcome());
    writer.writeText(SqlValueSanitizer.sanitizeText(user)).writeText(variablesJson);
    attempt.writeTo(writer);
    if (lastType == TransitionType.STEP_COMPLETED && !step.equals(Histogram.RUN_LEVEL_STEP)) {
      inserts.rollups.recordDuration(run.workflow, step, lastTime, elapsedMs);
    }
  }

  private void writeOpenRow(
      InsertBatch inserts, Instant startTime, AttemptChanges.Attempt attempt) {
    BinaryCopyWriter writer =
        inserts
            .openSteps
            .startRow()
            .writeInt8(stepNumber)
            .writeTimestamp(startTime)
            .writeTimestamp(lastTime)
            .writeInt8(waitMs);
    writeCommonColumns(writer, waiting == null ? "running" : "waiting");
    String reason = waiting == null ? null : SqlValueSanitizer.sanitizeKey(waiting.reason());
    writer.writeText(reason);
    if (waiting == null) {
      writer.writeText(null).writeText(null).writeText(null);
    } else {
      writer
          .writeText(SqlValueSanitizer.sanitizeKey(waiting.on()))
          .writeText(SqlValueSanitizer.sanitizeNullableKey(waiting.session()));
      writer.writeText(SqlValueSanitizer.toSanitizedJson(waiting.needs()));
    }
    writer.writeTimestamp(attempt.startedAt()).writeText(attempt.worker());
    inserts.rollups.updateOpenStepCount(run.workflow, step, kind, job, reason, 1);
  }

  private void writeCommonColumns(BinaryCopyWriter writer, String state) {
    writer
        .writeInt4(attempts)
        .writeInt4(itemIndex)
        .writeText(run.runId)
        .writeText(run.workflow)
        .writeText(step)
        .writeText(kind);
    InsertBatch.writeError(writer.writeText(job).writeText(state).writeText(groupKey), error);
  }

  private static long getMillisBetween(Instant start, Instant end) {
    return SqlValueSanitizer.clampDurationMs(end.toEpochMilli() - start.toEpochMilli());
  }
}
