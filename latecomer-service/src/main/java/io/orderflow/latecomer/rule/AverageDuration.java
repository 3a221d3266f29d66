package io.orderflow.latecomer.rule;

import java.util.Collection;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The mean duration of a workflow's most recent completed runs. */
public record AverageDuration(long durationMs, int sampleCount) {
  /**
   * Returns the average of the {@code count} most recently ended runs, or of all if there are
   * fewer. Returns null if {@code durations} is empty.
   */
  public static @Nullable AverageDuration ofLast(int count, Collection<RunDuration> durations) {
    var statistics =
        durations.stream()
            .sorted(Comparator.comparingLong(RunDuration::endedMs).reversed())
            .limit(count)
            .mapToLong(RunDuration::durationMs)
            .summaryStatistics();
    return statistics.getCount() == 0
        ? null
        : new AverageDuration(Math.round(statistics.getAverage()), (int) statistics.getCount());
  }
}
