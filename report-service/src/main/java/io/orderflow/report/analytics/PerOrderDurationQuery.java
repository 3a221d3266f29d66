package io.orderflow.report.analytics;

import static io.orderflow.report.jooq.Tables.DURATION_TOTALS;
import static io.orderflow.report.jooq.Tables.ENDED_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;
import static io.orderflow.report.jooq.Tables.PURGED_DURATIONS;
import static io.orderflow.report.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.http.DurationReport;
import io.orderflow.report.storage.Histogram;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Computes durations per order id from individual rows. Most order ids occur once, so a rollup
 * would only duplicate them.
 */
final class PerOrderDurationQuery {
  private static final int MAX_SCANNED_OPEN_RUNS = 10_000;

  private final DSLContext sql;
  private final DurationQuery query;
  private final CompletedRowSource source;

  PerOrderDurationQuery(DSLContext sql, DurationQuery query) {
    this.sql = sql;
    this.query = query;
    this.source = CompletedRowSource.of(query, query.toTimeRange());
  }

  DurationReport buildReport() {
    boolean isWildcard = DurationQuery.WILDCARD.equals(query.orderId());
    if (isWildcard && !hasAnyCompletion()) {
      return new DurationReport(List.of(), query.from(), query.to(), null);
    }
    String maxOrderId = isWildcard ? findMaxOrderId() : null;
    List<String> orderIds =
        isWildcard ? fetchOrderIds(maxOrderId) : List.of(requireNonNull(query.orderId()));
    List<String> pageOrderIds = orderIds.subList(0, Math.min(orderIds.size(), query.limit()));
    var histogramsByOrder = new LinkedHashMap<String, Map<String, Histogram>>();
    pageOrderIds.forEach(orderId -> histogramsByOrder.put(orderId, new TreeMap<>()));
    addDurations(histogramsByOrder);

    var reportRows = new ArrayList<DurationReport.Row>();
    histogramsByOrder.forEach((orderId, histogramsByStep) ->
        histogramsByStep.forEach(
            (step, durations) -> reportRows.add(query.createRow(step, orderId, durations))));
    String nextAfter = orderIds.size() > pageOrderIds.size() ? pageOrderIds.getLast() : maxOrderId;
    return new DurationReport(reportRows, query.from(), query.to(), nextAfter);
  }

  private void addDurations(Map<String, Map<String, Histogram>> histogramsByOrder) {
    var orderIds = DSL.any(histogramsByOrder.keySet().toArray(String[]::new));
    sql.select(RUNS.ORDER_ID, source.step(), DSL.arrayAgg(source.durationMs()))
        .from(RUNS)
        .join(source.table())
        .on(source.runId().eq(RUNS.RUN_ID))
        .where(RUNS.ORDER_ID.eq(orderIds), RUNS.WORKFLOW.eq(query.workflow()), source.condition())
        .groupBy(RUNS.ORDER_ID, source.step())
        .forEach(row ->
            requireNonNull(histogramsByOrder.get(row.value1()))
                .put(row.value2(), CompletedRowSource.toHistogram(row.value3())));
    var purged = PURGED_DURATIONS;
    sql.selectFrom(purged)
        .where(purged.ORDER_ID.eq(orderIds), createPurgedCondition())
        .forEach(row ->
            requireNonNull(histogramsByOrder.get(row.get(purged.ORDER_ID)))
                .merge(row.get(purged.STEP), Histogram.ofTotals(row), Histogram::plus));
  }

  /**
   * Returns the highest order id that this page scans, or null for no bound. No index tells which
   * open runs have completed a step, so a page scans about {@code MAX_SCANNED_OPEN_RUNS} of them at
   * most, and may be short.
   */
  private @Nullable String findMaxOrderId() {
    if (query.step() == null
        || !sql.fetchExists(
            PLAN_COUNTS, PLAN_COUNTS.WORKFLOW.eq(query.workflow()), PLAN_COUNTS.RUNNING.gt(0L))) {
      return null;
    }
    return sql.select(OPEN_RUNS.ORDER_ID)
        .from(OPEN_RUNS)
        .where(createIdRangeCondition(OPEN_RUNS.ORDER_ID, null))
        .orderBy(OPEN_RUNS.ORDER_ID)
        .limit(MAX_SCANNED_OPEN_RUNS, 1)
        .fetchOne(OPEN_RUNS.ORDER_ID);
  }

