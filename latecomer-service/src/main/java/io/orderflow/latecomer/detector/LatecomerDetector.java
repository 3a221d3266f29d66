package io.orderflow.latecomer.detector;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.latecomer.rule.CheckConfig;
import io.orderflow.latecomer.rule.EngineClock;
import io.orderflow.latecomer.rule.LatenessThreshold;
import io.orderflow.latecomer.rule.RunDuration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Detects the late runs of one partition. The runtime passes it transitions and watermark records
 * in the order in which the engine wrote them, and calls {@link #flush} before every commit.
 */
public final class LatecomerDetector {
  /**
   * The configuration of a detector.
   *
   * @param historySize the number of durations retained for each workflow, which limits a check's
   *     predecessors
   * @param endOfPlanDay returns the instant at which the next plan day begins
   */
  public record Config(int historySize, Function<LocalDate, Instant> endOfPlanDay) {}

  private final DetectorContext detectorContext;
  private final Config config;
  private final TypedStateStore store;
  private final TransitionBuffer transitionBuffer = new TransitionBuffer();
  private final StartTimeIndexRegistry indexRegistry;
  private final SyncWaiterIndex syncWaiterIndex;
  private final OpenRunStore runStore;
  private final RunDurationHistory durationHistory;
  private final DeleteThrottle deleteThrottle;
  private EngineClock clock;
  private EngineClock storedClock;
  private boolean expectsStaleRuns;

  public LatecomerDetector(DetectorContext detectorContext, Config config) {
    this.detectorContext = detectorContext;
    this.config = config;
    this.store = new TypedStateStore(detectorContext);
    this.indexRegistry = new StartTimeIndexRegistry(store);
    this.syncWaiterIndex = new SyncWaiterIndex(store);
    this.runStore = new OpenRunStore(detectorContext, store, indexRegistry, syncWaiterIndex);
    this.durationHistory = new RunDurationHistory(detectorContext, store, config.historySize());
    this.deleteThrottle = new DeleteThrottle(detectorContext);
    this.clock =
        requireNonNullElse(
            store.get(KeyPrefix.CLOCK.toKey(), EngineClock.class), EngineClock.UNSET);
    this.storedClock = clock;
  }

  /**
   * Processes a transition. {@code orderId}, {@code type} and {@code timestampMs} come from the
   * record's key, header and timestamp.
   */
  public void processTransition(
      String orderId, TransitionType type, long timestampMs, byte[] json) {
    switch (type) {
      case ORDER_SCHEDULED, JOB_STOPPED, JOB_UNSTOPPED, QUEUE_REDELIVERED, GAPS_ACCEPTED -> {}
      case ORDER_STARTED -> {
        TransitionBuffer.Batch previous = transitionBuffer.removeBatch(orderId);
        if (previous != null) {
          applyBatch(orderId, previous);
        }
        transitionBuffer.startBatch(orderId, clock.computeUptimeAt(timestampMs));
        transitionBuffer.addTransition(orderId, json);
      }
      case ORDER_SUSPENDED,
          ORDER_RESUMED,
          ORDER_SIGNALLED,
          ORDER_TERMINATING,
          ORDER_COMPLETED,
          ORDER_FAILED,
          ORDER_CANCELLED,
          ORDER_DELETED,
          STEP_WAITING,
          STEP_STARTED,
          STEP_ACTIVATED,
          STEP_COMPLETED,
          STEP_FAILED,
          STEP_CANCELLED,
          STEP_SKIPPED,
          TASK_CLAIMED,
          TASK_RELEASED ->
          transitionBuffer.addTransition(orderId, json);
    }
    if (expectsStaleRuns
        && (type == TransitionType.ORDER_SCHEDULED || type == TransitionType.ORDER_STARTED)) {
      detectorContext.runIsolated(orderId, () -> removeSupersededRun(orderId, json));
    }
    if (type.isOrderEnd()) {
      detectorContext.runIsolated(orderId, () -> processRunEnd(orderId, type, timestampMs, json));
    } else if (transitionBuffer.isFull()) {
      transitionBuffer.drainBatches(this::applyBatch);
    }
  }

  /** Parses, validates and applies a watermark record. */
  public void processWatermarkJson(byte[] json) {
    try {
      WatermarkRecord watermarkRecord = Json.deserialize(json, WatermarkRecord.class);
      RecordValidator.validateWatermark(watermarkRecord);
      processWatermark(watermarkRecord);
    } catch (JacksonException e) {
      detectorContext.reportInvalidRecord("Not a progress record: " + Json.describeParseError(e));
    } catch (IllegalArgumentException e) {
      detectorContext.reportInvalidRecord("Not a progress record: " + e.getMessage());
    }
  }

  /**
   * Tests whether {@code value} has the format that {@link DetectorContext#publishDurations} is
   * given.
   */
  public static boolean isValidDurationsRecord(byte[] value) {
    return RunDurationHistory.isValid(value);
  }

  /**
   * Makes each new run look up and remove a stored run of its order id. Call it once transitions
   * have been lost; until then the lookup would never find one.
   */
  public void expectStaleRuns() {
    expectsStaleRuns = true;
  }

  public void processWatermark(WatermarkRecord watermarkRecord) {
    clock = clock.advanceTo(watermarkRecord);
  }

  /** Publishes new run durations to all partitions. Call it about once a second. */
  public void publishDurations() {
    durationHistory.publishDurations();
  }

  /** Writes all in-memory state to the store. It sends nothing. */
  public void flush() {
    transitionBuffer.drainBatches(this::applyBatch);
    indexRegistry.flush();
    durationHistory.flush();
    if (!clock.equals(storedClock)) {
      store.put(KeyPrefix.CLOCK.toKey(), clock);
      storedClock = clock;
    }
  }

  /** Runs a check, and sends alerts and deletes as {@code request} specifies. */
  public PartitionCheckResult runCheck(PartitionCheckRequest request, Instant now) {
    transitionBuffer.drainBatches(this::applyBatch);
    deleteThrottle.removeExpiredEntries(now);
    CheckConfig check = request.check();
    var execution = new CheckExecution(request, now, detectorContext, runStore, deleteThrottle);
    for (StartTimeIndex startTimeIndex : indexRegistry.getIndexes()) {
      String workflow = startTimeIndex.getId().workflow();
      if (check.coversWorkflow(workflow)) {
        detectorContext.runIsolated(
            workflow,
            () -> {
              long planDayEndMs =
                  config.endOfPlanDay().apply(startTimeIndex.getId().planDay()).toEpochMilli();
              var average = durationHistory.computeAverage(workflow, check.predecessors());
              execution.checkIndex(
                  startTimeIndex, new LatenessThreshold(check, clock, average, planDayEndMs));
            });
      }
    }
    return execution.createResult(clock);
  }

  /** Returns this partition's orders that wait at {@code syncSession}, as of the last check. */
  public List<Waiting> getSyncWaiters(SyncSession syncSession) {
    return syncWaiterIndex.getWaiters(syncSession);
  }

  public EngineClock getClock() {
    return clock;
  }

  /** Returns the number of open runs as of the last commit or check. */
  public long getOpenRunCount() {
    return indexRegistry.getIndexes().stream().mapToLong(StartTimeIndex::size).sum();
  }

  private void removeSupersededRun(String orderId, byte[] json) {
    Transition.OfRun transition = decodeTransition(orderId, json);
    if (transition != null) {
      runStore.removeRunIfSuperseded(orderId, transition);
    }
  }

  private void processRunEnd(String orderId, TransitionType type, long timestampMs, byte[] json) {
    TransitionBuffer.Batch batch = requireNonNull(transitionBuffer.removeBatch(orderId));
    if (type == TransitionType.ORDER_DELETED) {
      // Apply the batch even if the run was never stored: the check that sent the delete may have
      // run before a crash and a replay.
      applyBatch(orderId, batch);
    } else if (decodeTransition(orderId, json) instanceof Transition.OfOrder endTransition
        && endTransition.type() == type) {
      if (type == TransitionType.ORDER_COMPLETED
          && endTransition.durationMs() != null
          && endTransition.durationMs() >= 0) {
        // An end time after the record's timestamp would keep this run among the latest.
        long endedMs = Math.min(endTransition.at().toEpochMilli(), timestampMs);
        durationHistory.addDuration(
            endTransition.run().workflow(), new RunDuration(endedMs, endTransition.durationMs()));
      }
      if (!batch.containsStart() && !runStore.tryApplyEnd(orderId, endTransition)) {
        applyBatch(orderId, batch);
      }
    } else {
      // The record is not the end that its header claims, so the run is still open.
      batch.transitions.removeLast();
      applyBatch(orderId, batch);
    }
  }

  private void applyBatch(String orderId, TransitionBuffer.Batch batch) {
    detectorContext.runIsolated(
        orderId,
        () -> {
          var transitions = new ArrayList<Transition.OfRun>();
          for (byte[] json : batch.transitions) {
            Transition.OfRun transition = decodeTransition(orderId, json);
            if (transition != null) {
              transitions.add(transition);
            }
          }
          if (!transitions.isEmpty()) {
            runStore.applyTransitions(orderId, transitions, Math.max(0, batch.startUptimeMs));
          }
        });
  }

  private Transition.@Nullable OfRun decodeTransition(String orderId, byte[] json) {
    try {
      if (TransitionCodec.decodeWithoutVariables(json) instanceof Transition.OfRun transition) {
        RecordValidator.validateTransition(orderId, transition);
        return transition;
      }
    } catch (IllegalArgumentException e) {
      detectorContext.reportInvalidRecord(
          "Record key " + Strings.quote(orderId) + ": " + e.getMessage());
    }
    return null;
  }
}
