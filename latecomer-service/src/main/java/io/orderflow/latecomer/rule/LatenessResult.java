package io.orderflow.latecomer.rule;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.alert.CheckResultFormatter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The measurements by which a check found a run late. */
public record LatenessResult(
    String checkName,
    long durationMs,
    @Nullable AverageDuration average,
    long excessMs,
    boolean pastPlanDay) {
  private static final Pattern EVENT_ID_PATTERN =
      Pattern.compile(
          "latecomer:([^:]+):(-?\\d{1,18}):(\\d{1,18}):(\\d{1,9}):(-?\\d{1,18}):(true|false)");

  /**
   * Encodes this result as the {@code eventId} of a delete. The engine copies it to {@code
   * order.deleted}, so any instance that reads that transition can report the deletion, even if the
   * sender crashed before its commit.
   */
  public String toEventId() {
    AverageDuration averageOrZero = requireNonNullElse(average, new AverageDuration(0, 0));
    return Stream.of(
            "latecomer",
            checkName,
            durationMs,
            averageOrZero.durationMs(),
            averageOrZero.sampleCount(),
            excessMs,
            pastPlanDay)
        .map(String::valueOf)
        .collect(Collectors.joining(":"));
  }

  /** Parses the output of {@link #toEventId}, and returns null for any other {@code eventId}. */
  public static @Nullable LatenessResult parseEventId(@Nullable String eventId) {
    Matcher matcher = EVENT_ID_PATTERN.matcher(requireNonNullElse(eventId, ""));
    if (!matcher.matches()) {
      return null;
    }
    int sampleCount = Integer.parseInt(matcher.group(4));
    return new LatenessResult(
        matcher.group(1),
        Long.parseLong(matcher.group(2)),
        sampleCount == 0
            ? null
            : new AverageDuration(Long.parseLong(matcher.group(3)), sampleCount),
        Long.parseLong(matcher.group(5)),
        Boolean.parseBoolean(matcher.group(6)));
  }

  /**
   * Returns the excess as a percentage of the average, or null if the average is absent or zero.
   */
  public @Nullable Long computeExcessPercent() {
    return (average == null || average.durationMs() == 0)
        ? null
        : Math.round(100.0 * (durationMs - average.durationMs()) / average.durationMs());
  }

  /** Returns the deletion reason shown in the order's history. */
  public String formatReason() {
    return "Latecomer check '%s': running for %s%s%s."
        .formatted(
            checkName,
            CheckResultFormatter.formatDuration(durationMs),
            average == null
                ? ""
                : ", against an average of "
                    + CheckResultFormatter.formatDuration(average.durationMs()),
            pastPlanDay ? ", and past its plan day" : "");
  }
}
