package io.orderflow.latecomer.rule;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A check bound to one workflow, plan day and clock value. Lateness is monotonic: a run that
 * started earlier is at least as late.
 */
public record LatenessThreshold(
    CheckConfig check, EngineClock clock, @Nullable AverageDuration average, long planDayEndMs) {

  /** Returns the cutoff: runs whose {@link StartTime#uptimeMs} is below it are late. */
  public long computeCutoffUptimeMs() {
    long cutoffMs = 0;
    if (average != null) {
      cutoffMs =
          Math.max(
              cutoffMs,
              clock.computeUptimeAtWatermark()
                  - check.computeThresholdMs(average.durationMs())
                  + 1);
    }
    if (isPastPlanDay()) {
      cutoffMs =
          Math.max(cutoffMs, clock.computeUptimeAtWatermark() - check.minExcess().toMillis() + 1);
    }
    return cutoffMs;
  }

  /** Returns the lateness of a late run that started at {@code startTime}. */
  public LatenessResult measureLateness(StartTime startTime) {
    long durationMs = clock.watermarkMs() - startTime.wallClockMs();
    long excessMs = 0;
    if (average != null && exceedsThreshold(startTime, average)) {
      excessMs = durationMs - average.durationMs();
    }
    if (isPastPlanDay()) {
      excessMs = Math.max(excessMs, clock.watermarkMs() - planDayEndMs);
    }
    return new LatenessResult(check.name(), durationMs, average, excessMs, isPastPlanDay());
  }

  /**
   * Returns false if {@link #canDeleteRun} is false for every run, or the check does not delete.
   */
  public boolean canDeleteAnyRun() {
    return check.deletes() && (isPastPlanDay() || hasFullHistory());
  }

  /**
   * Returns whether a late run may be deleted: either it exceeds the average of a full set of
   * predecessors, or it would have missed its plan day even without engine downtime.
   */
  public boolean canDeleteRun(StartTime startTime) {
    return (hasFullHistory() && exceedsThreshold(startTime, requireNonNull(average)))
        || (isPastPlanDay()
            && startTime.wallClockMs() + computeUptimeSince(startTime) >= planDayEndMs);
  }

  private boolean hasFullHistory() {
    return average != null && average.sampleCount() >= check.predecessors();
  }

  private boolean exceedsThreshold(StartTime startTime, AverageDuration baseline) {
    return computeUptimeSince(startTime) >= check.computeThresholdMs(baseline.durationMs());
  }

  private long computeUptimeSince(StartTime startTime) {
    return clock.computeUptimeAtWatermark() - startTime.uptimeMs();
  }

  private boolean isPastPlanDay() {
    return check.pastPlanDay()
        && clock.watermarkMs() - planDayEndMs >= check.minExcess().toMillis();
  }
}
