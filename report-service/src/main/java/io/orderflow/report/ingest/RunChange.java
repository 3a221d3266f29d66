package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a batch makes to one run. Merged with the run's stored row, if any, they give
 * its new row.
 */
final class RunChange {
  /**
   * The stored row of a run that an earlier batch left open.
   *
   * @param inputs not loaded if the run ends in this batch
   */
  record StoredRow(
      @Nullable Instant scheduledFor,
      @Nullable Instant startTime,
      LocalDate planDay,
      String state,
      @Nullable String parentOrderId,
      @Nullable String terminationReason,
      @Nullable String inputs) {}

  static final String SCHEDULED = "scheduled";
  static final String RUNNING = "running";
  static final String SUSPENDED = "suspended";
  static final String TERMINATING = "terminating";

  final String runId;
  final String orderId;
  final String workflow;
  final Map<Long, StepChange> stepChanges = new LinkedHashMap<>(8);

  /** The activations of steps that had no earlier transition in this batch. */
  final List<Transition.OfStep> storedStepActivations = new ArrayList<>();

  final Instant firstTime;

  private final String version;
  private final boolean newRun;
  private long lastSeq = Long.MIN_VALUE;

  /** The type of the latest transition that changed the run's row. {@code error} belongs to it. */
  private @Nullable TransitionType lastType;

  private Instant lastTime = Instant.EPOCH;
  private @Nullable Failure error;
  private @Nullable String reason;

  private @Nullable Boolean suspended;
  private boolean terminating;
  private @Nullable Instant scheduledFor;
  private @Nullable Instant startTime;
  private @Nullable LocalDate planDay;
  private @Nullable String parentOrderId;
  private @Nullable String inputs;
  private @Nullable String outputs;
  private long durationMs;

  RunChange(Transition.OfRun firstTransition) {
    runId = SqlValueSanitizer.sanitizeKey(firstTransition.run().runId());
    orderId = SqlValueSanitizer.sanitizeKey(firstTransition.run().orderId());
    workflow = SqlValueSanitizer.sanitizeKey(firstTransition.run().workflow());
    version = SqlValueSanitizer.sanitizeKey(firstTransition.run().version());
    newRun = firstTransition.seq() == 1;
    firstTime = SqlValueSanitizer.clampInstant(firstTransition.at());
  }

  /**
   * Returns whether the batch has the run's first transition, so that nothing of the run is stored
   * yet.
   */
  boolean isNewRun() {
    return newRun;
  }

  boolean changesRunRow() {
    return lastType != null;
  }

  boolean endsRun() {
    return lastType != null && lastType.isOrderEnd();
  }

  /** Applies {@code transition}. Returns false if it is a duplicate within this batch. */
  boolean applyTransition(Transition.OfRun transition) {
    if (transition.seq() <= lastSeq) {
      return false;
    }
    lastSeq = transition.seq();
    switch (transition) {
      case Transition.OfOrder order -> applyOrderTransition(order);
      case Transition.OfStep step -> applyStepTransition(step);
    }
    return true;
  }

  /**
   * Cancels the steps that this ended run has left open, because their ends were lost or never
   * emitted. Returns the transitions that it has applied for that.
   *
   * @param unchangedSteps the run's stored open steps that have no transition in this batch
   */
  List<Transition.OfStep> cancelOpenSteps(List<Transition.Execution> unchangedSteps) {
    var openSteps = new ArrayList<>(unchangedSteps);
    for (StepChange step : stepChanges.values()) {
      if (step.isOpen()) {
        openSteps.add(step.toExecution());
      }
    }
    var cancellations = new ArrayList<Transition.OfStep>();
    for (Transition.Execution step : openSteps) {
      var run = new Transition.Run(orderId, runId, workflow, version);
      cancellations.add(
          new Transition.OfStep(
              TransitionType.STEP_CANCELLED,
              run,
              lastSeq,
              lastTime,
              null,
              step,
              null,
              null,
              null,
              null,
              null,
              null));
    }
    cancellations.forEach(this::applyStepTransition);
    return cancellations;
  }

  private void applyStepTransition(Transition.OfStep transition) {
    long stepNumber = transition.execution().stepNumber();
    switch (TransitionEffect.of(transition.type())) {
      case CHANGE_STEP ->
          stepChanges
              .computeIfAbsent(stepNumber, _ -> new StepChange(this, transition))
              .applyTransition(transition);
      case ACTIVATE_STEP -> {
        StepChange step = stepChanges.get(stepNumber);
        if (step == null) {
          storedStepActivations.add(transition);
        } else {
          step.applyActivation(transition);
        }
      }
      case SCHEDULE_RUN,
          START_RUN,
          SUSPEND_RUN,
          RESUME_RUN,
          TERMINATE_RUN,
          END_RUN,
          CHANGE_CLAIMANT,
          NONE -> {}
    }
  }

