package io.orderflow.engine.workflow.expression;

import io.orderflow.common.message.DateTimes;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses timestamps and durations. Each method returns null if the text has another format. */
final class TimeParser {
  /** Bounds the parsing cost. No valid timestamp or duration needs more characters. */
  private static final int MAX_LENGTH = 100;

  private static final int DATE_LENGTH = "2027-01-31".length();

  private static final Pattern DURATION_PART =
      Pattern.compile("\\G(\\d++\\.?+\\d*+|\\.\\d++) ?(ns|[uµμ]s|ms|s|m|h|d)");

  private TimeParser() {}

  /** Parses a date or a date-time. {@code defaultZone} applies if the text has no offset. */
  static @Nullable Instant parseTimestamp(String text, ZoneId defaultZone) {
    if (text.length() > MAX_LENGTH) {
      return null;
    }
    try {
      if (text.length() == DATE_LENGTH) {
        return LocalDate.parse(text).atStartOfDay(defaultZone).toInstant();
      }
      TemporalAccessor parsed = DateTimes.INPUT_FORMAT.parse(text);
      return parsed.isSupported(ChronoField.OFFSET_SECONDS)
          ? OffsetDateTime.from(parsed).toInstant()
          : LocalDateTime.from(parsed).atZone(defaultZone).toInstant();
    } catch (DateTimeException _) {
      return null;
    }
  }

  /** Tests cheaply whether {@code text} starts like a date that is followed by a time of day. */
  static boolean hasDateTimePrefix(String text) {
    return text.length() >= "2027-01-31T08:00".length()
        && text.charAt(4) == '-'
        && text.charAt(7) == '-'
        && text.charAt(13) == ':';
  }

  /** Parses ISO-8601, or CEL's format ({@code -1h30m}, {@code 1.5s}) with the extra unit d. */
  static @Nullable Duration parseDuration(String text) {
    if (text.length() > MAX_LENGTH) {
      return null;
    }
    boolean isNegative = text.startsWith("-");
    String magnitude = text.substring((isNegative || text.startsWith("+")) ? 1 : 0);
    try {
      if (magnitude.regionMatches(true, 0, "P", 0, 1)) {
        return Duration.parse(text);
      }
      Duration sum = magnitude.equals("0") ? Duration.ZERO : sumParts(magnitude);
      return (sum != null && isNegative) ? sum.negated() : sum;
    } catch (DateTimeParseException | ArithmeticException _) {
      return null;
    }
  }

  private static @Nullable Duration sumParts(String text) {
    BigDecimal seconds = BigDecimal.ZERO;
    int end = -1;
    for (Matcher part = DURATION_PART.matcher(text); part.find(); end = part.end()) {
      seconds = seconds.add(new BigDecimal(part.group(1)).multiply(getUnitSeconds(part.group(2))));
    }
    return end == text.length()
        ? Duration.ofSeconds(
            seconds.toBigInteger().longValueExact(),
            seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue())
        : null;
  }

  private static BigDecimal getUnitSeconds(String unit) {
    return switch (unit) {
      case "d" -> BigDecimal.valueOf(86_400);
      case "h" -> BigDecimal.valueOf(3600);
      case "m" -> BigDecimal.valueOf(60);
      case "s" -> BigDecimal.ONE;
      case "ms" -> BigDecimal.valueOf(1, 3);
      case "ns" -> BigDecimal.valueOf(1, 9);
      default -> BigDecimal.valueOf(1, 6);
    };
  }
}
