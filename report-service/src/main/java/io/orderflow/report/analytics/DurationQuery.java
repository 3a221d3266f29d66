package io.orderflow.report.analytics;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.http.DurationReport;
import io.orderflow.report.storage.Histogram;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.time.Instant;
import org.jooq.Condition;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/**
 * Selects the durations to report. A completed run or step counts at its end time.
 *
 * @param step null for whole runs, or {@code *} for each step
 * @param orderId null to aggregate all orders, or {@code *} for each id
 * @param to exclusive
 * @param after the last order id of the previous page
 * @param limit the maximum number of order ids on a page
 */
public record DurationQuery(
    String workflow,
    @Nullable String step,
    @Nullable String orderId,
    @Nullable Instant from,
    @Nullable Instant to,
    @Nullable String after,
    int limit) {
  public static final String WILDCARD = "*";

  public DurationQuery {
    PageBounds.validateBounds(0, limit);
    if (from != null && to != null && !from.isBefore(to)) {
      throw new IllegalArgumentException(
          "from is " + from + ", but must be before to, " + to + ".");
    }
    workflow = SqlValueSanitizer.sanitizeKey(workflow);
    step = "".equals(step) ? null : SqlValueSanitizer.sanitizeNullableKey(step);
    orderId = "".equals(orderId) ? null : SqlValueSanitizer.sanitizeNullableKey(orderId);
    after = SqlValueSanitizer.sanitizeNullableKey(after);
  }

  boolean coversAllTime() {
    return from == null && to == null;
  }

  TimeRange toTimeRange() {
    return new TimeRange(
        SqlValueSanitizer.clampInstant(from == null ? Instant.MIN : from),
        SqlValueSanitizer.clampInstant(to == null ? Instant.MAX : to));
  }

  /**
   * Returns the condition for the requested steps. In {@code column}, an empty string stands for
   * whole runs.
   */
  Condition createStepCondition(Field<String> column) {
    return WILDCARD.equals(step)
        ? column.ne(Histogram.RUN_LEVEL_STEP)
        : column.eq(requireNonNullElse(step, Histogram.RUN_LEVEL_STEP));
  }

  DurationReport.Row createRow(String step, @Nullable String orderId, Histogram durations) {
    return new DurationReport.Row(
        workflow,
        step.equals(Histogram.RUN_LEVEL_STEP) ? null : step,
        orderId,
        durations.getSampleCount(),
        durations.getMinMs(),
        durations.getMaxMs(),
        durations.getAverageMs(),
        durations.getPercentileMs(50),
        durations.getPercentileMs(95),
        durations.getPercentileMs(99));
  }
}
