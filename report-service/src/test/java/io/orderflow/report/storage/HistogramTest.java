package io.orderflow.report.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistogramTest {
  @Test
  void percentilesOfASmallSetAreExact() {
    Histogram odd =
        Histogram.of(LongStream.range(0, 250).map(value -> 100_001 + 2 * value).toArray());
    Histogram even =
        Histogram.of(LongStream.range(0, 250).map(value -> 100_002 + 2 * value).toArray());
    Histogram merged = odd.plus(even);
    assertThat(Stream.of(50, 95, 99).map(merged::getPercentileMs))
        .containsExactly(100_250L, 100_475L, 100_495L);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void mergedLargeSetHasExactTotalsAndPercentilesWithinTwoPercent(int seed) {
    var random = new Random(seed);
    long[] durationsMs =
        random.doubles(50_000).mapToLong(value -> (long) Math.exp(value * 4 * seed)).toArray();
    Histogram merged = Histogram.of(durationsMs[0]);
    for (int from = 1, to; from < durationsMs.length; from = to) {
      to = Math.min(durationsMs.length, from + 1 + random.nextInt(1_000));
      merged = merged.plus(Histogram.of(Arrays.copyOfRange(durationsMs, from, to)));
    }

    Arrays.sort(durationsMs);
    assertThat(List.of(merged.getSampleCount(), merged.getMinMs(), merged.getMaxMs()))
        .containsExactly(50_000L, durationsMs[0], durationsMs[49_999]);
    assertThat(merged.getAverageMs().doubleValue())
        .isCloseTo(Arrays.stream(durationsMs).average().orElseThrow(), withinPercentage(0.01));
    for (int percent = 1; percent < 100; percent++) {
      assertThat(merged.getPercentileMs(percent))
          .isCloseTo(durationsMs[500 * percent - 1], withinPercentage(2));
    }
  }
}
