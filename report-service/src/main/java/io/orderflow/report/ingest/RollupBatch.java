package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.ACTIVITY;
import static io.orderflow.report.jooq.Tables.NEW_DURATIONS;
import static io.orderflow.report.jooq.Tables.OPEN_STEP_COUNTS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.Histogram;
import io.orderflow.report.storage.RollupGranularity;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The changes that one transaction makes to the count and duration rollups. */
final class RollupBatch {
  private record MinuteKey(String workflow, String step, Instant start) {}

  private final CounterUpsertBatch planCounts = new CounterUpsertBatch(PLAN_COUNTS, Set.of());
  private final CounterUpsertBatch openStepCounts =
      new CounterUpsertBatch(OPEN_STEP_COUNTS, Set.of());
  private final CounterUpsertBatch activityCounts =
      new CounterUpsertBatch(ACTIVITY, Set.of(ACTIVITY.MAX_MS));
  private final Map<MinuteKey, LongStream.Builder> durationsByMinute = new HashMap<>();

  /** Adds {@code delta}, which is 1 or -1, to the daily plan's count for a run's state. */
  void updateRunCount(LocalDate day, String workflow, String state, boolean started, int delta) {
    CounterUpsertBatch.Row row = planCounts.getOrCreateRow(day, workflow).addToColumn(state, delta);
    if (state.equals(RunChange.SUSPENDED)) {
      row.addToColumn(started ? RunChange.RUNNING : RunChange.SCHEDULED, delta);
    } else if (state.equals(RunChange.TERMINATING)) {
      row.addToColumn(RunChange.RUNNING, delta);
    }
  }

  void updateOpenStepCount(
      String workflow,
      String step,
      String kind,
      @Nullable String job,
      @Nullable String reason,
      int delta) {
    openStepCounts
        .getOrCreateRow(
            workflow, step, kind, requireNonNullElse(job, ""), requireNonNullElse(reason, ""))
        .addToColumn("steps", delta);
  }

  void recordRunStart(String workflow, Instant time) {
    for (CounterUpsertBatch.Row row : getActivityRows(workflow, time)) {
      row.addToColumn("started", 1);
    }
  }

  void recordRunEnd(String workflow, String state, Instant time, long durationMs) {
    boolean completed = state.equals("completed");
    for (CounterUpsertBatch.Row row : getActivityRows(workflow, time)) {
      row.addToColumn(state, 1);
      if (completed) {
        row.addToColumn("completed_ms", durationMs).updateMax("max_ms", durationMs);
      }
    }
    if (completed) {
      recordDuration(workflow, Histogram.RUN_LEVEL_STEP, time, durationMs);
    }
  }

  void recordDuration(String workflow, String step, Instant time, long durationMs) {
    durationsByMinute
        .computeIfAbsent(
            new MinuteKey(workflow, step, RollupGranularity.MINUTE.floor(time)),
            _ -> LongStream.builder())
        .add(durationMs);
  }

  void writeToDatabase(Connection connection) throws SQLException {
    var writer = new BinaryCopyWriter(NEW_DURATIONS);
    durationsByMinute.forEach((minute, values) ->
        Histogram.of(values.build().toArray())
            .writeTo(
                writer
                    .startRow()
                    .writeText(minute.workflow)
                    .writeText(minute.step)
                    .writeTimestamp(minute.start)));
    writer.copyToTable(connection);
    planCounts.writeToDatabase(connection);
    openStepCounts.writeToDatabase(connection);
    activityCounts.writeToDatabase(connection);
  }

  private List<CounterUpsertBatch.Row> getActivityRows(String workflow, Instant time) {
    return List.of(
        activityCounts.getOrCreateRow(
            RollupGranularity.MINUTE.getColumnValue(),
            RollupGranularity.MINUTE.floor(time),
            workflow),
        activityCounts.getOrCreateRow(
            RollupGranularity.HOUR.getColumnValue(), RollupGranularity.HOUR.floor(time), workflow));
  }
}
