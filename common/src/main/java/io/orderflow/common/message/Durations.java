package io.orderflow.common.message;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats durations in workflow syntax. */
public final class Durations {
  public static final String FORMAT_DESCRIPTION =
      "500ms, 30s, 5m, 2h, 1d or ISO-8601 (PT1H30M), up to 100 years";

  private static final Duration MAX_DURATION = Duration.ofDays(36_525);
  private static final Pattern SHORT_FORMAT_PATTERN = Pattern.compile("(\\d{1,12}) ?(ms|s|m|h|d)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS);

  private Durations() {}

  /** Formats {@code duration} in the largest unit that divides it evenly. */
  public static String format(Duration duration) {
    long millis = duration.toMillis();
    for (String unitSuffix : List.of("d", "h", "m", "s")) {
      long unitMillis = requireNonNull(UNITS.get(unitSuffix)).getDuration().toMillis();
      if (millis > 0 && millis % unitMillis == 0) {
        return millis / unitMillis + unitSuffix;
      }
    }
    return millis + "ms";
  }

  /** Parses {@code text}. Returns empty unless it matches {@link #FORMAT_DESCRIPTION}. */
  public static Optional<Duration> parse(String text) {
    Matcher shortFormatMatcher = SHORT_FORMAT_PATTERN.matcher(text);
    try {
      Duration duration =
          shortFormatMatcher.matches()
              ? Duration.of(
                  Long.parseLong(shortFormatMatcher.group(1)),
                  UNITS.get(shortFormatMatcher.group(2)))
              : Duration.parse(text);
      return Optional.of(duration)
          .filter(parsed -> !parsed.isNegative() && parsed.compareTo(MAX_DURATION) <= 0);
    } catch (DateTimeParseException _) {
      return Optional.empty();
    }
  }
}
