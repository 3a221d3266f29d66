package io.orderflow.report.analytics;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static io.orderflow.report.jooq.Tables.OPEN_STEP_COUNTS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;
import static io.orderflow.report.jooq.Tables.REPORT_STEP_DURATIONS;
import static io.orderflow.report.jooq.Tables.REPORT_SUSPENDED_ORDERS;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;

import io.orderflow.common.http.OpenOrderReport;
import io.orderflow.report.jooq.tables.ReportSuspendedOrders;
import io.orderflow.report.storage.StepIndexRanges;
import io.orderflow.report.storage.TopKMergeQuery;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Result;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Builds a page of {@code report_running_orders} or {@code report_suspended_orders} without sorting
 * all rows: within one step, the oldest row also exceeds the average the most.
 */
final class OpenOrderReportBuilder {
  private static final int MAX_HIDDEN_ROWS = 20_000;

  private static final String SUSPENDED = "suspended";
  private static final ReportSuspendedOrders VIEW = REPORT_SUSPENDED_ORDERS;

  /**
   * Matches the rows that are listed only because their run is suspended. No rollup counts them.
   */
  private static final Condition ONLY_SUSPENDED =
      VIEW.REASON.eq(inline(SUSPENDED)).and(VIEW.WAITING_ON.isNull());

  /** The number of rows in the list, and the number that match the filter. */
  private record RowCounts(long total, long visible) {}

  private final DSLContext sql;
  private final OpenOrderQuery query;
  private final boolean blockedOnly;

  /**
   * Conditions on {@code OPEN_STEP_COUNTS}: the rows in the list, and those that match the filter.
   */
  private final Condition listCondition;

  private final Condition filterCondition;

  /**
   * Builds the suspended order report if {@code blockedOnly} is true, and the running order report
   * otherwise.
   */
  OpenOrderReportBuilder(DSLContext sql, OpenOrderQuery query, boolean blockedOnly) {
    this.sql = sql;
    this.query = query;
    this.blockedOnly = blockedOnly;
    var counts = OPEN_STEP_COUNTS;
    listCondition =
        DSL.and(
            counts.STEPS.gt(0L),
            query.createWorkflowCondition(counts.WORKFLOW),
            blockedOnly ? counts.REASON.ne("") : noCondition());
    filterCondition = query.createStepCondition(counts.KIND, counts.JOB);
  }

  OpenOrderReport buildReport() {
    RowCounts stepCounts =
        countRows(OPEN_STEP_COUNTS, listCondition, OPEN_STEP_COUNTS.STEPS, filterCondition);
    RowCounts suspendedCounts =
        blockedOnly
            ? countRows(
                VIEW,
                createOnlySuspendedCondition(),
                inline(1L),
                query.createStepCondition(VIEW.KIND, VIEW.JOB))
            : new RowCounts(0, 0);
    long visibleRowCount = stepCounts.visible + suspendedCounts.visible;
    long hiddenRowCount = stepCounts.total + suspendedCounts.total - visibleRowCount;
    return new OpenOrderReport(
        query.offset() < visibleRowCount ? fetchPage(suspendedCounts.visible > 0) : List.of(),
        visibleRowCount,
        countHiddenRuns(hiddenRowCount),
        hiddenRowCount <= MAX_HIDDEN_ROWS);
  }

  private RowCounts countRows(
      Table<?> table, Condition isListed, Field<Long> rowCount, Condition isVisible) {
    return sql.select(DSL.sum(rowCount), DSL.sum(rowCount).filterWhere(isVisible))
        .from(table)
        .where(isListed)
        .fetchSingle(sums -> new RowCounts(sums.get(0, long.class), sums.get(1, long.class)));
  }

  private List<OpenOrderReport.Row> fetchPage(boolean includeSuspended) {
    Select<?> suspendedRows =
        DSL.select(
                VIEW.RUN_ID,
                VIEW.STEP_NO,
                VIEW.STEP,
                VIEW.KIND,
                VIEW.JOB,
                VIEW.START_TIME,
                VIEW.REASON,
                VIEW.WAITING_ON,
                VIEW.ELAPSED_MS,
                VIEW.AVG_MS,
                VIEW.EXCESS_PERCENT)
            .from(VIEW)
            .where(createOnlySuspendedCondition(), query.createStepCondition(VIEW.KIND, VIEW.JOB));
    Result<Record> steps =
        new TopKMergeQuery(
                sql,
                selectRanges(),
                selectStepsInRange(),
                "excess_percent desc nulls last, start_time, run_id, step_no")
            .fetchPageWithExtraRows(
                includeSuspended ? suspendedRows : null, query.offset(), query.limit());
    Map<String, ? extends Record> runs =
        sql.select(OPEN_RUNS.RUN_ID, OPEN_RUNS.ORDER_ID, OPEN_RUNS.WORKFLOW, OPEN_RUNS.STATE)
            .from(OPEN_RUNS)
            .where(OPEN_RUNS.RUN_ID.eq(DSL.any(steps.intoArray(OPEN_STEPS.RUN_ID))))
            .fetchMap(OPEN_RUNS.RUN_ID);
    // After a gap in the topic, a step may have no run row.
    return steps.stream()
        .flatMap(step ->
            Stream.ofNullable(runs.get(step.get(OPEN_STEPS.RUN_ID)))
                .map(run -> toReportRow(step, run)))
        .toList();
  }

