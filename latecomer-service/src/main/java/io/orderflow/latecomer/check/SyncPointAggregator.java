package io.orderflow.latecomer.check;

import io.orderflow.common.alert.CheckResult.SyncPoint;
import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.latecomer.detector.SyncSession;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Aggregates the waiters of a sync point over all partitions. */
final class SyncPointAggregator {
  private SyncPointAggregator() {}

  static SyncPoint aggregateWaiters(SyncSession syncSession, Stream<Waiting> partitionWaiters) {
    var byWorkflow = new TreeMap<String, Waiting>();
    partitionWaiters.forEach(waiters ->
        byWorkflow.merge(waiters.workflow(), waiters, SyncPointAggregator::mergeWaiters));
    var missingCounts = new TreeMap<String, Integer>();
    syncSession
        .needs()
        .forEach((workflow, requiredCount) -> {
          Waiting waiting = byWorkflow.get(workflow);
          int readyCount = waiting == null ? 0 : waiting.count() - waiting.suspended();
          if (readyCount < requiredCount) {
            missingCounts.put(workflow, requiredCount - readyCount);
          }
        });
    return new SyncPoint(
        syncSession.name(), syncSession.session(), List.copyOf(byWorkflow.values()), missingCounts);
  }

  private static Waiting mergeWaiters(Waiting left, Waiting right) {
    return new Waiting(
        left.workflow(),
        left.count() + right.count(),
        left.suspended() + right.suspended(),
        Stream.concat(left.orderIds().stream(), right.orderIds().stream())
            .sorted()
            .limit(SyncPoint.MAX_ORDERS)
            .toList());
  }
}
