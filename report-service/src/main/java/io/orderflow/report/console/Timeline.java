package io.orderflow.report.console;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.http.StepExecution;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Step executions on a shared time axis, each split into wait time and work time. */
record Timeline(List<Row> rows, Instant from, Instant to) {
  /** The minimum width of a bar, so that very short steps stay visible. */
  private static final double MIN_WIDTH_PERCENT = 0.6;

  private static final Set<String> STATES_WITHOUT_WORK = Set.of("waiting", "skipped");

  /** The bar of one step. The percentages are relative to the whole axis. */
  record Row(
      StepExecution step,
      long waitMs,
      long workMs,
      double startPercent,
      double waitPercent,
      double workPercent) {}

  static Timeline of(List<StepExecution> steps, Instant now) {
    Instant from = steps.stream().map(StepExecution::startTime).min(Instant::compareTo).orElse(now);
    Instant to =
        steps.stream().map(step -> getEndTime(step, now)).max(Instant::compareTo).orElse(now);
    double percentPerMs =
        (100 - MIN_WIDTH_PERCENT) / Math.max(1, Duration.between(from, to).toMillis());
    var rows = new ArrayList<Row>();
    for (StepExecution step : steps) {
      long totalMs = Duration.between(step.startTime(), getEndTime(step, now)).toMillis();
      long waitMs = Math.min(step.waitMs(), totalMs);
      long workMs = totalMs - waitMs;
      rows.add(
          new Row(
              step,
              waitMs,
              workMs,
              roundToHundredths(Duration.between(from, step.startTime()).toMillis() * percentPerMs),
              roundToHundredths(waitMs * percentPerMs),
              workMs == 0 && STATES_WITHOUT_WORK.contains(step.state())
                  ? 0
                  : roundToHundredths(Math.max(MIN_WIDTH_PERCENT, workMs * percentPerMs))));
    }
    return new Timeline(rows, from, to);
  }

  /**
   * Returns the step's end time, or {@code now} if it is open. Never returns a time before the
   * start, although the engine's clock may be ahead.
   */
  private static Instant getEndTime(StepExecution step, Instant now) {
    return requireNonNullElse(
        step.endTime(), now.isBefore(step.startTime()) ? step.startTime() : now);
  }

  private static double roundToHundredths(double percent) {
    return Math.round(percent * 100) / 100.0;
  }
}
