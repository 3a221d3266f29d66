package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static io.orderflow.report.jooq.Tables.OPEN_STEP_COUNTS;

import io.orderflow.common.http.Page;
import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Transition;
import io.orderflow.report.storage.StepIndexRanges;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries the orders that are inside a group step or wait to enter it. */
@Component
public class GateQueries {
  private static final int MAX_SCANNED_WAITERS = 500;
  private static final int MAX_NEXT_KEYS = 10;
  private static final Field<Long> HOLDER_COUNT = sumStepsWithReason("");
  private static final Field<Long> WAITER_COUNT = sumStepsWithReason(Transition.Wait.GROUP);

  /**
   * The gate of a group step.
   *
   * @param key the group key of the orders inside
   * @param nextKeys the group keys of the orders that have waited longest
   */
  @Schema(name = "io.orderflow.report.lookup.GateQueries.Gate")
  public record Gate(
      String workflow,
      String step,
      @Nullable String key,
      OrderSample inside,
      OrderSample waiting,
      List<String> nextKeys) {}

  private final DSLContext sql;

  GateQueries(DSLContext sql) {
    this.sql = sql;
  }

  /** Lists the non-empty gates, sorted by workflow and step. */
  public Page<Gate> listGates(@Nullable String after, int limit) {
    Condition afterCursor =
        Cursor.toCondition(
            after,
            cursor ->
                DSL.row(OPEN_STEP_COUNTS.WORKFLOW, OPEN_STEP_COUNTS.STEP)
                    .gt(cursor.getString(0), cursor.getString(1)));
    return Page.of(
        fetchGates(afterCursor, limit + 1),
        limit,
        gate -> Cursor.encodeKey(gate.workflow(), gate.step()));
  }

  public Optional<Gate> findGate(String workflow, String step) {
    return fetchGates(OPEN_STEP_COUNTS.WORKFLOW.eq(workflow).and(OPEN_STEP_COUNTS.STEP.eq(step)), 1)
        .stream()
        .findFirst();
  }

  private List<Gate> fetchGates(Condition condition, int limit) {
    return sql.select(OPEN_STEP_COUNTS.WORKFLOW, OPEN_STEP_COUNTS.STEP, HOLDER_COUNT, WAITER_COUNT)
        .from(OPEN_STEP_COUNTS)
        .where(
            condition,
            OPEN_STEP_COUNTS.KIND.eq(StepKind.GROUP.getWireName()),
            OPEN_STEP_COUNTS.STEPS.gt(0L))
        .groupBy(OPEN_STEP_COUNTS.WORKFLOW, OPEN_STEP_COUNTS.STEP)
        .orderBy(OPEN_STEP_COUNTS.WORKFLOW, OPEN_STEP_COUNTS.STEP)
        .limit(limit)
        .fetch()
        .map(row -> fetchGate(row.value1(), row.value2(), row.value3(), row.value4()));
  }

  private Gate fetchGate(String workflow, String step, long holderCount, long waiterCount) {
    Condition isHolder =
        StepIndexRanges.createRangeCondition(workflow, step, "running")
            .and(OPEN_STEPS.KIND.eq(StepKind.GROUP.getWireName()));
    Condition isWaiter =
        StepIndexRanges.createRangeCondition(workflow, step, "waiting")
            .and(OPEN_STEPS.REASON.eq(Transition.Wait.GROUP));
    return new Gate(
        workflow,
        step,
        holderCount == 0 ? null : fetchGroupKeys(isHolder, 1).findFirst().orElse(null),
        OrderSample.fetchSample(sql, isHolder, holderCount),
        OrderSample.fetchSample(sql, isWaiter, waiterCount),
        waiterCount == 0
            ? List.of()
            : fetchGroupKeys(isWaiter, MAX_SCANNED_WAITERS).limit(MAX_NEXT_KEYS).toList());
  }

  private Stream<String> fetchGroupKeys(Condition condition, int maxRows) {
    return sql
        .select(OPEN_STEPS.GROUP_KEY)
        .from(OPEN_STEPS)
        .where(condition)
        .orderBy(OPEN_STEPS.START_TIME)
        .limit(maxRows)
        .fetch(OPEN_STEPS.GROUP_KEY)
        .stream()
        .filter(Objects::nonNull)
        .distinct();
  }

  private static Field<Long> sumStepsWithReason(String reason) {
    return ColumnMappers.sumOrZero(
        DSL.when(OPEN_STEP_COUNTS.REASON.eq(reason), OPEN_STEP_COUNTS.STEPS));
  }
}
