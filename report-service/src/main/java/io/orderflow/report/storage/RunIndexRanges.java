package io.orderflow.report.storage;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;

import java.util.List;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The index ranges of open runs: one for each plan day, workflow and state, sorted by run id. */
public final class RunIndexRanges {
  /** The run id, with the collation of the index. */
  public static final Field<String> RUN_ID = OPEN_RUNS.RUN_ID.collate("POSIX");

  private static final Field<Long> HASH = DSL.field(DSL.name("hash"), Long.class);

  /** Selects the open runs in the current range of {@link #selectRanges}. */
  public static final Condition IN_CURRENT_RANGE =
      OPEN_RUNS
          .PLAN_DAY
          .eq(TopKMergeQuery.getRangeColumn(PLAN_COUNTS.PLAN_DAY))
          .and(
              TopKMergeQuery.hashNames(OPEN_RUNS.WORKFLOW, OPEN_RUNS.STATE)
                  .eq(TopKMergeQuery.getRangeColumn(HASH)));

  private RunIndexRanges() {}

  /**
   * Selects the ranges that may contain a run.
   *
   * @param planCountsCondition a condition on {@code PLAN_COUNTS}
   * @param state an open state, or null for all open states
   */
  public static Select<Record> selectRanges(Condition planCountsCondition, @Nullable String state) {
    return Stream.of(
            PLAN_COUNTS.SCHEDULED,
            PLAN_COUNTS.RUNNING,
            PLAN_COUNTS.SUSPENDED,
            PLAN_COUNTS.TERMINATING)
        .filter(countColumn -> state == null || countColumn.getName().equals(state))
        .<Select<Record>>map(countColumn ->
            DSL.select(
                    List.of(
                        PLAN_COUNTS.PLAN_DAY,
                        TopKMergeQuery.hashNames(
                                PLAN_COUNTS.WORKFLOW, DSL.inline(countColumn.getName()))
                            .as(HASH)))
                .from(PLAN_COUNTS)
                .where(planCountsCondition, countColumn.gt(0L)))
        .reduce(Select::unionAll)
        .orElseThrow();
  }
}
