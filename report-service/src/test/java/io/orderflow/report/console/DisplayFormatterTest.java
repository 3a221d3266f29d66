package io.orderflow.report.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DisplayFormatterTest {
  private final DisplayFormatter formatter =
      new DisplayFormatter(
          Clock.fixed(Instant.parse("2027-01-31T23:30:00Z"), ZoneId.of("Europe/Oslo")));

  @ParameterizedTest
  @CsvSource({
    "-5, 0 ms",
    "999.6, 1 s",
    "1250, 1.2 s",
    "59999, 59 s",
    "61000, 1 min 1 s",
    "7200000, 2 h",
    "90000000, 1 d 1 h"
  })
  void durationHasAtMostTwoUnits(double millis, String expected) {
    assertThat(formatter.formatDuration(millis)).isEqualTo(expected);
  }

  @Test
  void timeIncludesDateUnlessTodayInPlanZone() {
    assertThat(formatter.formatTime(Instant.parse("2027-01-31T23:10:00Z"))).isEqualTo("00:10:00");
    assertThat(formatter.formatTime(Instant.parse("2027-01-31T22:50:00Z")))
        .isEqualTo("2027-01-31 23:50:00");
  }
}
