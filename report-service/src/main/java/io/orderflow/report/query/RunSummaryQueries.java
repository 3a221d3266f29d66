package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.RUNS;

import io.orderflow.common.http.RunSummary;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.OrderField;
import org.jooq.Record;

/** Queries the summaries of open and ended runs. */
final class RunSummaryQueries {
  /** All columns except the variables, which may be large. */
  private static final List<Field<?>> SUMMARY_COLUMNS =
      Stream.of(RUNS.fields()).filter(column -> !column.equals(RUNS.VARIABLES)).toList();

  private RunSummaryQueries() {}

  static List<RunSummary> fetchRuns(
      DSLContext sql, Condition condition, int limit, OrderField<?>... sortFields) {
    return sql.select(SUMMARY_COLUMNS)
        .from(RUNS)
        .where(condition)
        .orderBy(sortFields)
        .limit(limit)
        .fetch(RunSummaryQueries::toRunSummary);
  }

  private static RunSummary toRunSummary(Record row) {
    return new RunSummary(
        row.get(RUNS.ORDER_ID),
        row.get(RUNS.RUN_ID),
        row.get(RUNS.WORKFLOW),
        row.get(RUNS.VERSION),
        row.get(RUNS.STATE),
        row.get(RUNS.PLAN_DAY),
        row.get(RUNS.SCHEDULED_FOR),
        row.get(RUNS.START_TIME),
        row.get(RUNS.END_TIME),
        row.get(RUNS.DURATION_MS),
        ColumnMappers.toFailure(row.get(RUNS.ERROR_CODE), row.get(RUNS.ERROR_TEXT)),
        row.get(RUNS.REASON),
        row.get(RUNS.PARENT_ORDER_ID));
  }
}
