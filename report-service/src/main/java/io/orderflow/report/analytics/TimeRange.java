package io.orderflow.report.analytics;

import io.orderflow.report.storage.RollupGranularity;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;

/** The half-open interval from {@code from}, inclusive, to {@code to}, exclusive. */
record TimeRange(Instant from, Instant to) {
  boolean isEmpty() {
    return !from.isBefore(to);
  }

  Condition toCondition(Field<Instant> timeColumn) {
    return timeColumn.ge(from).and(timeColumn.lt(to));
  }

  /** Returns the largest subrange of whole periods of {@code granularity}, which may be empty. */
  TimeRange getAlignedRange(RollupGranularity granularity) {
    return new TimeRange(granularity.ceiling(from), granularity.floor(to));
  }

  /** Returns the non-empty partial periods at the two ends of this range. */
  List<TimeRange> getEdgeRanges(RollupGranularity granularity) {
    TimeRange alignedRange = getAlignedRange(granularity);
    if (alignedRange.from.isAfter(alignedRange.to)) {
      return List.of(this);
    }
    return Stream.of(new TimeRange(from, alignedRange.from), new TimeRange(alignedRange.to, to))
        .filter(edge -> !edge.isEmpty())
        .toList();
  }
}
