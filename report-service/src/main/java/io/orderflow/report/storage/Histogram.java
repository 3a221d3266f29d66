package io.orderflow.report.storage;

import static io.orderflow.report.jooq.Tables.DURATIONS;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A histogram of one or more durations. Count, minimum, maximum and sum are exact. Percentiles are
 * exact for up to {@value #MAX_EXACT_VALUES} distinct durations; beyond that, each duration is
 * rounded to six significant bits, which is within 2%.
 */
public final class Histogram {
  /** The {@code step} value under which the durations of whole runs are stored. */
  public static final String RUN_LEVEL_STEP = "";

  static final int MAX_EXACT_VALUES = 500;
  private static final int SIGNIFICANT_BITS = 6;

  private final long sampleCount;
  private final long minMs;
  private final long maxMs;
  private final long sumMs;
  private final long[] valuesMs;
  private final long[] counts;

  private Histogram(long sampleCount, long minMs, long maxMs, long sumMs, Bins bins) {
    Bins boundedBins = bins.size > MAX_EXACT_VALUES ? bins.roundValues() : bins;
    this.sampleCount = sampleCount;
    this.minMs = minMs;
    this.maxMs = maxMs;
    this.sumMs = sumMs;
    this.valuesMs = Arrays.copyOf(boundedBins.values, boundedBins.size);
    this.counts = Arrays.copyOf(boundedBins.counts, boundedBins.size);
  }

  /**
   * Creates a histogram of {@code durationsMs}, which must not be empty. Sorts the array in place.
   */
  public static Histogram of(long... durationsMs) {
    Arrays.sort(durationsMs);
    int sampleCount = durationsMs.length;
    var bins = new Bins(sampleCount);
    long sumMs = 0;
    for (long durationMs : durationsMs) {
      bins.addValue(durationMs, 1);
      sumMs += durationMs;
    }
    return new Histogram(sampleCount, durationsMs[0], durationsMs[sampleCount - 1], sumMs, bins);
  }

  /** Reads the histogram columns of a row of either duration table. */
  public static Histogram of(org.jooq.Record row) {
    Long[] valuesMs = row.get(DURATIONS.VALUES_MS);
    Long[] counts = row.get(DURATIONS.COUNTS);
    var bins = new Bins(valuesMs.length);
    for (int i = 0; i < valuesMs.length; i++) {
      bins.addValue(valuesMs[i], counts[i]);
    }
    return fromTotalsAndBins(row, bins);
  }

  /**
   * Reads a row that has only count, minimum, maximum and sum. It does not contribute to
   * percentiles.
   */
  public static Histogram ofTotals(org.jooq.Record row) {
    return fromTotalsAndBins(row, new Bins(0));
  }

  private static Histogram fromTotalsAndBins(org.jooq.Record row, Bins bins) {
    return new Histogram(
        row.get(DURATIONS.RUNS),
        row.get(DURATIONS.MIN_MS),
        row.get(DURATIONS.MAX_MS),
        row.get(DURATIONS.SUM_MS),
        bins);
  }

  public Histogram plus(Histogram other) {
    var bins = new Bins(valuesMs.length + other.valuesMs.length);
    for (int i = 0, j = 0; i < valuesMs.length || j < other.valuesMs.length; ) {
      if (j == other.valuesMs.length || (i < valuesMs.length && valuesMs[i] < other.valuesMs[j])) {
        bins.addValue(valuesMs[i], counts[i++]);
      } else {
        bins.addValue(other.valuesMs[j], other.counts[j++]);
      }
    }
    return new Histogram(
        sampleCount + other.sampleCount,
        Math.min(minMs, other.minMs),
        Math.max(maxMs, other.maxMs),
        sumMs + other.sumMs,
        bins);
  }

  /** Returns the nearest-rank percentile, or null if the histogram has only totals. */
  public @Nullable Long getPercentileMs(int percent) {
    long rank = (Arrays.stream(counts).sum() * percent + 99) / 100;
    for (int i = 0; i < counts.length; i++) {
      rank -= counts[i];
      if (rank <= 0) {
        return Math.max(minMs, Math.min(valuesMs[i], maxMs));
      }
    }
    return null;
  }

  public long getSampleCount() {
    return sampleCount;
  }

  public long getMinMs() {
    return minMs;
  }

  public long getMaxMs() {
    return maxMs;
  }

  public BigDecimal getAverageMs() {
    return BigDecimal.valueOf(sumMs)
        .divide(BigDecimal.valueOf(sampleCount), 3, RoundingMode.HALF_UP);
  }

  /** Writes the histogram columns, which are the last columns of both duration tables. */
  public void writeTo(BinaryCopyWriter writer) {
    writer
        .writeInt8(sampleCount)
        .writeInt8(minMs)
        .writeInt8(maxMs)
        .writeInt8(sumMs)
        .writeInt8Array(valuesMs)
        .writeInt8Array(counts);
  }

  /** Values with their counts. Values must be added in ascending order. */
  private static final class Bins {
    final long[] values;
    final long[] counts;
    int size;

    Bins(int capacity) {
      values = new long[capacity];
      counts = new long[capacity];
    }

    void addValue(long value, long count) {
      if (size == 0 || values[size - 1] != value) {
        values[size++] = value;
      }
      counts[size - 1] += count;
    }

    /** Returns a copy with each value moved to the midpoint of its bin. Rounding is idempotent. */
    Bins roundValues() {
      var rounded = new Bins(size);
      for (int i = 0; i < size; i++) {
        long binWidth = Math.max(1, Long.highestOneBit(values[i]) >> (SIGNIFICANT_BITS - 1));
        rounded.addValue((values[i] & -binWidth) + binWidth / 2, counts[i]);
      }
      return rounded;
    }
  }
}
