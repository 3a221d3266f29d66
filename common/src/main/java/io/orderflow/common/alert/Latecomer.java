package io.orderflow.common.alert;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run that a check reported as late.
 *
 * @param averageMs the average duration of the predecessors; null if there are none and the run is
 *     past its plan day
 * @param samples the number of predecessors in the average
 * @param excessMs the time over the average, or since the end of the plan day if only that makes
 *     the run late
 * @param excessPercent the excess of {@code lifetimeMs} as a percentage of the average; null
 *     without an average
 * @param waitingAt the distinct open steps; at most {@link #MAX_WAIT_LOCATIONS}
 */
@Schema(name = "io.orderflow.common.latecomer.Latecomer")
public record Latecomer(
    String orderId,
    String runId,
    String workflow,
    String check,
    Instant startedAt,
    LocalDate planDay,
    long lifetimeMs,
    @Nullable Long averageMs,
    int samples,
    long excessMs,
    @Nullable Long excessPercent,
    boolean pastPlanDay,
    boolean suspended,
    List<WaitLocation> waitingAt) {

  public static final int MAX_WAIT_LOCATIONS = 20;

  /** Sorts by {@code excessMs} descending, then by order id. */
  public static final Comparator<Latecomer> BY_EXCESS =
      Comparator.comparingLong(Latecomer::excessMs).reversed().thenComparing(Latecomer::orderId);

  /**
   * A step at which a run is waiting.
   *
   * @param step null for the reasons {@code suspended} and {@code terminating}
   * @param reason {@code group}, {@code sync}, {@code stopped-job} or {@code retry} for a waiting
   *     step, {@code suspended}, {@code terminating}, or the kind of a started step, such as {@code
   *     job}
   * @param on the group key, sync name, job name, or a task's agent or role
   */
  @Schema(name = "io.orderflow.common.latecomer.Latecomer.Place")
  public record WaitLocation(@Nullable String step, String reason, @Nullable String on) {
    public static final String SUSPENDED = "suspended";
    public static final String TERMINATING = "terminating";
  }
}
