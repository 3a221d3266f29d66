package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.OFFSETS;
import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stored open runs whose end was lost in a gap. An order id has one live run at most, and
 * its transitions are in one partition, so the start of a later run proves that the earlier one has
 * ended.
 */
final class StaleRunFinder {
  private static final String REASON =
      "Kafka lost the end of this run, so its outcome is unknown. A later run has its order id.";

  private StaleRunFinder() {}

  /** Returns a change that ends each stale run as deleted, at the start of its successor. */
  static List<RunChange> createEndChanges(DSLContext sql, Collection<RunChange> changes) {
    Condition wasOpenAtGap =
        OPEN_RUNS.RUN_ID.le(DSL.select(DSL.max(OFFSETS.GAP_RUN_ID)).from(OFFSETS));
    // Spares the lookup of each new order id unless a run from before a gap is still open.
    if (changes.stream().noneMatch(RunChange::isNewRun)
        || !sql.fetchExists(OPEN_RUNS, wasOpenAtGap)) {
      return List.of();
    }
    var changedRunIds = new HashSet<String>();
    var newRunsByOrderId = new HashMap<String, RunChange>();
    for (RunChange change : changes) {
      changedRunIds.add(change.runId);
      if (change.isNewRun()) {
        newRunsByOrderId.putIfAbsent(change.orderId, change);
      }
    }
    var endChanges = new ArrayList<RunChange>();
    for (var row :
        sql.select(
                OPEN_RUNS.ORDER_ID,
                OPEN_RUNS.RUN_ID,
                OPEN_RUNS.WORKFLOW,
                OPEN_RUNS.VERSION,
                OPEN_RUNS.START_TIME)
            .from(OPEN_RUNS)
            .where(OPEN_RUNS.ORDER_ID.eq(DSL.any(newRunsByOrderId.keySet().toArray(String[]::new))))
            .fetch()) {
      var run = new Transition.Run(row.value1(), row.value2(), row.value3(), row.value4());
      RunChange successor = requireNonNull(newRunsByOrderId.get(run.orderId()));
      // Run ids sort by time. A duplicate of an earlier run's start must not end the live run.
      if (!changedRunIds.contains(run.runId()) && run.runId().compareTo(successor.runId) < 0) {
        endChanges.add(createEndChange(run, row.value5(), successor.firstTime));
      }
    }
    return List.copyOf(endChanges);
  }

  private static RunChange createEndChange(
      Transition.Run run, @Nullable Instant startTime, Instant endTime) {
    long durationMs = startTime == null ? 0 : Duration.between(startTime, endTime).toMillis();
    var end =
        new Transition.OfOrder(
            TransitionType.ORDER_DELETED,
            run,
            Long.MAX_VALUE,
            endTime,
            null,
            null,
            null,
            null,
            durationMs,
            null,
            REASON,
            null,
            null);
    var change = new RunChange(end);
    change.applyTransition(end);
    return change;
  }
}
