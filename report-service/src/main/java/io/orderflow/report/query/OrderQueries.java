package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.ENDED_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.RUNS;
import static io.orderflow.report.jooq.Tables.STEPS;
import static org.jooq.impl.DSL.inline;

import io.orderflow.common.http.OrderDetail;
import io.orderflow.common.http.RunSummary;
import io.orderflow.common.message.Strings;
import io.orderflow.report.error.ApiException;
import io.orderflow.report.storage.TransactionRunner;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Queries the runs and steps of one order. */
@Component
public class OrderQueries {
  /** The maximum size of the unpaged lists in an order's details. */
  public static final int MAX_UNPAGED_ITEMS = 20;

  private final DSLContext sql;
  private final TransactionRunner transactionRunner;

  OrderQueries(DSLContext sql, TransactionRunner transactionRunner) {
    this.sql = sql;
    this.transactionRunner = transactionRunner;
  }

  /**
   * Returns the run {@code runId} of an order, or its latest run if {@code runId} is null, with one
   * page of its steps.
   */
  public OrderDetail getOrderDetail(
      String orderId, @Nullable String runId, @Nullable String after, int limit) {
    // Reads one snapshot. Otherwise a run that ends between the queries would appear as running
    // with no open step.
    return transactionRunner.runReadOnly(snapshot ->
        new OrderQueries(snapshot, transactionRunner)
            .fetchOrderDetail(orderId, ColumnMappers.emptyToNull(runId), after, limit));
  }

  public boolean isRunOpen(String runId) {
    return sql.fetchExists(OPEN_RUNS, ColumnMappers.equalsIfPresent(OPEN_RUNS.RUN_ID, runId));
  }

  /** Returns the latest child orders that {@code parent} started. */
  public List<RunSummary> listChildOrders(RunSummary parent) {
    return fetchLatestRuns(
        RUNS.PARENT_ORDER_ID.eq(parent.orderId()).and(RUNS.ORDER_ID.startsWith(parent.runId())));
  }

  private OrderDetail fetchOrderDetail(
      String orderId, @Nullable String runId, @Nullable String after, int limit) {
    Condition matchesOrder = ColumnMappers.equalsIfPresent(RUNS.ORDER_ID, orderId);
    List<RunSummary> latestRuns = fetchLatestRuns(matchesOrder);
    RunSummary run =
        (runId == null
                ? latestRuns
                : fetchLatestRuns(
                    matchesOrder.and(ColumnMappers.equalsIfPresent(RUNS.RUN_ID, runId))))
            .stream().findFirst().orElseThrow(() -> createNotFoundException(orderId, runId));
    Condition afterCursor =
        Cursor.toCondition(after, cursor -> STEPS.STEP_NO.gt(cursor.getLong(0)));
    return new OrderDetail(
        run,
        fetchVariables(run),
        run.endTime() == null
            ? StepExecutionQueries.fetchPage(
                    sql, run.runId(), STEPS.END_TIME.isNull(), MAX_UNPAGED_ITEMS)
                .items()
            : List.of(),
        StepExecutionQueries.fetchPage(sql, run.runId(), afterCursor, limit),
        latestRuns.stream().filter(item -> !item.runId().equals(run.runId())).toList());
  }

  /**
   * Returns the latest runs that match {@code condition}, which must be selective. Sorting by an
   * expression keeps the planner from scanning the whole run id index.
   */
  private List<RunSummary> fetchLatestRuns(Condition condition) {
    return RunSummaryQueries.fetchRuns(
        sql, condition, MAX_UNPAGED_ITEMS, RUNS.RUN_ID.concat(inline("")).desc());
  }

  private @Nullable JsonNode fetchVariables(RunSummary run) {
    return ColumnMappers.parseJson(
        run.endTime() == null
            ? sql.fetchValue(OPEN_RUNS.VARIABLES, OPEN_RUNS.RUN_ID.eq(run.runId()))
            : sql.fetchValue(ENDED_RUNS.VARIABLES, ENDED_RUNS.RUN_ID.eq(run.runId())));
  }

  private static ApiException createNotFoundException(String orderId, @Nullable String runId) {
    return ApiException.notFound(
        "There is no order %s%s. It was never added, was refused, or has been purged."
            .formatted(
                Strings.quote(orderId),
                runId == null ? "" : " with the run " + Strings.quote(runId)));
  }
}
