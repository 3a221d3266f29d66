package io.orderflow.common.message;

import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;

/** The date-time format that events and expressions accept. */
public final class DateTimes {
  /**
   * ISO-8601 with an optional offset. It also accepts the offset format of {@code date +%z}, and a
   * space instead of {@code T}, as databases write it.
   */
  public static final DateTimeFormatter INPUT_FORMAT =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendPattern("['T'][ ]")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[XXX][XX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private DateTimes() {}
}