  private void applyOrderTransition(Transition.OfOrder order) {
    Instant time = SqlValueSanitizer.clampInstant(order.at());
    switch (TransitionEffect.of(order.type())) {
      case SCHEDULE_RUN -> applyStartFields(order);
      case START_RUN -> {
        applyStartFields(order);
        startTime = time;
      }
      case SUSPEND_RUN -> suspended = true;
      case RESUME_RUN -> suspended = false;
      case TERMINATE_RUN -> terminating = true;
      case END_RUN -> {
        durationMs = SqlValueSanitizer.clampDurationMs(requireNonNullElse(order.durationMs(), 0L));
        outputs = SqlValueSanitizer.toSanitizedJson(order.variables());
      }
      case CHANGE_STEP, ACTIVATE_STEP, CHANGE_CLAIMANT, NONE -> {
        return;
      }
    }
    lastType = order.type();
    lastTime = time;
    error = order.error();
    reason = firstNonNull(SqlValueSanitizer.sanitizeText(order.reason()), reason);
  }

  private void applyStartFields(Transition.OfOrder order) {
    if (order.planDay() != null) {
      planDay = SqlValueSanitizer.clampDate(order.planDay());
    }
    if (order.scheduledFor() != null) {
      scheduledFor = SqlValueSanitizer.clampInstant(order.scheduledFor());
    }
    parentOrderId =
        firstNonNull(SqlValueSanitizer.sanitizeNullableKey(order.parentOrderId()), parentOrderId);
    if (order.seq() == 1 && order.variables() != null && !order.variables().isEmpty()) {
      inputs = SqlValueSanitizer.toSanitizedJson(order.variables());
    }
  }

  /** Writes the run's new row, which replaces {@code storedRow}, and updates the rollups. */
  void writeTo(InsertBatch inserts, @Nullable StoredRow storedRow) {
    TransitionType type = requireNonNull(lastType);
    if (startTime != null) {
      inserts.rollups.recordRunStart(workflow, startTime);
    }
    if (storedRow != null) {
      mergeStoredRow(storedRow);
      inserts.rollups.updateRunCount(
          storedRow.planDay, workflow, storedRow.state, storedRow.startTime != null, -1);
    } else if (!newRun && startTime == null) {
      // Kafka deleted the run's first transitions, so derive the start time from the duration.
      startTime = SqlValueSanitizer.clampInstant(lastTime.minusMillis(durationMs));
    }
    LocalDate day =
        planDay != null ? planDay : inserts.getPlanDay(requireNonNullElse(startTime, lastTime));
    String state = type.isOrderEnd() ? type.getOutcome() : getOpenState();
    inserts.rollups.updateRunCount(day, workflow, state, startTime != null, 1);

    BinaryCopyWriter writer = type.isOrderEnd() ? inserts.endedRuns : inserts.openRuns;
    writer
        .startRow()
        .writeTimestamp(scheduledFor)
        .writeTimestamp(startTime)
        .writeTimestamp(lastTime);
    if (type.isOrderEnd()) {
      writer.writeInt8(durationMs);
    }
    writer
        .writeDate(day)
        .writeText(runId)
        .writeText(orderId)
        .writeText(workflow)
        .writeText(version)
        .writeText(state);
    InsertBatch.writeError(writer.writeText(parentOrderId), error);
    if (type.isOrderEnd()) {
      writer.writeText(reason).writeText(outputs);
      inserts.rollups.recordRunEnd(workflow, state, lastTime, durationMs);
    } else {
      writer.writeText(inputs).writeText(reason);
    }
  }

  private void mergeStoredRow(StoredRow storedRow) {
    suspended = firstNonNull(suspended, storedRow.state.equals(SUSPENDED));
    terminating |= storedRow.state.equals(TERMINATING);
    reason = firstNonNull(reason, storedRow.terminationReason);
    scheduledFor = firstNonNull(scheduledFor, storedRow.scheduledFor);
    startTime = firstNonNull(startTime, storedRow.startTime);
    planDay = firstNonNull(planDay, storedRow.planDay);
    parentOrderId = firstNonNull(parentOrderId, storedRow.parentOrderId);
    inputs = firstNonNull(inputs, storedRow.inputs);
  }

  private String getOpenState() {
    if (terminating) {
      return TERMINATING;
    }
    return Boolean.TRUE.equals(suspended) ? SUSPENDED : startTime == null ? SCHEDULED : RUNNING;
  }

  private static <T> @Nullable T firstNonNull(@Nullable T newer, @Nullable T older) {
    return newer != null ? newer : older;
  }
}
