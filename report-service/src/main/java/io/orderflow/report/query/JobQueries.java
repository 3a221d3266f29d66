package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static io.orderflow.report.jooq.Tables.REPORT_STOPPED_JOBS;
import static org.jooq.impl.DSL.inline;

import io.orderflow.common.http.Page;
import io.orderflow.common.message.Transition;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries the stopped jobs and the orders that wait for them. */
@Component
public class JobQueries {
  @Schema(name = "io.orderflow.report.lookup.JobQueries.StoppedJob")
  public record StoppedJob(String job, Instant since, OrderSample waiting) {}

  private final DSLContext sql;

  JobQueries(DSLContext sql) {
    this.sql = sql;
  }

  /** Lists the stopped jobs, sorted by name. */
  public Page<StoppedJob> listStoppedJobs(@Nullable String after, int limit) {
    List<StoppedJob> rows =
        sql.select(REPORT_STOPPED_JOBS.JOB, REPORT_STOPPED_JOBS.SINCE)
            .from(REPORT_STOPPED_JOBS)
            .where(
                Cursor.toCondition(
                    after, cursor -> REPORT_STOPPED_JOBS.JOB.gt(cursor.getString(0))))
            .orderBy(REPORT_STOPPED_JOBS.JOB)
            .limit(limit + 1)
            .fetch()
            .map(row ->
                new StoppedJob(row.value1(), row.value2(), fetchWaitingOrders(row.value1())));
    return Page.of(rows, limit, stoppedJob -> Cursor.encodeKey(stoppedJob.job()));
  }

  private OrderSample fetchWaitingOrders(String job) {
    Condition condition =
        OPEN_STEPS
            .REASON
            .eq(inline(Transition.Wait.STOPPED_JOB))
            .and(OPEN_STEPS.WAITING_ON.eq(job));
    return OrderSample.fetchSample(sql, condition);
  }
}
