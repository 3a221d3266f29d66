package io.orderflow.benchmarks.harness;

import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** A histogram of durations, reported in milliseconds. */
public final class LatencyHistogram {
  private final Histogram histogramMicros = new ConcurrentHistogram(3);

  public static double measureMillis(Runnable action) {
    return measureMedianMillis(1, action);
  }

  public static double measureMedianMillis(int repetitions, Runnable action) {
    var histogram = new LatencyHistogram();
    for (int i = 0; i < repetitions; i++) {
      long startNanos = System.nanoTime();
      action.run();
      histogram.recordElapsedSince(startNanos);
    }
    return histogram.getPercentileMillis(50);
  }

  public double getPercentileMillis(double percentile) {
    return histogramMicros.getValueAtPercentile(percentile) / 1000.0;
  }

  void recordElapsedSince(long startNanos) {
    histogramMicros.recordValue((System.nanoTime() - startNanos) / 1000);
  }
}
