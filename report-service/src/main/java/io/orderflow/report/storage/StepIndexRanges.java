package io.orderflow.report.storage;

import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static io.orderflow.report.jooq.Tables.OPEN_STEP_COUNTS;
import static org.jooq.impl.DSL.inline;

import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** The index ranges of open steps: one for each workflow, step and state, sorted by start time. */
public final class StepIndexRanges {
  /** The range key of a row of {@code OPEN_STEPS}. */
  public static final Field<Long> STEP_RANGE_KEY =
      TopKMergeQuery.hashNames(OPEN_STEPS.WORKFLOW, OPEN_STEPS.STEP, OPEN_STEPS.STATE);

  /** The range key of a row of {@code OPEN_STEP_COUNTS}. Several rows may have the same key. */
  public static final Field<Long> COUNT_RANGE_KEY =
      TopKMergeQuery.hashNames(
              OPEN_STEP_COUNTS.WORKFLOW,
              OPEN_STEP_COUNTS.STEP,
              DSL.when(OPEN_STEP_COUNTS.REASON.eq(inline("")), inline("running"))
                  .otherwise(inline("waiting")))
          .as("hash");

  /**
   * Selects the open steps in the current range of a {@link TopKMergeQuery}, whose ranges must
   * include {@link #COUNT_RANGE_KEY}.
   */
  public static final Condition IN_CURRENT_RANGE =
      STEP_RANGE_KEY.eq(TopKMergeQuery.getRangeColumn(COUNT_RANGE_KEY));

  private StepIndexRanges() {}

  /** Returns the condition for the open steps in one range. */
  public static Condition createRangeCondition(String workflow, String step, String state) {
    return STEP_RANGE_KEY.eq(
        TopKMergeQuery.hashNames(DSL.val(workflow), DSL.val(step), DSL.val(state)));
  }
}
