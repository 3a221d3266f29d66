package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static org.jooq.impl.DSL.inline;

import io.orderflow.common.message.Transition;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Record4;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Counts the suspended orders at the sync points of one page. For up to {@code MAX_JOINED_WAITERS}
 * waiters it joins each waiter to its run. All larger sync points share one scan of the suspended
 * runs.
 */
final class SuspendedWaiterCounter {
  static final Condition WAITS_AT_SYNC = OPEN_STEPS.REASON.eq(inline(Transition.Wait.SYNC));

  private static final int MAX_JOINED_WAITERS = 500;
  private static final Condition IS_SUSPENDED = OPEN_RUNS.STATE.eq(inline("suspended"));
  private static final Condition SAME_RUN = OPEN_STEPS.RUN_ID.eq(OPEN_RUNS.RUN_ID);

  /** Identifies the waiters of one workflow in one session of a sync name. */
  record Key(String name, String session, String workflow) {
    Condition toCondition() {
      return DSL.and(
          WAITS_AT_SYNC,
          OPEN_STEPS.WAITING_ON.eq(name),
          OPEN_STEPS.SESSION.eq(session),
          OPEN_STEPS.WORKFLOW.eq(workflow));
    }
  }

  private final DSLContext sql;
  private @Nullable Map<Key, Integer> countsByKey;

  SuspendedWaiterCounter(DSLContext sql) {
    this.sql = sql;
  }

  int countSuspended(Key key, long waiterCount) {
    if (waiterCount <= MAX_JOINED_WAITERS) {
      return waiterCount == 0
          ? 0
          : sql.fetchCount(
              OPEN_STEPS.join(OPEN_RUNS).on(SAME_RUN), key.toCondition(), IS_SUSPENDED);
    }
    if (countsByKey == null) {
      countsByKey = fetchAllCounts();
    }
    return countsByKey.getOrDefault(key, 0);
  }

  /**
   * Counts the suspended waiters of all sync points. The lateral subquery keeps the planner from
   * starting with the waiters.
   */
  private Map<Key, Integer> fetchAllCounts() {
    var steps = OPEN_STEPS;
    var syncStepsOfRun =
        DSL.lateral(
            DSL.select(steps.WAITING_ON, steps.SESSION, DSL.count().as("items"))
                .from(steps)
                .where(SAME_RUN, WAITS_AT_SYNC, steps.SESSION.isNotNull())
                .groupBy(steps.WAITING_ON, steps.SESSION)
                .asTable(steps.getName()));
    return sql.select(
            steps.WAITING_ON,
            steps.SESSION,
            OPEN_RUNS.WORKFLOW,
            DSL.field("sum(items)", Integer.class))
        .from(OPEN_RUNS, syncStepsOfRun)
        .where(IS_SUSPENDED)
        .groupBy(steps.WAITING_ON, steps.SESSION, OPEN_RUNS.WORKFLOW)
        .fetch()
        .intoMap(row -> new Key(row.value1(), row.value2(), row.value3()), Record4::value4);
  }
}
