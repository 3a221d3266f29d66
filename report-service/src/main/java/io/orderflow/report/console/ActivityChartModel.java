package io.orderflow.report.console;

import io.orderflow.report.console.svg.Chart;
import io.orderflow.report.query.ActivityQueries;
import io.orderflow.report.query.ActivityQueries.Bucket;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Order counts and durations in a {@link ChartRange}, as totals and as charts. */
record ActivityChartModel(ChartRange range, List<Bucket> buckets, DisplayFormatter formatter) {
  private static final List<Duration> AXIS_UNITS =
      List.of(Duration.ofDays(1), Duration.ofHours(1), Duration.ofMinutes(1));

  static ActivityChartModel of(
      ActivityQueries queries,
      @Nullable String workflow,
      ChartRange range,
      DisplayFormatter formatter) {
    return new ActivityChartModel(
        range,
        queries.getBuckets(
            workflow, range.bucketWidth, range.bucketCount, formatter.getCurrentTime()),
        formatter);
  }

  public long getCompletedCount() {
    return buckets.stream().mapToLong(Bucket::completed).sum();
  }

  public long getFailedCount() {
    return buckets.stream().mapToLong(Bucket::failed).sum();
  }

  public boolean isEmpty() {
    return buckets.stream()
        .allMatch(bucket ->
            bucket.started() + bucket.completed() + bucket.failed() + bucket.removed() == 0);
  }

  public Chart createCountChart() {
    return Chart.of(buckets.stream().map(this::toCountColumn).toList(), 1, formatter::formatNumber);
  }

  public Chart createDurationChart() {
    List<Chart.Column> columns = buckets.stream().map(this::toDurationColumn).toList();
    long maxDurationMs = Chart.getMaxValue(columns);
    long unitMs =
        AXIS_UNITS.stream()
            .mapToLong(Duration::toMillis)
            .filter(millis -> maxDurationMs > 2 * millis)
            .max()
            .orElse(1);
    return Chart.of(columns, unitMs, formatter::formatDuration);
  }

  private Chart.Column toCountColumn(Bucket bucket) {
    return new Chart.Column(
        formatLabel(bucket),
        "%s: %d started, %d completed, %d failed, %d cancelled or deleted"
            .formatted(
                formatLabel(bucket),
                bucket.started(),
                bucket.completed(),
                bucket.failed(),
                bucket.removed()),
        List.of(
            new Chart.Segment("completed", bucket.completed()),
            new Chart.Segment("failed", bucket.failed()),
            new Chart.Segment("removed", bucket.removed())),
        bucket.started());
  }

  private Chart.Column toDurationColumn(Bucket bucket) {
    if (bucket.completed() == 0) {
      return new Chart.Column(
          formatLabel(bucket), formatLabel(bucket) + ": none completed", List.of(), null);
    }
    long averageMs = bucket.completedMs() / bucket.completed();
    return new Chart.Column(
        formatLabel(bucket),
        "%s: average %s, longest %s"
            .formatted(
                formatLabel(bucket),
                formatter.formatDuration(averageMs),
                formatter.formatDuration(bucket.maxMs())),
        List.of(new Chart.Segment("longest", bucket.maxMs())),
        averageMs);
  }

  private String formatLabel(Bucket bucket) {
    return DateTimeFormatter.ofPattern(range.timePattern, Locale.ENGLISH)
        .format(bucket.start().atZone(formatter.getZone()));
  }
}
