package io.orderflow.report.ingest;

import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * Runs {@code ANALYZE} on a table that a burst has filled while its statistics still report it as
 * empty. Autovacuum may take a minute to do so, and until then a join in a view would be a
 * quadratic nested loop.
 */
final class TableAnalyzer {
  private static final int CHECK_INTERVAL_TRANSITIONS = 500;

  /**
   * Adds this connection's recent inserts and deletes, which the live tuple count does not include
   * yet.
   */
  private static final String STALE_TABLES_SQL =
      """
      select relname from pg_class
      where oid = any ('{orderflow_open_runs, orderflow_open_steps,
                         orderflow_ended_runs, orderflow_ended_steps}'::regclass[])
        and reltuples < 500
        and pg_stat_get_live_tuples(oid) + pg_stat_get_xact_tuples_inserted(oid)
            - pg_stat_get_xact_tuples_deleted(oid) > 1000\
      """;

  private long transitionsSinceCheck;

  /**
   * Analyzes the tables with stale statistics, checking once per {@code
   * CHECK_INTERVAL_TRANSITIONS}. Call it in the transaction that wrote the rows, so that no reader
   * sees them before the statistics.
   */
  void analyzeStaleTables(long transitionCount, DSLContext sql) {
    transitionsSinceCheck += transitionCount;
    if (transitionsSinceCheck < CHECK_INTERVAL_TRANSITIONS) {
      return;
    }
    transitionsSinceCheck = 0;
    for (String table : sql.fetch(STALE_TABLES_SQL).getValues(0, String.class)) {
      sql.execute("analyze (skip_locked) {0}", DSL.name(table));
    }
  }
}
