package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static io.orderflow.report.jooq.Tables.OPEN_STEP_COUNTS;
import static org.jooq.impl.DSL.noCondition;

import io.orderflow.common.http.Page;
import io.orderflow.report.storage.StepIndexRanges;
import io.orderflow.report.storage.TopKMergeQuery;
import io.orderflow.report.storage.TransactionRunner;
import java.time.Instant;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Records;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries the open steps of all orders. */
@Component
public class StepQueries {
  /** Selects the open steps to list. */
  public record Filter(
      @Nullable String workflow, @Nullable String step, @Nullable Boolean waiting) {
    public Filter {
      workflow = ColumnMappers.emptyToNull(workflow);
      step = ColumnMappers.emptyToNull(step);
    }

    public boolean isWaitingOnly() {
      return Boolean.TRUE.equals(waiting);
    }
  }

  /**
   * An open step of one order.
   *
   * @param reason the wait reason; null if the step has started
   */
  public record OpenStep(
      String orderId,
      String runId,
      long stepNo,
      String workflow,
      String step,
      String kind,
      @Nullable String reason,
      @Nullable String on,
      Instant since) {}

  /**
   * The number of orders at one step with one wait reason.
   *
   * @param reason the wait reason; empty for orders that have started the step
   */
  public record OpenStepCount(
      String workflow, String step, String kind, String reason, long count) {
    public boolean isWaiting() {
      return !reason.isEmpty();
    }
  }

  private final DSLContext sql;
  private final TransactionRunner transactionRunner;

  StepQueries(DSLContext sql, TransactionRunner transactionRunner) {
    this.sql = sql;
    this.transactionRunner = transactionRunner;
  }

  /**
   * Returns the open step counts of {@code workflow}, or of all workflows if it is null, largest
   * first.
   */
  public List<OpenStepCount> getOpenStepCounts(@Nullable String workflow) {
    var counts = OPEN_STEP_COUNTS;
    Field<Long> stepCount = ColumnMappers.sumOrZero(counts.STEPS);
    return sql.select(counts.WORKFLOW, counts.STEP, counts.KIND, counts.REASON, stepCount)
        .from(counts)
        .where(ColumnMappers.equalsIfPresent(counts.WORKFLOW, workflow), counts.STEPS.gt(0L))
        .groupBy(counts.WORKFLOW, counts.STEP, counts.KIND, counts.REASON)
        .orderBy(DSL.sum(counts.STEPS).desc(), counts.WORKFLOW, counts.STEP)
        .fetch(Records.mapping(OpenStepCount::new));
  }

  /** Lists the open steps that match {@code filter}, oldest first. */
  public Page<OpenStep> listOpenSteps(Filter filter, @Nullable String after, int limit) {
    var counts = OPEN_STEP_COUNTS;
    var ranges =
        DSL.selectDistinct(StepIndexRanges.COUNT_RANGE_KEY)
            .from(counts)
            .where(
                ColumnMappers.equalsIfPresent(counts.WORKFLOW, filter.workflow()),
                ColumnMappers.equalsIfPresent(counts.STEP, filter.step()))
            .and(counts.STEPS.gt(0L))
            .and(filter.isWaitingOnly() ? counts.REASON.ne("") : noCondition());
    var steps = OPEN_STEPS;
    var stepsInRange =
        DSL.select(
                OrderSample.ORDER_ID.as(OPEN_RUNS.ORDER_ID),
                steps.RUN_ID,
                steps.STEP_NO,
                steps.WORKFLOW,
                steps.STEP,
                steps.KIND,
                steps.REASON,
                steps.WAITING_ON,
                steps.START_TIME)
            .from(steps)
            .where(StepIndexRanges.IN_CURRENT_RANGE)
            .and(
                Cursor.toCondition(
                    after,
                    cursor ->
                        DSL.row(steps.START_TIME, steps.RUN_ID, steps.STEP_NO)
                            .gt(cursor.getInstant(0), cursor.getString(1), cursor.getLong(2))))
            .orderBy(steps.START_TIME, steps.RUN_ID, steps.STEP_NO);
    List<OpenStep> rows =
        transactionRunner.runReadOnly(snapshot ->
            new TopKMergeQuery(snapshot, ranges, stepsInRange, "start_time, run_id, step_no")
                .fetchPage(0, limit + 1)
                .map(StepQueries::toOpenStep));
    return Page.of(
        rows, limit, step -> Cursor.encodeKey(step.since(), step.runId(), step.stepNo()));
  }

  private static OpenStep toOpenStep(Record row) {
    return new OpenStep(
        row.get(OPEN_RUNS.ORDER_ID),
        row.get(OPEN_STEPS.RUN_ID),
        row.get(OPEN_STEPS.STEP_NO),
        row.get(OPEN_STEPS.WORKFLOW),
        row.get(OPEN_STEPS.STEP),
        row.get(OPEN_STEPS.KIND),
        row.get(OPEN_STEPS.REASON),
        row.get(OPEN_STEPS.WAITING_ON),
        row.get(OPEN_STEPS.START_TIME));
  }
}
