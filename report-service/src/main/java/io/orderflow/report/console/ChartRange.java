package io.orderflow.report.console;

import java.time.Duration;
import java.util.List;

/**
 * The time range of a page's charts. The constants are the values of the {@code period} parameter.
 */
enum ChartRange {
  QUARTER("15 min", Duration.ofMinutes(1), 15, "a minute", "HH:mm"),
  HOUR("1 hour", Duration.ofMinutes(1), 60, "a minute", "HH:mm"),
  DAY("24 hours", Duration.ofHours(1), 24, "an hour", "HH:mm"),
  WEEK("7 days", Duration.ofHours(4), 42, "in 4 hours", "EEE HH:mm");

  final Duration bucketWidth;
  final int bucketCount;
  final String timePattern;
  private final String label;
  private final String bucketLabel;

  ChartRange(
      String label, Duration bucketWidth, int bucketCount, String bucketLabel, String timePattern) {
    this.label = label;
    this.bucketWidth = bucketWidth;
    this.bucketCount = bucketCount;
    this.bucketLabel = bucketLabel;
    this.timePattern = timePattern;
  }

  public String getLabel() {
    return label;
  }

  public String getBucketLabel() {
    return bucketLabel;
  }

  public List<ChartRange> getChoices() {
    return List.of(values());
  }
}
