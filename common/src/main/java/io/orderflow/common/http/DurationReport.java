package io.orderflow.common.http;

import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Duration statistics of completed runs or steps, sorted by order id and step.
 *
 * @param from the start of the covered time range, which may be slightly before the requested one
 * @param to the exclusive end of the covered time range
 * @param nextAfter the {@code after} parameter of the next page; null if there are no more order
 *     ids
 */
@Schema(name = "io.orderflow.common.report.DurationReport")
public record DurationReport(
    List<Row> rows, @Nullable Instant from, @Nullable Instant to, @Nullable String nextAfter) {

  /**
   * The statistics of one workflow's runs, or of one step's executions.
   *
   * @param p50Ms null, like the other percentiles, if all the underlying rows have been purged
   */
  @Schema(name = "io.orderflow.common.report.DurationReport.Row")
  public record Row(
      String workflow,
      @Nullable String step,
      @Nullable String orderId,
      long runs,
      long minMs,
      long maxMs,
      BigDecimal avgMs,
      @Nullable Long p50Ms,
      @Nullable Long p95Ms,
      @Nullable Long p99Ms) {}
}
