package io.orderflow.common.alert;

import io.orderflow.common.alert.CheckResult.SyncPoint;
import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import io.orderflow.common.text.ControlCharacters;
import io.orderflow.common.text.TextColumn;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Formats a check result as plain text for the log, the output file and the CLI. */
public final class CheckResultFormatter {
  private static final List<String> COLUMN_HEADERS =
      List.of(
          "ORDER", "WORKFLOW", "EXCESS", "PERCENT", "LIFETIME", "AVERAGE", "RUNS", "WAITING AT");

  private CheckResultFormatter() {}

  /**
   * Formats {@code result}. Every line ends with a line break, and control characters become {@code
   * ?}.
   */
  public static String formatResult(CheckResult result) {
    var lines = new ArrayList<String>();
    result.warnings().forEach(warning -> lines.add("WARNING: " + warning));
    lines.add(formatHeadline(result));
    lines.add("Rule: " + result.rule());
    if (!result.latecomers().isEmpty()) {
      lines.add("");
      lines.addAll(formatTable(result.latecomers()));
    }
    if (result.total() > result.latecomers().size()) {
      lines.add("and " + (result.total() - result.latecomers().size()) + " more");
    }
    for (SyncPoint syncPoint : result.syncPoints()) {
      lines.add("");
      lines.addAll(formatSyncPoint(syncPoint));
    }
    if (result.action().equals("delete") && result.total() > 0) {
      lines.add("");
      lines.add(formatDeleteSummary(result));
    }
    return lines.stream()
        .map(line -> ControlCharacters.PATTERN.matcher(line).replaceAll("?") + "\n")
        .collect(Collectors.joining());
  }

  /** Formats {@code millis} in its two largest units, such as {@code 2h05m}. */
  public static String formatDuration(long millis) {
    Duration duration = Duration.ofMillis(millis);
    if (millis < 1000) {
      return millis + "ms";
    }
    if (duration.toMinutes() == 0) {
      return duration.toSeconds() + "." + duration.toMillisPart() / 100 + "s";
    }
    if (duration.toHours() == 0) {
      return String.format(Locale.ROOT, "%dm%02ds", duration.toMinutes(), duration.toSecondsPart());
    }
    if (duration.toDays() == 0) {
      return String.format(Locale.ROOT, "%dh%02dm", duration.toHours(), duration.toMinutesPart());
    }
    return String.format(Locale.ROOT, "%dd%02dh", duration.toDays(), duration.toHoursPart());
  }

  /** Formats the wait locations of {@code latecomer} on one line. */
  public static String formatWaitLocations(Latecomer latecomer) {
    String locations =
        latecomer.waitingAt().stream()
            .map(CheckResultFormatter::formatWaitLocation)
            .collect(Collectors.joining(", "));
    return latecomer.pastPlanDay()
        ? (locations + " [past plan day " + latecomer.planDay() + "]").strip()
        : locations;
  }

  private static String formatHeadline(CheckResult result) {
    Instant asOf = result.asOf();
    return "Latecomers of check '%s'%s: %s%s"
        .formatted(
            result.check(),
            asOf == null ? "" : " at " + asOf.truncatedTo(ChronoUnit.SECONDS),
            result.total() == 0 ? "none" : result.total(),
            result.complete() ? "" : " so far (INCOMPLETE)");
  }

  private static String formatDeleteSummary(CheckResult result) {
    long retainedCount = result.total() - result.deleteRequested().size();
    return "Deletes sent to the engine: %d.%s"
        .formatted(
            result.deleteRequested().size(),
            retainedCount <= 0
                ? ""
                : " Kept for now: %d (too few predecessors, already terminating, or delayed by the engine itself)."
                    .formatted(retainedCount));
  }

  private static List<String> formatTable(List<Latecomer> latecomers) {
    List<List<String>> rows =
        Stream.concat(
                Stream.of(COLUMN_HEADERS),
                latecomers.stream().map(CheckResultFormatter::formatCells))
            .toList();
    return TextColumn.formatLines(
        IntStream.range(0, COLUMN_HEADERS.size())
            .mapToObj(i -> new TextColumn(rows.stream().map(row -> row.get(i)).toList(), false))
            .toList());
  }

  private static List<String> formatCells(Latecomer latecomer) {
    Long excessPercent = latecomer.excessPercent();
    Long averageMs = latecomer.averageMs();
    return List.of(
        latecomer.orderId(),
        latecomer.workflow(),
        formatDuration(latecomer.excessMs()),
        excessPercent == null ? "-" : excessPercent + "%",
        formatDuration(latecomer.lifetimeMs()),
        averageMs == null ? "-" : formatDuration(averageMs),
        String.valueOf(latecomer.samples()),
        formatWaitLocations(latecomer));
  }

  private static String formatWaitLocation(WaitLocation location) {
    String reason =
        location.on() == null ? location.reason() : location.reason() + " " + location.on();
    return location.step() == null ? reason : location.step() + " (" + reason + ")";
  }

  private static List<String> formatSyncPoint(SyncPoint syncPoint) {
    var lines = new ArrayList<String>();
    lines.add("Sync '%s', session %s".formatted(syncPoint.name(), syncPoint.session()));
    for (Waiting waiting : syncPoint.waiting()) {
      lines.add(
          "  waiting: %d of %s%s: %s%s"
              .formatted(
                  waiting.count(),
                  waiting.workflow(),
                  waiting.suspended() == 0 ? "" : " (" + waiting.suspended() + " suspended)",
                  String.join(", ", waiting.orderIds()),
                  waiting.count() > waiting.orderIds().size() ? ", ..." : ""));
    }
    syncPoint
        .lacks()
        .forEach((workflow, count) -> lines.add("  lacks:   " + count + " of " + workflow));
    return lines;
  }
}
