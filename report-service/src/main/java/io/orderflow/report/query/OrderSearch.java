package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;
import static io.orderflow.report.jooq.Tables.RUNS;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;

import io.orderflow.common.http.Page;
import io.orderflow.common.http.RunSummary;
import io.orderflow.common.message.Strings;
import io.orderflow.report.error.ApiException;
import io.orderflow.report.storage.RunIndexRanges;
import io.orderflow.report.storage.SqlValueSanitizer;
import io.orderflow.report.storage.TopKMergeQuery;
import io.orderflow.report.storage.TransactionRunner;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds runs by their order id, workflow and state. */
@Component
public class OrderSearch {
  public static final List<String> STATES =
      List.of(
          "scheduled",
          "running",
          "suspended",
          "terminating",
          "completed",
          "failed",
          "cancelled",
          "deleted");

  private static final String MAX_CODE_POINT_STRING = Character.toString(Character.MAX_CODE_POINT);

  /**
   * The search criteria.
   *
   * @param id a prefix of the order id
   */
  public record Filter(@Nullable String id, @Nullable String workflow, @Nullable String state) {
    public Filter {
      id = ColumnMappers.emptyToNull(id);
      workflow = ColumnMappers.emptyToNull(workflow);
      state = ColumnMappers.emptyToNull(state);
    }
  }

  private final TransactionRunner transactionRunner;

  OrderSearch(TransactionRunner transactionRunner) {
    this.transactionRunner = transactionRunner;
  }

  /**
   * Returns the matching runs, newest first, or sorted by order id if {@code filter} has an id
   * prefix.
   */
  public Page<RunSummary> searchRuns(Filter filter, @Nullable String after, int limit) {
    Condition matchesFilter =
        ColumnMappers.equalsIfPresent(RUNS.WORKFLOW, filter.workflow())
            .and(createStateCondition(filter.state()));
    if (filter.id() == null) {
      Condition pageCondition = matchesFilter.and(createCursorCondition(after, RUNS.RUN_ID));
      List<RunSummary> rows =
          transactionRunner.runReadOnly(sql ->
              needsRangeMerge(filter)
                  ? fetchNewestByRangeMerge(sql, filter, pageCondition, after, limit + 1)
                  : fetchNewest(sql, pageCondition, limit + 1));
      return Page.of(rows, limit, run -> Cursor.encodeKey(run.runId()));
    }
    String prefix = SqlValueSanitizer.sanitizeKey(filter.id());
    Condition condition =
        matchesFilter
            .and(RUNS.ORDER_ID.between(prefix, prefix + MAX_CODE_POINT_STRING))
            .and(
                Cursor.toCondition(
                    after,
                    cursor ->
                        DSL.row(RUNS.ORDER_ID, RUNS.RUN_ID)
                            .gt(cursor.getString(0), cursor.getString(1))));
    List<RunSummary> rows =
        transactionRunner.runReadOnly(sql ->
            RunSummaryQueries.fetchRuns(sql, condition, limit + 1, RUNS.ORDER_ID, RUNS.RUN_ID));
    return Page.of(rows, limit, run -> Cursor.encodeKey(run.orderId(), run.runId()));
  }

  /**
   * Returns whether the search must merge index ranges: no single index covers the open runs of a
   * workflow, or those in the state {@code running}.
   */
  private static boolean needsRangeMerge(Filter filter) {
    String state = filter.state();
    return "running".equals(state)
        || (filter.workflow() != null && (state == null || isOpenState(state)));
  }

  private static List<RunSummary> fetchNewestByRangeMerge(
      DSLContext sql, Filter filter, Condition condition, @Nullable String after, int limit) {
    String[] openRunIds =
        new TopKMergeQuery(
                sql,
                RunIndexRanges.selectRanges(
                    ColumnMappers.equalsIfPresent(PLAN_COUNTS.WORKFLOW, filter.workflow()),
                    filter.state()),
                DSL.select(OPEN_RUNS.RUN_ID)
                    .from(OPEN_RUNS)
                    .where(
                        RunIndexRanges.IN_CURRENT_RANGE,
                        createCursorCondition(after, RunIndexRanges.RUN_ID))
                    .orderBy(RunIndexRanges.RUN_ID.desc()),
                "run_id desc")
            .fetchPage(0, limit)
            .intoArray(OPEN_RUNS.RUN_ID);
    return Stream.of(RUNS.RUN_ID.eq(DSL.any(openRunIds)), condition.and(RUNS.END_TIME.isNotNull()))
        .flatMap(tableCondition -> fetchNewest(sql, tableCondition, limit).stream())
        .sorted(Comparator.comparing(RunSummary::runId).reversed())
        .limit(limit)
        .toList();
  }

  private static List<RunSummary> fetchNewest(DSLContext sql, Condition condition, int limit) {
    return RunSummaryQueries.fetchRuns(sql, condition, limit, RUNS.RUN_ID.desc());
  }

  private static Condition createCursorCondition(@Nullable String after, Field<String> runId) {
    return Cursor.toCondition(after, cursor -> runId.lt(cursor.getString(0)));
  }

  /**
   * Returns the condition for {@code state}. The value is inlined so that partial indexes apply,
   * and the end time condition excludes one of the two run tables.
   */
  private static Condition createStateCondition(@Nullable String state) {
    if (state == null) {
      return noCondition();
    }
    if (!STATES.contains(state)) {
      throw ApiException.badRequest(
          "There is no state %s. States: %s."
              .formatted(Strings.quote(state), String.join(", ", STATES)));
    }
    return RUNS.STATE
        .eq(inline(state))
        .and(isOpenState(state) ? RUNS.END_TIME.isNull() : RUNS.END_TIME.isNotNull());
  }

  private static boolean isOpenState(String state) {
    return STATES.indexOf(state) < STATES.indexOf("completed");
  }
}
