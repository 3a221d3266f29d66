package io.orderflow.report.analytics;

import static io.orderflow.report.jooq.Tables.OPEN_STEP_COUNTS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.orderflow.common.message.Transition.Wait;
import io.orderflow.report.storage.TransactionRunner;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/**
 * Registers gauges for the open orders and waiting steps of the whole system, read from the
 * rollups.
 */
@Component
final class OpenOrderMetrics implements MeterBinder {
  /**
   * Gauges return NaN for this long after a failure. Otherwise each would wait for a connection,
   * and together they would exceed the scrape timeout.
   */
  private static final Duration FAILURE_BACKOFF = Duration.ofSeconds(10);

  private final TransactionRunner transactionRunner;
  private volatile Instant backoffEnd = Instant.MIN;

  OpenOrderMetrics(TransactionRunner transactionRunner) {
    this.transactionRunner = transactionRunner;
  }

  @Override
  public void bindTo(MeterRegistry meterRegistry) {
    for (var stateColumn :
        List.of(
            PLAN_COUNTS.SCHEDULED,
            PLAN_COUNTS.RUNNING,
            PLAN_COUNTS.SUSPENDED,
            PLAN_COUNTS.TERMINATING)) {
      Gauge.builder(
              "orderflow.report.open.orders",
              () -> fetchSum(PLAN_COUNTS, stateColumn, DSL.noCondition()))
          .description(
              "Open runs; suspended and terminating ones also count as scheduled or running")
          .tag("state", stateColumn.getName())
          .register(meterRegistry);
    }
    var counts = OPEN_STEP_COUNTS;
    for (String reason : List.of(Wait.GROUP, Wait.SYNC, Wait.STOPPED_JOB, Wait.RETRY)) {
      Gauge.builder(
              "orderflow.report.waiting.steps",
              () -> fetchSum(counts, counts.STEPS, counts.REASON.eq(reason)))
          .description("Steps that wait")
          .tag("reason", reason)
          .register(meterRegistry);
    }
  }

  private double fetchSum(Table<?> table, Field<Long> countColumn, Condition condition) {
    if (Instant.now().isBefore(backoffEnd)) {
      return Double.NaN;
    }
    try {
      return transactionRunner.runReadOnly(sql ->
          sql.select(DSL.sum(countColumn))
              .from(table)
              .where(condition)
              .fetchSingle(0, double.class));
    } catch (DataAccessException _) {
      backoffEnd = Instant.now().plus(FAILURE_BACKOFF);
      return Double.NaN;
    }
  }
}
