package io.orderflow.common.alert;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check.
 *
 * @param rule a readable description of the check's settings
 * @param asOf the latest engine watermark that the service has read; null before the first
 * @param complete false if some partitions did not respond; {@code warnings} names them
 * @param warnings conditions that affect the result, such as a stalled watermark
 * @param total the number of late runs; {@code latecomers} contains at most {@link #MAX_ROWS} of
 *     them
 * @param deleteRequested the run ids for which this check sent a delete event
 */
@Schema(name = "io.orderflow.common.latecomer.LatecomerList")
public record CheckResult(
    String check,
    String rule,
    String action,
    @Nullable Instant asOf,
    boolean complete,
    List<String> warnings,
    long total,
    List<Latecomer> latecomers,
    List<SyncPoint> syncPoints,
    List<String> deleteRequested) {

  public static final int MAX_ROWS = 10_000;

  /** The end of the warning about lost transitions. */
  public static final String GAP_WARNING_SUFFIX = "Accept the loss with: orderflow gaps accept";

  public static boolean isGapWarning(String warning) {
    return warning.endsWith(GAP_WARNING_SUFFIX);
  }

  /**
   * A session of a sync step at which a latecomer waits.
   *
   * @param waiting the waiting orders, late or not; at most {@link #MAX_ORDERS} ids for each
   *     workflow
   * @param lacks the number of orders still missing, by workflow
   */
  @Schema(name = "io.orderflow.common.latecomer.LatecomerList.SyncPoint")
  public record SyncPoint(
      String name, String session, List<Waiting> waiting, Map<String, Integer> lacks) {
    public static final int MAX_ORDERS = 20;
  }

  /**
   * The orders of one workflow that wait at a sync point.
   *
   * @param suspended how many of {@code count} are suspended, and so excluded from matching
   */
  @Schema(name = "io.orderflow.common.latecomer.LatecomerList.Waiting")
  public record Waiting(String workflow, int count, int suspended, List<String> orderIds) {}
}
