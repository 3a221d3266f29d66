package io.orderflow.cli.terminal;

import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Strings;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import picocli.CommandLine.TypeConversionException;

/** Parses option values. The error messages show a valid example. */
public final class Converters {
  private Converters() {}

  public static Duration parseDuration(String text) {
    return Durations.parse(text)
        .orElseThrow(
            () -> createConversionError(text, "a duration: " + Durations.FORMAT_DESCRIPTION));
  }

  public static Instant parseInstant(String text) {
    try {
      return OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeParseException _) {
      throw createConversionError(
          text, "a time with a zone, like 2027-01-31T08:00:00Z or 2027-01-31T09:00+01:00");
    }
  }

  public static LocalDate parseDate(String text) {
    try {
      return LocalDate.parse(text);
    } catch (DateTimeParseException _) {
      throw createConversionError(text, "a day like 2027-01-31");
    }
  }

  private static TypeConversionException createConversionError(String text, String expected) {
    return new TypeConversionException(Strings.quote(text) + " is not " + expected);
  }
}