  /**
   * Returns whether the requested step or workflow has any completion. Without this check, a
   * misspelled step would scan every run.
   */
  private boolean hasAnyCompletion() {
    var totals = DURATION_TOTALS;
    return sql.fetchExists(
        totals, totals.WORKFLOW.eq(query.workflow()), query.createStepCondition(totals.STEP));
  }

  /**
   * Returns up to {@code limit + 1} order ids. Each source table supplies its first ids from its
   * index.
   */
  private List<String> fetchOrderIds(@Nullable String maxOrderId) {
    var candidateIds =
        selectFirstOrderIds(
            PURGED_DURATIONS, PURGED_DURATIONS.ORDER_ID, createPurgedCondition(), maxOrderId);
    if (query.step() == null) {
      candidateIds =
          candidateIds.union(
              selectFirstOrderIds(ENDED_RUNS, ENDED_RUNS.ORDER_ID, source.condition(), maxOrderId));
    } else {
      Condition openRunCondition =
          OPEN_RUNS.WORKFLOW.eq(query.workflow()).and(createHasRowsCondition(OPEN_RUNS.RUN_ID));
      Condition endedRunCondition =
          ENDED_RUNS
              .WORKFLOW
              .eq(query.workflow())
              .and(ENDED_RUNS.END_TIME.ge(query.toTimeRange().from()))
              .and(ENDED_RUNS.START_TIME.lt(query.toTimeRange().to()))
              .and(createHasRowsCondition(ENDED_RUNS.RUN_ID));
      candidateIds =
          candidateIds
              .union(
                  selectFirstOrderIds(OPEN_RUNS, OPEN_RUNS.ORDER_ID, openRunCondition, maxOrderId))
              .union(
                  selectFirstOrderIds(
                      ENDED_RUNS, ENDED_RUNS.ORDER_ID, endedRunCondition, maxOrderId));
    }
    return sql.selectFrom(candidateIds.asTable())
        .orderBy(1)
        .limit(query.limit() + 1)
        .fetch(0, String.class);
  }

  private Select<Record1<String>> selectFirstOrderIds(
      Table<?> table, Field<String> orderId, Condition condition, @Nullable String maxOrderId) {
    return DSL.selectDistinct(orderId)
        .from(table)
        .where(condition, createIdRangeCondition(orderId, maxOrderId))
        .orderBy(orderId)
        .limit(query.limit() + 1);
  }

  private Condition createIdRangeCondition(Field<String> orderId, @Nullable String maxOrderId) {
    return DSL.and(
        query.after() == null ? DSL.noCondition() : orderId.gt(query.after()),
        maxOrderId == null ? DSL.noCondition() : orderId.le(maxOrderId));
  }

  /**
   * Returns the condition that a run has a matching completed row. Avoids {@code exists}, for which
   * the planner would read all steps in the range for one page.
   */
  private Condition createHasRowsCondition(Field<String> runId) {
    return DSL.field(
            DSL.selectOne()
                .from(source.table())
                .where(source.runId().eq(runId), source.condition())
                .limit(1))
        .isNotNull();
  }

  /**
   * Returns the condition for the totals of purged runs. They have no timestamp, so they match only
   * a query without a time range.
   */
  private Condition createPurgedCondition() {
    return query.coversAllTime()
        ? PURGED_DURATIONS
            .WORKFLOW
            .eq(query.workflow())
            .and(query.createStepCondition(PURGED_DURATIONS.STEP))
        : DSL.falseCondition();
  }
}
