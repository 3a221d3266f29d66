package io.orderflow.latecomer.detector;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import io.orderflow.latecomer.rule.EngineClock;
import io.orderflow.latecomer.rule.LatenessResult;
import io.orderflow.latecomer.rule.LatenessThreshold;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** One execution of one check on one partition. */
final class CheckExecution {
  /**
   * The limit on alerts, and on deletes, that keeps an execution far shorter than the transaction
   * timeout.
   */
  static final int MAX_ACTIONS = 5000;

  private record LateRun(String orderId, LatenessResult lateness) {}

  private final PartitionCheckRequest request;
  private final Instant now;
  private final DetectorContext detectorContext;
  private final OpenRunStore runStore;
  private final DeleteThrottle deleteThrottle;
  private final PriorityQueue<LateRun> topLateRuns =
      new PriorityQueue<>(Comparator.comparingLong(lateRun -> lateRun.lateness().excessMs()));
  private final List<String> deleteRequested = new ArrayList<>();
  private long lateCount;
  private int alertCount;

  CheckExecution(
      PartitionCheckRequest request,
      Instant now,
      DetectorContext detectorContext,
      OpenRunStore runStore,
      DeleteThrottle deleteThrottle) {
    this.request = request;
    this.now = now;
    this.detectorContext = detectorContext;
    this.runStore = runStore;
    this.deleteThrottle = deleteThrottle;
  }

  void checkIndex(StartTimeIndex startTimeIndex, LatenessThreshold threshold) {
    String checkName = request.check().name();
    long cutoffUptimeMs = threshold.computeCutoffUptimeMs();
    lateCount += startTimeIndex.countBefore(checkName, cutoffUptimeMs);
    startTimeIndex.scanBefore(
        cutoffUptimeMs,
        entry ->
            offerLateRun(new LateRun(entry.orderId(), threshold.measureLateness(entry.start()))));

    // Send nothing if the clock is stale, because a late run may have ended since.
    if (!threshold.clock().isCurrent(now)) {
      return;
    }
    if (request.sendAlerts()) {
      startTimeIndex.scanUnalerted(checkName, cutoffUptimeMs, entry -> sendAlert(entry, threshold));
    }
    if (request.sendDeletes() && threshold.canDeleteAnyRun()) {
      startTimeIndex.scanBefore(cutoffUptimeMs, entry -> requestDelete(entry, threshold));
    }
  }

  PartitionCheckResult createResult(EngineClock clock) {
    var latecomers = new ArrayList<Latecomer>();
    var syncSessions = new LinkedHashSet<SyncSession>();
    for (LateRun lateRun : topLateRuns) {
      detectorContext.runIsolated(
          lateRun.orderId(),
          () -> {
            OpenRun run = runStore.getRun(lateRun.orderId());
            List<OpenStep> steps = runStore.getFirstOpenSteps(run);
            Stream<WaitLocation> termination =
                Stream.ofNullable(
                    run.terminating
                        ? new WaitLocation(null, WaitLocation.TERMINATING, null)
                        : null);
            latecomers.add(
                run.toLatecomer(
                    lateRun.lateness(),
                    Stream.concat(termination, steps.stream().map(OpenStep::waitLocation))));
            steps.stream()
                .flatMap(step -> Stream.ofNullable(step.syncSession()))
                .forEach(syncSessions::add);
          });
    }
    boolean hasPendingActions = alertCount >= MAX_ACTIONS || deleteRequested.size() >= MAX_ACTIONS;
    return new PartitionCheckResult(
        clock, lateCount, latecomers, syncSessions, deleteRequested, hasPendingActions);
  }

  /**
   * Adds {@code lateRun} to the top runs by excess. Returns false if it is evicted immediately,
   * because the remaining runs in the index started later and cannot qualify.
   */
  private boolean offerLateRun(LateRun lateRun) {
    topLateRuns.add(lateRun);
    return topLateRuns.size() <= request.limit() || !lateRun.equals(topLateRuns.remove());
  }

  private boolean sendAlert(StartTimeIndex.Entry entry, LatenessThreshold threshold) {
    if (alertCount >= MAX_ACTIONS) {
      return false;
    }
    detectorContext.runIsolated(entry.orderId(), () -> sendAlertOnce(entry, threshold));
    return true;
  }

  private void sendAlertOnce(StartTimeIndex.Entry entry, LatenessThreshold threshold) {
    OpenRun run = runStore.getRun(entry.orderId());
    if (!run.terminating && !run.alertedChecks.contains(request.check().name())) {
      alertCount++;
      run.alertedChecks.add(request.check().name());
      runStore.saveRun(run);
      var waitLocations = runStore.getFirstOpenSteps(run).stream().map(OpenStep::waitLocation);
      detectorContext.publishAlert(
          new Alert.Late(
              Alert.DETECTED,
              now,
              run.toLatecomer(threshold.measureLateness(entry.start()), waitLocations)));
    }
  }

  private boolean requestDelete(StartTimeIndex.Entry entry, LatenessThreshold threshold) {
    if (deleteRequested.size() >= MAX_ACTIONS) {
      return false;
    }
    if (threshold.canDeleteRun(entry.start())) {
      detectorContext.runIsolated(
          entry.orderId(),
          () -> {
            OpenRun run = runStore.getRun(entry.orderId());
            if (!run.terminating) {
              deleteThrottle.sendDeleteIfNew(run, threshold.measureLateness(entry.start()), now);
              deleteRequested.add(run.runId);
            }
          });
    }
    return true;
  }
}
