package io.orderflow.report.analytics;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;
import static io.orderflow.report.jooq.Tables.REPORT_DAILY_PLAN;

import io.orderflow.common.http.PlanReport;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.report.storage.RunIndexRanges;
import io.orderflow.report.storage.SqlValueSanitizer;
import io.orderflow.report.storage.TopKMergeQuery;
import io.orderflow.report.storage.TransactionRunner;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Records;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reports the daily plan. */
@Component
public final class PlanReportService {
  private static final List<Field<?>> ORDER_COLUMNS =
      List.of(
          OPEN_RUNS.ORDER_ID,
          OPEN_RUNS.RUN_ID,
          OPEN_RUNS.WORKFLOW,
          OPEN_RUNS.PLAN_DAY,
          OPEN_RUNS.STATE,
          OPEN_RUNS.SCHEDULED_FOR,
          OPEN_RUNS.START_TIME);

  private final TransactionRunner transactionRunner;
  private final OrderflowSettings.PlanDay planDay;

  public PlanReportService(TransactionRunner transactionRunner, OrderflowSettings settings) {
    this.transactionRunner = transactionRunner;
    this.planDay = settings.planDay();
  }

  /**
   * Returns the plan of {@code day}, or of the current plan day if it is null. {@code offset} and
   * {@code limit} apply to each of the two order lists.
   */
  public PlanReport getPlanReport(@Nullable LocalDate day, int offset, int limit) {
    PageBounds.validateBounds(offset, limit);
    LocalDate reportDay =
        day == null ? planDay.getPlanDay(Instant.now()) : SqlValueSanitizer.clampDate(day);
    return transactionRunner.runReadOnly(sql ->
        new PlanReport(
            reportDay,
            fetchCounts(sql, reportDay),
            fetchScheduledOrders(sql, reportDay, offset, limit),
            fetchCarriedOverOrders(sql, reportDay, offset, limit)));
  }

  private static List<PlanReport.Row> fetchCounts(DSLContext sql, LocalDate day) {
    var plan = REPORT_DAILY_PLAN;
    Field<Long> openCount = plan.SCHEDULED.plus(plan.RUNNING);
    Condition isReportDay = plan.PLAN_DAY.eq(day);
    Condition isCarriedOver = plan.PLAN_DAY.lt(day).and(openCount.gt(0L));
    return sql.select(
            plan.WORKFLOW,
            sumWhere(plan.SCHEDULED, isReportDay),
            sumWhere(plan.RUNNING, isReportDay),
            sumWhere(plan.SUSPENDED, isReportDay),
            sumWhere(plan.TERMINATING, isReportDay),
            sumWhere(plan.COMPLETED, isReportDay),
            sumWhere(plan.FAILED, isReportDay),
            sumWhere(plan.CANCELLED, isReportDay),
            sumWhere(plan.DELETED, isReportDay),
            sumWhere(openCount, isCarriedOver))
        .from(plan)
        .where(isReportDay.or(isCarriedOver))
        .groupBy(plan.WORKFLOW)
        .orderBy(plan.WORKFLOW)
        .fetch(Records.mapping(PlanReport.Row::new));
  }

  private static Field<Long> sumWhere(Field<Long> countColumn, Condition dayCondition) {
    return DSL.coalesce(DSL.sum(countColumn).filterWhere(dayCondition).cast(Long.class), 0L);
  }

  private static List<PlanReport.Order> fetchScheduledOrders(
      DSLContext sql, LocalDate day, int offset, int limit) {
    return sql.select(ORDER_COLUMNS)
        .from(OPEN_RUNS)
        .where(OPEN_RUNS.PLAN_DAY.eq(day), OPEN_RUNS.START_TIME.isNull())
        .orderBy(OPEN_RUNS.SCHEDULED_FOR, RunIndexRanges.RUN_ID)
        .limit(offset, limit)
        .fetch(PlanReportService::toOrder);
  }

  private static List<PlanReport.Order> fetchCarriedOverOrders(
      DSLContext sql, LocalDate day, int offset, int limit) {
    return new TopKMergeQuery(
            sql,
            RunIndexRanges.selectRanges(PLAN_COUNTS.PLAN_DAY.lt(day), null),
            DSL.select(ORDER_COLUMNS)
                .from(OPEN_RUNS)
                .where(RunIndexRanges.IN_CURRENT_RANGE)
                .orderBy(RunIndexRanges.RUN_ID),
            "plan_day, run_id")
        .fetchPage(offset, limit)
        .map(PlanReportService::toOrder);
  }

  private static PlanReport.Order toOrder(Record run) {
    return new PlanReport.Order(
        run.get(OPEN_RUNS.ORDER_ID),
        run.get(OPEN_RUNS.RUN_ID),
        run.get(OPEN_RUNS.WORKFLOW),
        run.get(OPEN_RUNS.PLAN_DAY),
        run.get(OPEN_RUNS.STATE),
        run.get(OPEN_RUNS.SCHEDULED_FOR),
        run.get(OPEN_RUNS.START_TIME));
  }
}