  private Select<?> selectRanges() {
    var counts = OPEN_STEP_COUNTS;
    var averages = REPORT_STEP_DURATIONS;
    return DSL.selectDistinct(StepIndexRanges.COUNT_RANGE_KEY, averages.AVG_MS)
        .from(counts)
        .leftJoin(averages)
        .on(
            averages.WORKFLOW.eq(counts.WORKFLOW),
            averages.STEP.eq(counts.STEP),
            query.createWorkflowCondition(averages.WORKFLOW))
        .where(listCondition, filterCondition);
  }

  /** Selects the open steps in one index range. The computed columns match those of the views. */
  private Select<?> selectStepsInRange() {
    var steps = OPEN_STEPS;
    Field<BigDecimal> avgMs = TopKMergeQuery.getRangeColumn(REPORT_STEP_DURATIONS.AVG_MS);
    Field<Long> elapsedMs =
        DSL.field(
            "greatest(0, date_part('epoch', now() - {0}) * 1000)::bigint",
            Long.class, steps.START_TIME);
    Field<BigDecimal> excessPercent =
        DSL.field("round({0} * 100 / nullif({1}, 0) - 100, 1)", BigDecimal.class, elapsedMs, avgMs);
    return DSL.select(
            steps.RUN_ID,
            steps.STEP_NO,
            steps.STEP,
            steps.KIND,
            steps.JOB,
            steps.START_TIME,
            steps.REASON,
            steps.WAITING_ON,
            elapsedMs.as(VIEW.ELAPSED_MS),
            avgMs,
            excessPercent.as(VIEW.EXCESS_PERCENT))
        .from(steps)
        .where(StepIndexRanges.IN_CURRENT_RANGE, query.createStepCondition(steps.KIND, steps.JOB))
        .orderBy(steps.START_TIME, steps.RUN_ID, steps.STEP_NO);
  }

  private OpenOrderReport.Row toReportRow(Record step, Record run) {
    String state = run.get(OPEN_RUNS.STATE);
    String reason = state.equals(SUSPENDED) ? SUSPENDED : step.get(VIEW.REASON);
    return new OpenOrderReport.Row(
        run.get(OPEN_RUNS.ORDER_ID),
        run.get(OPEN_RUNS.RUN_ID),
        run.get(OPEN_RUNS.WORKFLOW),
        state,
        step.get(VIEW.STEP),
        step.get(VIEW.KIND),
        step.get(VIEW.JOB),
        step.get(VIEW.START_TIME),
        step.get(VIEW.ELAPSED_MS),
        step.get(VIEW.AVG_MS),
        step.get(VIEW.EXCESS_PERCENT),
        query.exceedsWarningThreshold(step.get(VIEW.ELAPSED_MS), step.get(VIEW.AVG_MS)),
        blockedOnly ? reason : null,
        blockedOnly ? step.get(VIEW.WAITING_ON) : null);
  }

  /**
   * Counts the runs that have no visible row. Above {@code MAX_HIDDEN_ROWS} it returns an upper
   * bound.
   */
  private long countHiddenRuns(long hiddenRowCount) {
    if (hiddenRowCount <= MAX_HIDDEN_ROWS) {
      return hiddenRowCount == 0 ? 0 : countRunsWithoutVisibleRows();
    }
    long runningCount =
        sql.select(DSL.sum(PLAN_COUNTS.RUNNING))
            .from(PLAN_COUNTS)
            .where(query.createWorkflowCondition(PLAN_COUNTS.WORKFLOW))
            .fetchSingle(0, long.class);
    return Math.min(hiddenRowCount, runningCount);
  }

  private long countRunsWithoutVisibleRows() {
    Long[] rangeKeys =
        sql.selectDistinct(StepIndexRanges.COUNT_RANGE_KEY)
            .from(OPEN_STEP_COUNTS)
            .where(listCondition, DSL.not(filterCondition))
            .fetchArray(StepIndexRanges.COUNT_RANGE_KEY);
    var runIds =
        DSL.selectDistinct(OPEN_STEPS.RUN_ID)
            .from(OPEN_STEPS)
            .where(StepIndexRanges.STEP_RANGE_KEY.eq(DSL.any(rangeKeys)));
    Table<?> runs =
        (blockedOnly
                ? runIds.union(
                    DSL.select(VIEW.RUN_ID).from(VIEW).where(createOnlySuspendedCondition()))
                : runIds)
            .asTable("runs");
    Field<String> runId = DSL.field(DSL.name("runs", "run_id"), String.class);
    Condition isSuspended =
        DSL.field(DSL.select(OPEN_RUNS.STATE).from(OPEN_RUNS).where(OPEN_RUNS.RUN_ID.eq(runId)))
            .eq(SUSPENDED);
    // Avoids EXISTS, for which the planner would read all visible steps.
    var firstVisibleStep =
        DSL.selectOne()
            .from(OPEN_STEPS)
            .where(
                OPEN_STEPS.RUN_ID.eq(runId),
                query.createStepCondition(OPEN_STEPS.KIND, OPEN_STEPS.JOB))
            .and(blockedOnly ? OPEN_STEPS.REASON.isNotNull().or(isSuspended) : noCondition())
            .limit(1);
    return sql.fetchCount(runs, DSL.field(firstVisibleStep).isNull());
  }

  private Condition createOnlySuspendedCondition() {
    return ONLY_SUSPENDED.and(query.createWorkflowCondition(VIEW.WORKFLOW));
  }
}
