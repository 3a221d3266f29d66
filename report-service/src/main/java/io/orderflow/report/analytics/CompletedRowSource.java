package io.orderflow.report.analytics;

import static io.orderflow.report.jooq.Tables.ENDED_RUNS;
import static io.orderflow.report.jooq.Tables.ENDED_STEPS;

import io.orderflow.report.storage.Histogram;
import java.time.Instant;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * The table, columns and condition for the rows completed in a time range: steps if the query has a
 * step, and runs otherwise.
 */
record CompletedRowSource(
    Table<?> table,
    Field<String> runId,
    Field<String> step,
    Field<Instant> endTime,
    Field<Long> durationMs,
    Condition condition) {

  static CompletedRowSource of(DurationQuery query, TimeRange range) {
    if (query.step() == null) {
      var runs = ENDED_RUNS;
      Condition isCompletedInWorkflow =
          runs.WORKFLOW.eq(query.workflow()).and(runs.STATE.eq("completed"));
      return new CompletedRowSource(
          runs,
          runs.RUN_ID,
          DSL.inline(Histogram.RUN_LEVEL_STEP).cast(String.class),
          runs.END_TIME,
          runs.DURATION_MS,
          isCompletedInWorkflow.and(range.toCondition(runs.END_TIME)));
    }
    var steps = ENDED_STEPS;
    Condition isCompletedInWorkflow =
        steps.WORKFLOW.eq(query.workflow()).and(steps.STATE.eq("completed"));
    return new CompletedRowSource(
        steps,
        steps.RUN_ID,
        steps.STEP,
        steps.END_TIME,
        steps.DURATION_MS,
        isCompletedInWorkflow
            .and(query.createStepCondition(steps.STEP))
            .and(range.toCondition(steps.END_TIME)));
  }

  static Histogram toHistogram(Long[] durationsMs) {
    return Histogram.of(Stream.of(durationsMs).mapToLong(Long::longValue).toArray());
  }
}
