package io.orderflow.report.analytics;

import static io.orderflow.report.jooq.Tables.DURATIONS;
import static io.orderflow.report.jooq.Tables.NEW_DURATIONS;
import static io.orderflow.report.jooq.Tables.RETENTION;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.http.DurationReport;
import io.orderflow.report.storage.Histogram;
import io.orderflow.report.storage.RollupGranularity;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * Computes durations over all orders from the fewest rollups that cover the range: days, then
 * hours, then minutes. The remainder at each end comes from individual rows. If those are purged or
 * exceed {@code MAX_EDGE_ROWS}, the range is widened.
 */
final class AggregateDurationQuery {
  private static final int MAX_EDGE_ROWS = 20_000;

  private final DSLContext sql;
  private final DurationQuery query;
  private final Map<String, Histogram> histogramsByStep = new TreeMap<>();

  AggregateDurationQuery(DSLContext sql, DurationQuery query) {
    this.sql = sql;
    this.query = query;
  }

  DurationReport buildReport() {
    TimeRange range = query.toTimeRange();
    if (query.coversAllTime()) {
      addRollups(RollupGranularity.ALL, DSL.noCondition());
    } else {
      range = widenToAvailableData(range);
      addRange(
          range, List.of(RollupGranularity.DAY, RollupGranularity.HOUR, RollupGranularity.MINUTE));
    }
    sql.selectFrom(NEW_DURATIONS)
        .where(
            NEW_DURATIONS.WORKFLOW.eq(query.workflow()),
            query.createStepCondition(NEW_DURATIONS.STEP))
        .and(range.getAlignedRange(RollupGranularity.MINUTE).toCondition(NEW_DURATIONS.PERIOD))
        .forEach(row -> addHistogram(row.get(NEW_DURATIONS.STEP), Histogram.of(row)));
    return new DurationReport(
        histogramsByStep.entrySet().stream()
            .map(entry -> query.createRow(entry.getKey(), null, entry.getValue()))
            .toList(),
        query.from() == null ? null : range.from(),
        query.to() == null ? null : range.to(),
        null);
  }

  private TimeRange widenToAvailableData(TimeRange requestedRange) {
    Instant purgedBefore =
        requireNonNullElse(
            sql.fetchValue(RETENTION.PURGED_BEFORE), SqlValueSanitizer.clampInstant(Instant.MIN));
    Instant from =
        requestedRange.from().isBefore(purgedBefore)
            ? RollupGranularity.HOUR.floor(requestedRange.from())
            : requestedRange.from();
    Instant to =
        RollupGranularity.MINUTE.floor(requestedRange.to()).isBefore(purgedBefore)
            ? RollupGranularity.HOUR.ceiling(requestedRange.to())
            : requestedRange.to();
    for (TimeRange edge : new TimeRange(from, to).getEdgeRanges(RollupGranularity.MINUTE)) {
      if (exceedsRowLimit(edge)) {
        from = edge.from().equals(from) ? RollupGranularity.MINUTE.floor(from) : from;
        to = edge.to().equals(to) ? RollupGranularity.MINUTE.ceiling(to) : to;
      }
    }
    return new TimeRange(from, to);
  }

  private boolean exceedsRowLimit(TimeRange edge) {
    var source = CompletedRowSource.of(query, edge);
    return sql.selectOne()
        .from(source.table())
        .where(edge.toCondition(source.endTime()))
        .orderBy(source.endTime())
        .limit(1)
        .offset(MAX_EDGE_ROWS)
        .fetchOptional()
        .isPresent();
  }

  private void addRange(TimeRange range, List<RollupGranularity> granularities) {
    if (granularities.isEmpty()) {
      addIndividualRows(range);
      return;
    }
    RollupGranularity granularity = granularities.getFirst();
    if (!range.getAlignedRange(granularity).isEmpty()) {
      addRollups(granularity, range.getAlignedRange(granularity).toCondition(DURATIONS.PERIOD));
    }
    range
        .getEdgeRanges(granularity)
        .forEach(edge -> addRange(edge, granularities.subList(1, granularities.size())));
  }

  private void addRollups(RollupGranularity granularity, Condition periodCondition) {
    sql.selectFrom(DURATIONS)
        .where(
            DURATIONS.SPAN.eq(granularity.getColumnValue()),
            DURATIONS.WORKFLOW.eq(query.workflow()))
        .and(periodCondition)
        .and(query.createStepCondition(DURATIONS.STEP))
        .forEach(row -> addHistogram(row.get(DURATIONS.STEP), Histogram.of(row)));
  }

  private void addIndividualRows(TimeRange edge) {
    var source = CompletedRowSource.of(query, edge);
    sql.select(source.step(), DSL.arrayAgg(source.durationMs()))
        .from(source.table())
        .where(source.condition())
        .groupBy(source.step())
        .forEach(row -> addHistogram(row.value1(), CompletedRowSource.toHistogram(row.value2())));
  }

  private void addHistogram(String step, Histogram durations) {
    histogramsByStep.merge(step, durations, Histogram::plus);
  }
}
