package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_STEPS;

import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * The number of orders at a step, gate, sync point or job, and the ids of the first few.
 *
 * @param count each {@code foreach} item counts separately
 * @param exact false if counting stopped at {@code count} and there are more
 * @param orderIds the orders that arrived first
 */
@Schema(name = "io.orderflow.report.lookup.Crowd")
public record OrderSample(long count, boolean exact, List<String> orderIds) {
  static final OrderSample EMPTY = new OrderSample(0, true, List.of());

  /** A subquery for the order id of a row of {@code OPEN_STEPS}. */
  static final Field<String> ORDER_ID =
      DSL.field(
          DSL.select(OPEN_RUNS.ORDER_ID)
              .from(OPEN_RUNS)
              .where(OPEN_RUNS.RUN_ID.eq(OPEN_STEPS.RUN_ID)));

  private static final int MAX_ORDER_IDS = 12;
  private static final int MAX_COUNT = 50_000;

  /**
   * Counts and samples the open steps that match {@code condition}. Use it where no rollup has the
   * count.
   */
  static OrderSample fetchSample(DSLContext sql, Condition condition) {
    int count =
        sql.fetchCount(DSL.selectOne().from(OPEN_STEPS).where(condition).limit(MAX_COUNT + 1));
    return new OrderSample(
        Math.min(count, MAX_COUNT),
        count <= MAX_COUNT,
        fetchSample(sql, condition, count).orderIds());
  }

  /**
   * Samples the open steps that match {@code condition}, whose {@code count} is known. An index
   * must return them by start time.
   */
  static OrderSample fetchSample(DSLContext sql, Condition condition, long count) {
    if (count == 0) {
      return EMPTY;
    }
    return new OrderSample(
        count,
        true,
        sql.select(ORDER_ID)
            .from(OPEN_STEPS)
            .where(condition)
            .orderBy(OPEN_STEPS.START_TIME)
            .limit(MAX_ORDER_IDS)
            .fetch(ORDER_ID));
  }

  public long countUnlisted() {
    return count - orderIds.size();
  }
}
