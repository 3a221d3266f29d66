package io.orderflow.latecomer.check;

import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.CheckResult.SyncPoint;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.latecomer.detector.PartitionCheckRequest;
import io.orderflow.latecomer.detector.PartitionCheckResult;
import io.orderflow.latecomer.detector.SyncSession;
import io.orderflow.latecomer.rule.CheckConfig;
import io.orderflow.latecomer.rule.EngineClock;
import io.orderflow.latecomer.streams.OffsetGapHealthIndicator;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;

/** Runs a check on all partitions and merges their results. */
@Component
final class CheckExecutor {
  /**
   * A check result and the state of the check's actions.
   *
   * @param hasPendingActions true if the check has more alerts or deletes to send
   */
  record ExecutionResult(CheckResult checkResult, boolean hasPendingActions) {}

  private final ClusterQueryClient queryClient;
  private final OffsetGapHealthIndicator offsetGapIndicator;

  CheckExecutor(ClusterQueryClient queryClient, OffsetGapHealthIndicator offsetGapIndicator) {
    this.queryClient = queryClient;
    this.offsetGapIndicator = offsetGapIndicator;
  }

  /** Runs {@code check} without sending alerts or deletes. */
  CheckResult runReadOnly(CheckConfig check, int limit) {
    var request = new PartitionCheckRequest(check, limit, false, false);
    return executeCheck(request, request).checkResult();
  }

  /**
   * Runs {@code check} without sending alerts. If it is a deleting check, all instances send
   * deletes.
   */
  CheckResult runOnce(CheckConfig check, int limit) {
    var request = new PartitionCheckRequest(check, limit, false, true);
    return executeCheck(request, request).checkResult();
  }

  /**
   * Runs {@code check} and sends alerts and deletes only for local partitions, because every
   * instance runs the same schedule.
   */
  ExecutionResult runScheduled(CheckConfig check, int limit) {
    return executeCheck(
        new PartitionCheckRequest(check, limit, true, true),
        new PartitionCheckRequest(check, limit, false, false));
  }

  private ExecutionResult executeCheck(
      PartitionCheckRequest localRequest, PartitionCheckRequest remoteRequest) {
    var responses = queryClient.runClusterCheck(localRequest, remoteRequest);
    Collection<PartitionCheckResult> partitionResults = responses.byPartition().values();
    var warnings = new LinkedHashSet<String>();
    addWarningIfPartial(responses, warnings);
    List<SyncPoint> syncPoints = querySyncPoints(partitionResults, warnings);
    boolean complete = warnings.isEmpty();

    Optional<EngineClock> oldestClock =
        partitionResults.stream()
            .map(PartitionCheckResult::clock)
            .min(Comparator.comparingLong(EngineClock::watermarkMs));
    oldestClock.flatMap(EngineClockHealthIndicator::findWarning).ifPresent(warnings::add);
    offsetGapIndicator.findWarning().ifPresent(warnings::add);

    CheckConfig check = localRequest.check();
    var checkResult =
        new CheckResult(
            check.name(),
            check.formatRule(),
            check.formatAction(),
            oldestClock
                .filter(EngineClock::isSet)
                .map(value -> Instant.ofEpochMilli(value.watermarkMs()))
                .orElse(null),
            complete,
            List.copyOf(warnings),
            partitionResults.stream().mapToLong(PartitionCheckResult::total).sum(),
            partitionResults.stream()
                .flatMap(value -> value.latecomers().stream())
                .sorted(Latecomer.BY_EXCESS)
                .limit(localRequest.limit())
                .toList(),
            syncPoints,
            partitionResults.stream().flatMap(value -> value.deleteRequested().stream()).toList());
    return new ExecutionResult(
        checkResult, partitionResults.stream().anyMatch(PartitionCheckResult::hasPendingActions));
  }

  /**
   * Queries the waiters at the latecomers' sync points. This takes a second request, because the
   * other waiters may be in any partition and need not be late.
   */
  private List<SyncPoint> querySyncPoints(
      Collection<PartitionCheckResult> partitionResults, Set<String> warnings) {
    List<SyncSession> sessions =
        partitionResults.stream()
            .flatMap(value -> value.syncSessions().stream())
            .distinct()
            .sorted(Comparator.comparing(SyncSession::name).thenComparing(SyncSession::session))
            .toList();
    if (sessions.isEmpty()) {
      return List.of();
    }
    var responses = queryClient.getClusterWaiters(sessions);
    addWarningIfPartial(responses, warnings);
    return IntStream.range(0, sessions.size())
        .mapToObj(i ->
            SyncPointAggregator.aggregateWaiters(
                sessions.get(i),
                responses.byPartition().values().stream().flatMap(value -> value.get(i).stream())))
        .toList();
  }

  private void addWarningIfPartial(
      ClusterQueryClient.Responses<?> responses, Set<String> warnings) {
    List<Integer> missingPartitions = queryClient.getMissingPartitions(responses.byPartition());
    if (!missingPartitions.isEmpty()) {
      String cause =
          responses.errors().isEmpty()
              ? "They are being moved or restored."
              : String.join(" ", responses.errors());
      warnings.add(
          "The orders of partitions "
              + missingPartitions
              + " are missing from this list. "
              + cause);
    }
  }
}
