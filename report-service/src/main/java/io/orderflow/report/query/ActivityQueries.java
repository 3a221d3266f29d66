package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.ACTIVITY;

import io.orderflow.report.storage.RollupGranularity;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.Records;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries the number of started and ended orders over time. */
@Component
public class ActivityQueries {
  /**
   * The totals from {@code start} to the start of the next bucket.
   *
   * @param removed the number of cancelled or deleted orders
   * @param completedMs the sum of the completed orders' durations
   */
  public record Bucket(
      Instant start,
      long started,
      long completed,
      long failed,
      long removed,
      long completedMs,
      long maxMs) {
    Bucket plus(Bucket other) {
      return new Bucket(
          start,
          started + other.started,
          completed + other.completed,
          failed + other.failed,
          removed + other.removed,
          completedMs + other.completedMs,
          Math.max(maxMs, other.maxMs));
    }
  }

  private final DSLContext sql;

  ActivityQueries(DSLContext sql) {
    this.sql = sql;
  }

  /**
   * Returns {@code bucketCount} consecutive buckets, the last of which contains {@code now}.
   *
   * @param workflow null for all workflows
   * @param bucketWidth whole minutes or whole hours
   */
  public List<Bucket> getBuckets(
      @Nullable String workflow, Duration bucketWidth, int bucketCount, Instant now) {
    Instant end = now.minusMillis(now.toEpochMilli() % bucketWidth.toMillis()).plus(bucketWidth);
    Instant start = end.truncatedTo(ChronoUnit.MILLIS).minus(bucketWidth.multipliedBy(bucketCount));
    var buckets = new ArrayList<Bucket>();
    for (int i = 0; i < bucketCount; i++) {
      buckets.add(new Bucket(start.plus(bucketWidth.multipliedBy(i)), 0, 0, 0, 0, 0, 0));
    }
    sql.select(
            ACTIVITY.PERIOD,
            ColumnMappers.sumOrZero(ACTIVITY.STARTED),
            ColumnMappers.sumOrZero(ACTIVITY.COMPLETED),
            ColumnMappers.sumOrZero(ACTIVITY.FAILED),
            ColumnMappers.sumOrZero(ACTIVITY.CANCELLED.plus(ACTIVITY.DELETED)),
            ColumnMappers.sumOrZero(ACTIVITY.COMPLETED_MS),
            DSL.max(ACTIVITY.MAX_MS))
        .from(ACTIVITY)
        .where(
            ACTIVITY.SPAN.eq(
                (bucketWidth.toHours() == 0 ? RollupGranularity.MINUTE : RollupGranularity.HOUR)
                    .getColumnValue()))
        .and(ACTIVITY.PERIOD.between(start, now))
        .and(ColumnMappers.equalsIfPresent(ACTIVITY.WORKFLOW, workflow))
        .groupBy(ACTIVITY.PERIOD)
        .fetch(Records.mapping(Bucket::new))
        .forEach(rollup -> {
          int index = (int) Duration.between(start, rollup.start()).dividedBy(bucketWidth);
          buckets.set(index, buckets.get(index).plus(rollup));
        });
    return buckets;
  }
}
