package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.RETRIED_ATTEMPTS;
import static io.orderflow.report.jooq.Tables.STEPS;

import io.orderflow.common.http.Page;
import io.orderflow.common.http.StepAttempt;
import io.orderflow.common.http.StepExecution;
import io.orderflow.common.message.Transition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Record;

/** Queries the step executions of one run, with their attempts. */
final class StepExecutionQueries {
  private static final int MAX_RETRIED_ATTEMPTS_PER_STEP = 100;

  /** Bounds the size of a response, because each attempt may have 16 KiB of log. */
  private static final int MAX_RETRIED_ATTEMPTS_PER_PAGE = 1000;

  private static final String RETRIED_ATTEMPTS_SQL =
      """
      select attempts.* from unnest(?::bigint[]) as steps (step_no),
      lateral (select * from orderflow_retried_attempts
               where run_id = ? and step_no = steps.step_no order by attempt desc limit ?) attempts
      order by attempts.step_no, attempt limit ?\
      """;

  private StepExecutionQueries() {}

  /** Returns up to {@code limit} steps, or fewer if their attempts exceed the limit of a page. */
  static Page<StepExecution> fetchPage(
      DSLContext sql, String runId, Condition condition, int limit) {
    var stepRows =
        sql.selectFrom(STEPS)
            .where(STEPS.RUN_ID.eq(runId), condition)
            .orderBy(STEPS.STEP_NO)
            .limit(limit + 1)
            .fetch();
    var attemptRows =
        sql.resultQuery(
                RETRIED_ATTEMPTS_SQL,
                stepRows.intoArray(STEPS.STEP_NO),
                runId,
                MAX_RETRIED_ATTEMPTS_PER_STEP,
                MAX_RETRIED_ATTEMPTS_PER_PAGE + 1)
            .coerce(RETRIED_ATTEMPTS.fields())
            .fetch();
    Map<Long, List<StepAttempt>> attemptsByStepNo =
        attemptRows.intoGroups(RETRIED_ATTEMPTS.STEP_NO, StepExecutionQueries::toRetriedAttempt);
    int pageSize = limit;
    if (attemptRows.size() > MAX_RETRIED_ATTEMPTS_PER_PAGE) {
      Long incompleteStepNo = attemptRows.getLast().get(RETRIED_ATTEMPTS.STEP_NO);
      pageSize = stepRows.getValues(STEPS.STEP_NO).indexOf(incompleteStepNo);
    }
    Instant now = Instant.now();
    return Page.of(
        stepRows.map(row ->
            toStepExecution(
                row, attemptsByStepNo.getOrDefault(row.get(STEPS.STEP_NO), List.of()), now)),
        pageSize,
        step -> Cursor.encodeKey(step.stepNo()));
  }

  private static StepAttempt toRetriedAttempt(Record row) {
    var attempts = RETRIED_ATTEMPTS;
    return new StepAttempt(
        row.get(attempts.ATTEMPT),
        row.get(attempts.REQUESTED_AT),
        row.get(attempts.STARTED_AT),
        row.get(attempts.END_TIME),
        row.get(attempts.WORKER),
        ColumnMappers.toFailure(row.get(attempts.ERROR_CODE), row.get(attempts.ERROR_TEXT)),
        row.get(attempts.LOG));
  }

  /** Appends the attempt in the step's own row, unless the step waits or ended while it waited. */
  private static List<StepAttempt> appendLastAttempt(
      List<StepAttempt> retriedAttempts, Record row) {
    int attemptCount = row.get(STEPS.ATTEMPTS);
    int retriedCount = retriedAttempts.isEmpty() ? 0 : retriedAttempts.getLast().attempt();
    if (row.get(STEPS.REASON) != null || attemptCount <= retriedCount) {
      return retriedAttempts;
    }
    var attempts = new ArrayList<>(retriedAttempts);
    attempts.add(
        new StepAttempt(
            attemptCount,
            row.get(STEPS.REQUESTED_AT),
            row.get(STEPS.STARTED_AT),
            row.get(STEPS.END_TIME),
            row.get(STEPS.WORKER),
            ColumnMappers.toFailure(row.get(STEPS.ERROR_CODE), row.get(STEPS.ERROR_TEXT)),
            row.get(STEPS.LOG)));
    return attempts;
  }

  private static StepExecution toStepExecution(
      Record row, List<StepAttempt> retriedAttempts, Instant now) {
    Transition.Wait waiting = null;
    long waitMs = row.get(STEPS.WAIT_MS);
    if (row.get(STEPS.REASON) != null) {
      String needs = row.get(STEPS.NEEDS);
      waiting =
          new Transition.Wait(
              row.get(STEPS.REASON),
              row.get(STEPS.WAITING_ON),
              row.get(STEPS.SESSION),
              needs == null ? null : ColumnMappers.parseNeeds(needs));
      waitMs += Math.max(0, Duration.between(row.get(STEPS.STATE_SINCE), now).toMillis());
    }
    return new StepExecution(
        row.get(STEPS.STEP_NO),
        row.get(STEPS.STEP),
        row.get(STEPS.KIND),
        row.get(STEPS.JOB),
        row.get(STEPS.ITEM_INDEX),
        row.get(STEPS.STATE),
        row.get(STEPS.ATTEMPTS),
        row.get(STEPS.START_TIME),
        row.get(STEPS.END_TIME),
        waitMs,
        row.get(STEPS.DURATION_MS),
        waiting,
        row.get(STEPS.GROUP_KEY),
        ColumnMappers.toFailure(row.get(STEPS.ERROR_CODE), row.get(STEPS.ERROR_TEXT)),
        ColumnMappers.parseJson(row.get(STEPS.VARIABLES)),
        appendLastAttempt(retriedAttempts, row));
  }
}
