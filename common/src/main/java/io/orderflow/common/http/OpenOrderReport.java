package io.orderflow.common.http;

import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page of the running or the suspended orders, sorted by excess over the average, descending.
 *
 * @param total the number of rows on all pages
 * @param hiddenOrders the number of orders that the kind or job filter excludes
 * @param hiddenOrdersExact false if there are too many to count, so that {@code hiddenOrders} is an
 *     upper bound
 */
@Schema(name = "io.orderflow.common.report.OpenOrderReport")
public record OpenOrderReport(
    List<Row> rows, long total, long hiddenOrders, boolean hiddenOrdersExact) {

  /**
   * An open step, or a run that is suspended between steps.
   *
   * @param state the state of the run
   * @param warning true if the step exceeds its average by more than the requested percentage
   * @param reason set only in the list of suspended orders, like {@code waitingOn}
   */
  @Schema(name = "io.orderflow.common.report.OpenOrderReport.Row")
  public record Row(
      String orderId,
      String runId,
      String workflow,
      String state,
      @Nullable String step,
      @Nullable String kind,
      @Nullable String job,
      Instant startTime,
      long elapsedMs,
      @Nullable BigDecimal avgMs,
      @Nullable BigDecimal excessPercent,
      boolean warning,
      @Nullable String reason,
      @Nullable String waitingOn) {}
}
