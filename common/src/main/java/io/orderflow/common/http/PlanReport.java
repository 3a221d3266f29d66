package io.orderflow.common.http;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The daily plan. {@code rows} count all orders; the two order lists hold one page each.
 *
 * @param scheduled the day's orders that have not started, earliest first
 * @param carriedOver the orders of earlier days that are still open, oldest first
 */
@Schema(name = "io.orderflow.common.report.PlanReport")
public record PlanReport(
    LocalDate day, List<Row> rows, List<Order> scheduled, List<Order> carriedOver) {

  /**
   * The run counts of one workflow for the day.
   *
   * @param running runs that have started and not ended
   * @param suspended how many of the scheduled and running runs are suspended
   * @param terminating how many of the running runs are terminating
   * @param carriedOver open runs of earlier days, which no other count includes
   */
  @Schema(name = "io.orderflow.common.report.PlanReport.Row")
  public record Row(
      String workflow,
      long scheduled,
      long running,
      long suspended,
      long terminating,
      long completed,
      long failed,
      long cancelled,
      long deleted,
      long carriedOver) {}

  /** An open run. */
  @Schema(name = "io.orderflow.common.report.PlanReport.Order")
  public record Order(
      String orderId,
      String runId,
      String workflow,
      LocalDate planDay,
      String state,
      @Nullable Instant scheduledFor,
      @Nullable Instant startTime) {}
}
