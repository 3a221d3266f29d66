package io.orderflow.engine.workflow.expression;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.function.ToLongFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.POJONode;
import tools.jackson.databind.node.StringNode;

/**
 * Timestamp and duration functions. These types exist only during evaluation, and become ISO-8601
 * strings in the result.
 */
final class TimeFunctions {
  private static final int PARSE_COST = 20;

  // CEL's ranges. Within them, no arithmetic on two values overflows.
  private static final Instant MIN_TIMESTAMP = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant MAX_TIMESTAMP = Instant.parse("9999-12-31T23:59:59.999999999Z");
  private static final Duration MAX_DURATION = Duration.ofDays(3_652_500);

  private TimeFunctions() {}

  static void registerFunctions(FunctionRegistry registry) {
    registry.registerFunction("timestamp", 1, 2, args -> new POJONode(toInstant(args)));
    registry.registerFunction("duration", 1, 1, args -> new POJONode(toDuration(args)));
    registry.registerFunction(
        "date", 1, 2, args -> StringNode.valueOf(toZonedDateTime(args).toLocalDate().toString()));
    // As CEL specifies, months and days are zero-based, except in getDate.
    registerAccessor(registry, "getFullYear", ZonedDateTime::getYear);
    registerAccessor(registry, "getMonth", time -> time.getMonthValue() - 1L);
    registerAccessor(registry, "getDate", ZonedDateTime::getDayOfMonth);
    registerAccessor(registry, "getDayOfMonth", time -> time.getDayOfMonth() - 1L);
    registerAccessor(registry, "getDayOfYear", time -> time.getDayOfYear() - 1L);
    registerAccessor(registry, "getDayOfWeek", time -> time.getDayOfWeek().getValue() % 7);
    registerAccessor(
        registry, "getHours", ZonedDateTime::getHour, it -> countUnits(it, ChronoUnit.HOURS));
    registerAccessor(
        registry, "getMinutes", ZonedDateTime::getMinute, it -> countUnits(it, ChronoUnit.MINUTES));
    registerAccessor(
        registry, "getSeconds", ZonedDateTime::getSecond, it -> countUnits(it, ChronoUnit.SECONDS));
    registerAccessor(
        registry,
        "getMilliseconds",
        time -> time.getNano() / 1_000_000,
        it -> countUnits(it, ChronoUnit.MILLIS) % 1000);
  }

  private static void registerAccessor(
      FunctionRegistry registry, String name, ToLongFunction<ZonedDateTime> timestampAccessor) {
    registry.registerFunction(
        name,
        1,
        2,
        args -> DecimalArithmetic.of(timestampAccessor.applyAsLong(toZonedDateTime(args))));
  }

  private static void registerAccessor(
      FunctionRegistry registry,
      String name,
      ToLongFunction<ZonedDateTime> timestampAccessor,
      ToLongFunction<Duration> durationAccessor) {
    registry.registerFunction(
        name,
        1,
        2,
        args ->
            DecimalArithmetic.of(
                unwrapPojo(args.getValue(0)) instanceof Duration duration
                    ? durationAccessor.applyAsLong(duration)
                    : timestampAccessor.applyAsLong(toZonedDateTime(args))));
  }

  /** Counts the whole units in {@code duration}, truncating toward zero as CEL does. */
  private static long countUnits(Duration duration, ChronoUnit unit) {
    return duration.dividedBy(unit.getDuration());
  }

  /**
   * Converts a string that holds a date-time, or a duration exactly as an expression outputs it,
   * back to that time. Returns any other value unchanged. Variables store times as strings, whose
   * lexicographic order is not chronological.
   */
  static JsonNode parseStoredTime(JsonNode value, EvaluationContext context) {
    if (!value.isString()) {
      return value;
    }
    String text = value.stringValue();
    if (TimeParser.hasDateTimePrefix(text)) {
      context.consumeBudget(PARSE_COST);
      Instant time = TimeParser.parseTimestamp(text, ZoneOffset.UTC);
      return (time != null && isInRange(time)) ? new POJONode(time) : value;
    }
    if (text.startsWith("PT")) {
      context.consumeBudget(PARSE_COST);
      Duration duration = TimeParser.parseDuration(text);
      if (duration != null && isInRange(duration) && duration.toString().equals(text)) {
        return new POJONode(duration);
      }
    }
    return value;
  }

  static boolean isDuration(JsonNode value) {
    return unwrapPojo(value) instanceof Duration;
  }

