package io.orderflow.report.console.svg;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ChartTest {
  @Test
  void barsStackOnRoundedScaleAndLineSkipsNullValues() {
    Chart chart =
        Chart.of(
            List.of(
                new Chart.Column(
                    "a",
                    "",
                    List.of(new Chart.Segment("completed", 10), new Chart.Segment("failed", 5)),
                    18L),
                new Chart.Column("b", "", List.of(new Chart.Segment("completed", 0)), null)),
            1,
            Long::toString);

    assertThat(chart.valueTicks())
        .extracting(Chart.Tick::label)
        .containsExactly("0", "5", "10", "15", "20");
    assertThat(chart.bars())
        .containsExactly(
            new Chart.Bar("completed", 6, 50, 38, 50), new Chart.Bar("failed", 6, 25, 38, 25));
    assertThat(chart.linePath()).isEqualTo("M25.0 10.0h0");
  }
}
