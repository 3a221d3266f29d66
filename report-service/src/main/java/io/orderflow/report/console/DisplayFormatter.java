package io.orderflow.report.console;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import java.text.NumberFormat;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Formats numbers, durations and times for the templates. A null number, duration or time is shown
 * as a dash.
 */
final class DisplayFormatter {
  private static final String NULL_PLACEHOLDER = "–";
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);
  private static final DateTimeFormatter DATE_TIME_FORMAT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  private final Clock clock;

  DisplayFormatter(Clock clock) {
    this.clock = clock;
  }

  public ZoneId getZone() {
    return clock.getZone();
  }

  public Instant getCurrentTime() {
    return clock.instant();
  }

  public String formatNumber(@Nullable Long value) {
    return value == null ? NULL_PLACEHOLDER : String.format(Locale.ROOT, "%,d", value);
  }

  /** Formats a count with its noun, such as "1 order" or "2 orders". */
  public String formatCount(long value, String noun) {
    return formatNumber(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** Formats {@code value} in at most five characters, such as "12K", for fixed-width elements. */
  public String formatCompactNumber(long value) {
    return NumberFormat.getCompactNumberInstance(Locale.US, NumberFormat.Style.SHORT).format(value);
  }

  public String formatDuration(@Nullable Number millis) {
    if (millis == null) {
      return NULL_PLACEHOLDER;
    }
    var duration = Duration.ofMillis(Math.max(0, Math.round(millis.doubleValue())));
    if (duration.toSeconds() == 0) {
      return duration.toMillis() + " ms";
    }
    if (duration.toMinutes() == 0) {
      int tenths = duration.toSeconds() < 10 ? duration.toMillisPart() / 100 : 0;
      return duration.toSeconds() + (tenths == 0 ? "" : "." + tenths) + " s";
    }
    if (duration.toHours() == 0) {
      return formatTwoUnits(duration.toMinutes(), "min", duration.toSecondsPart(), "s");
    }
    return duration.toDays() == 0
        ? formatTwoUnits(duration.toHours(), "h", duration.toMinutesPart(), "min")
        : formatTwoUnits(duration.toDays(), "d", duration.toHoursPart(), "h");
  }

  public String formatElapsed(@Nullable Instant startTime) {
    return startTime == null
        ? NULL_PLACEHOLDER
        : formatDuration(Duration.between(startTime, getCurrentTime()).toMillis());
  }

  /** Formats the time of day, with the date unless it is today. */
  public String formatTime(@Nullable Instant instant) {
    if (instant == null) {
      return NULL_PLACEHOLDER;
    }
    var zonedTime = instant.atZone(getZone());
    return zonedTime.format(
        zonedTime.toLocalDate().equals(LocalDate.now(clock)) ? TIME_FORMAT : DATE_TIME_FORMAT);
  }

  /** Formats an ISO-8601 string, such as the due time of a retry, like {@link #formatTime}. */
  public String formatIsoTime(String isoInstant) {
    return formatTime(Instant.parse(isoInstant));
  }

  public String truncateText(@Nullable String text, int maxChars) {
    return text == null ? "" : Strings.truncate(text, maxChars);
  }

  public String formatJson(JsonNode value) {
    return Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value);
  }

  private static String formatTwoUnits(
      long majorValue, String majorUnit, int minorValue, String minorUnit) {
    return majorValue
        + " "
        + majorUnit
        + (minorValue == 0 ? "" : " " + minorValue + " " + minorUnit);
  }
}