  static JsonNode add(JsonNode left, JsonNode right) {
    if (unwrapPojo(left) instanceof Instant time) {
      return new POJONode(checkRange(time.plus(requireDuration(right))));
    }
    Duration duration = requireDuration(left);
    return new POJONode(
        unwrapPojo(right) instanceof Instant time
            ? checkRange(time.plus(duration))
            : checkRange(duration.plus(requireDuration(right))));
  }

  static JsonNode subtract(JsonNode left, JsonNode right) {
    return unwrapPojo(left) instanceof Instant end && unwrapPojo(right) instanceof Instant start
        ? new POJONode(start.until(end))
        : add(left, new POJONode(requireDuration(right).negated()));
  }

  /** Compares two timestamps or two durations. */
  static int compare(JsonNode left, JsonNode right) {
    return unwrapPojo(left) instanceof Instant time
        ? time.compareTo((Instant) unwrapPojo(right))
        : requireDuration(left).compareTo(requireDuration(right));
  }

  /** Returns the exact seconds of a duration, or of a timestamp since the epoch. */
  static BigDecimal toSeconds(JsonNode value) {
    Duration duration =
        unwrapPojo(value) instanceof Instant time
            ? Instant.EPOCH.until(time)
            : requireDuration(value);
    BigDecimal seconds =
        BigDecimal.valueOf(duration.getSeconds())
            .add(BigDecimal.valueOf(duration.getNano(), 9))
            .stripTrailingZeros();
    return seconds.setScale(Math.max(0, seconds.scale()));
  }

  private static Object unwrapPojo(JsonNode value) {
    return value instanceof POJONode pojoNode ? pojoNode.getPojo() : value;
  }

  private static Duration requireDuration(JsonNode value) {
    if (unwrapPojo(value) instanceof Duration duration) {
      return duration;
    }
    throw EvaluationException.createMismatch("a duration such as duration('2h')", value);
  }

  private static ZonedDateTime toZonedDateTime(FunctionArguments args) {
    return toInstant(args).atZone(parseZone(args));
  }

  private static ZoneId parseZone(FunctionArguments args) {
    try {
      return args.isPresent(1) ? ZoneId.of(args.getString(1)) : ZoneOffset.UTC;
    } catch (DateTimeException _) {
      throw EvaluationException.createMismatch("a zone such as Europe/Berlin", args.getValue(1));
    }
  }

  private static Instant toInstant(FunctionArguments args) {
    args.context().consumeBudget(PARSE_COST);
    JsonNode value = args.getValue(0);
    if (unwrapPojo(value) instanceof Instant time) {
      return time;
    }
    if (value.isIntegralNumber()) {
      if (!value.canConvertToLong()
          || value.longValue() < MIN_TIMESTAMP.getEpochSecond()
          || value.longValue() > MAX_TIMESTAMP.getEpochSecond()) {
        throw EvaluationException.createMismatch(
            "seconds since 1970 (not milliseconds) within the years 1 to 9999", value);
      }
      return Instant.ofEpochSecond(value.longValue());
    }
    Instant time = TimeParser.parseTimestamp(args.getString(0), parseZone(args));
    if (time == null) {
      throw EvaluationException.createMismatch(
          "a time such as 2027-01-31T08:00:00Z, or a date", value);
    }
    return checkRange(time);
  }

  /**
   * Converts the first argument to a duration. Accepts the workflow formats and CEL's, such as
   * {@code -1h30m} and {@code 1.5s}.
   */
  private static Duration toDuration(FunctionArguments args) {
    if (unwrapPojo(args.getValue(0)) instanceof Duration duration) {
      return duration;
    }
    String text = args.getString(0);
    args.context().consumeBudget((long) PARSE_COST * text.length());
    Duration duration = TimeParser.parseDuration(text);
    if (duration == null) {
      throw EvaluationException.createMismatch(
          "a duration such as 500ms, 1.5s, -1h30m, 2d or PT1H30M", args.getValue(0));
    }
    return checkRange(duration);
  }

  private static boolean isInRange(Instant time) {
    return !time.isBefore(MIN_TIMESTAMP) && !time.isAfter(MAX_TIMESTAMP);
  }

  private static boolean isInRange(Duration duration) {
    return duration.compareTo(MAX_DURATION) <= 0 && duration.compareTo(MAX_DURATION.negated()) >= 0;
  }

  private static Instant checkRange(Instant time) {
    if (!isInRange(time)) {
      throw new EvaluationException(
          "the timestamp " + time + " is out of range: years go from 1 to 9999");
    }
    return time;
  }

  private static Duration checkRange(Duration duration) {
    if (!isInRange(duration)) {
      throw new EvaluationException(
          "the duration " + duration + " is out of range: the limit is 10,000 years");
    }
    return duration;
  }
}
