package io.orderflow.report.maintenance;

import static io.orderflow.report.jooq.Tables.ACTIVITY;
import static io.orderflow.report.jooq.Tables.DURATIONS;
import static io.orderflow.report.jooq.Tables.ENDED_RUNS;
import static io.orderflow.report.jooq.Tables.RETENTION;

import io.orderflow.report.storage.RollupGranularity;
import io.orderflow.report.storage.SqlValueSanitizer;
import io.orderflow.report.storage.TransactionRunner;
import java.sql.Connection;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Deletes the runs that ended before the retention cutoff, and the minute rollups before that
 * cutoff.
 */
public final class RetentionTask extends MaintenanceTask {
  private static final int MAX_RUNS_PER_BATCH = 2_000;

  /** A separate limit for steps, so that a run with millions of them cannot stall the purge. */
  private static final int MAX_ROWS_PER_BATCH = 10_000;

  /**
   * Adds the completed rows of {@code purged} to the totals of their order id, if that id has
   * another run. The workflow is compared as an expression, so that the planner does not use the
   * index that starts with it.
   */
  private static final String UPSERT_TOTALS_SQL =
      """
      , upserted as (
        insert into orderflow_purged_durations as totals
        select r.order_id, r.workflow, p.step, count(*), min(p.ms), max(p.ms), sum(p.ms)
        from purged p,
             lateral (select order_id, workflow from orderflow_ended_runs
                      where run_id = p.run_id limit 1) r,
             lateral (select from orderflow_runs
                      where order_id = r.order_id and workflow || '' = r.workflow
                        and run_id <> p.run_id limit 1) recurs
        where p.state = 'completed'
          -- A longer key would exceed an index row. Real names are shorter.
          and octet_length(r.order_id || r.workflow || p.step) <= 2600
        group by 1, 2, 3
        on conflict (order_id, workflow, step) do update
        set runs = totals.runs + excluded.runs, sum_ms = totals.sum_ms + excluded.sum_ms,
            min_ms = least(totals.min_ms, excluded.min_ms),
            max_ms = greatest(totals.max_ms, excluded.max_ms))
      select count(*) from purged\
      """;

  private static final String PURGE_STEPS_SQL =
      """
      with purged as (
        delete from orderflow_ended_steps
        where ctid = any (array(select ctid from orderflow_ended_steps where run_id = any (?) limit ?))
        returning run_id, step, state, duration_ms as ms)
      """
          + UPSERT_TOTALS_SQL;

  private static final String PURGE_ATTEMPTS_SQL =
      """
      delete from orderflow_retried_attempts
      where ctid = any (array(select ctid from orderflow_retried_attempts where run_id = any (?) limit ?))\
      """;

  private static final String PURGE_RUNS_SQL =
      """
      with purged as (
        delete from orderflow_ended_runs where run_id = any (?)
        returning run_id, '' as step, state, duration_ms as ms)
      """
          + UPSERT_TOTALS_SQL;

  private static final String DELETE_ORPHANED_TOTALS_SQL =
      """
      delete from orderflow_purged_durations totals
      where order_id = any (?)
        and (select true from orderflow_runs
             where order_id = totals.order_id and workflow || '' = totals.workflow limit 1) is null\
      """;

  private static final String PURGE_MINUTE_ROLLUPS_SQL =
      """
      delete from {0} where ctid = any (array(
        select ctid from {0} where span = 'minute' and period < {1} limit {2}))\
      """;

  private final Duration retention;
  private final Clock clock;

  public RetentionTask(TransactionRunner transactionRunner, Duration retention, Clock clock) {
    super(transactionRunner, RETENTION);
    this.retention = retention;
    this.clock = clock;
  }

  @Override
  boolean processBatch(DSLContext sql, Connection connection) {
    Instant cutoff = SqlValueSanitizer.clampInstant(clock.instant().minus(retention));
    sql.update(RETENTION)
        .set(RETENTION.PURGED_BEFORE, DSL.greatest(RETENTION.PURGED_BEFORE, DSL.val(cutoff)))
        .execute();
    return purgeRuns(sql, cutoff)
        || purgeMinuteRollups(sql, DURATIONS, cutoff)
        || purgeMinuteRollups(sql, ACTIVITY, cutoff);
  }

  private static boolean purgeRuns(DSLContext sql, Instant cutoff) {
    var runs =
        sql.select(ENDED_RUNS.RUN_ID, ENDED_RUNS.ORDER_ID)
            .from(ENDED_RUNS)
            .where(ENDED_RUNS.END_TIME.lt(cutoff))
            .orderBy(ENDED_RUNS.END_TIME)
            .limit(MAX_RUNS_PER_BATCH)
            .fetch();
    if (runs.isEmpty()) {
      return false;
    }
    Object runIds = runs.intoArray(ENDED_RUNS.RUN_ID);
    if (sql.execute(PURGE_ATTEMPTS_SQL, runIds, MAX_ROWS_PER_BATCH) == MAX_ROWS_PER_BATCH
        || sql.fetchSingle(PURGE_STEPS_SQL, runIds, MAX_ROWS_PER_BATCH).get(0, Integer.class)
            == MAX_ROWS_PER_BATCH) {
      return true;
    }
    sql.fetchSingle(PURGE_RUNS_SQL, runIds);
    sql.execute(DELETE_ORPHANED_TOTALS_SQL, (Object) runs.intoArray(ENDED_RUNS.ORDER_ID));
    return runs.size() == MAX_RUNS_PER_BATCH;
  }

  private static boolean purgeMinuteRollups(DSLContext sql, Table<?> rollupTable, Instant cutoff) {
    Field<Instant> cutoffHour = DSL.val(RollupGranularity.HOUR.floor(cutoff));
    return sql.execute(
            PURGE_MINUTE_ROLLUPS_SQL, rollupTable, cutoffHour, DSL.val(MAX_ROWS_PER_BATCH))
        == MAX_ROWS_PER_BATCH;
  }
}
