package io.orderflow.report.storage;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** The length of a rollup's periods. Periods are aligned in UTC. */
public enum RollupGranularity {
  MINUTE(ChronoUnit.MINUTES),
  HOUR(ChronoUnit.HOURS),
  DAY(ChronoUnit.DAYS),
  /** A single period for all time, whose start is stored as the epoch. */
  ALL(ChronoUnit.FOREVER);

  private final ChronoUnit unit;
  private final String columnValue = name().toLowerCase(Locale.ROOT);

  RollupGranularity(ChronoUnit unit) {
    this.unit = unit;
  }

  /** Returns the value of the {@code span} column. */
  public String getColumnValue() {
    return columnValue;
  }

  /** Returns the start of the period that contains {@code time}. */
  public Instant floor(Instant time) {
    return this == ALL ? Instant.EPOCH : time.truncatedTo(unit);
  }

  /** Returns the first period start at or after {@code time}. */
  public Instant ceiling(Instant time) {
    return floor(time.minusNanos(1)).plus(1, unit);
  }
}
