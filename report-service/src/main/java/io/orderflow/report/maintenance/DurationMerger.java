package io.orderflow.report.maintenance;

import static io.orderflow.report.jooq.Tables.DURATIONS;
import static io.orderflow.report.jooq.Tables.NEW_DURATIONS;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.BulkSql;
import io.orderflow.report.storage.Histogram;
import io.orderflow.report.storage.RollupGranularity;
import io.orderflow.report.storage.TransactionRunner;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Merges the durations that ingest batches append into the rollups of each granularity. Because
 * batches only append, their cost does not depend on the number of granularities, and they never
 * block each other.
 *
 * <p>The rows of the current minute are only compacted into one row. The rollups, which are many
 * and large, are therefore rewritten once a minute.
 */
public final class DurationMerger extends MaintenanceTask {
  private static final int BATCH_SIZE = 10_000;

  /** How long after its end a minute may still receive rows, if ingestion has no lag. */
  private static final Duration GRACE_PERIOD = Duration.ofSeconds(5);

  /** Sorted, so that the rows of one step fall into one batch instead of all of them. */
  private static final String DELETE_NEW_DURATIONS_SQL =
      """
      delete from orderflow_new_durations
      where ctid = any (array(select ctid from orderflow_new_durations
                              where (workflow, step) > (?, ?) or ?
                              order by workflow, step limit ?))
      returning *\
      """;

  private static final String DELETE_ROLLUPS_SQL = BulkSql.buildDelete(DURATIONS) + " returning *";

  private record Key(String granularity, String workflow, Instant periodStart, String step) {
    Key withGranularity(RollupGranularity targetGranularity) {
      return new Key(
          targetGranularity.getColumnValue(), workflow, targetGranularity.floor(periodStart), step);
    }

    boolean isCurrentMinute(Instant now) {
      return !periodStart.isAfter(now)
          && !periodStart.isBefore(RollupGranularity.MINUTE.floor(now.minus(GRACE_PERIOD)));
    }
  }

  private static final Comparator<Key> BY_STEP =
      Comparator.comparing(Key::workflow).thenComparing(Key::step);

  private final Clock clock;

  /** The last step of the previous batch; null between runs of this task. */
  private @Nullable Key lastKey;

  public DurationMerger(TransactionRunner transactionRunner, Clock clock) {
    super(transactionRunner, DURATIONS);
    this.clock = clock;
  }

  @Override
  boolean processBatch(DSLContext sql, Connection connection) throws SQLException {
    Key startKey = requireNonNullElse(lastKey, new Key("", "", Instant.EPOCH, ""));
    var newRows =
        sql.resultQuery(
                DELETE_NEW_DURATIONS_SQL,
                startKey.workflow,
                startKey.step,
                lastKey == null,
                BATCH_SIZE)
            .coerce(NEW_DURATIONS.fields())
            .fetch();
    var histogramsByMinute = new HashMap<Key, Histogram>();
    for (var row : newRows) {
      Key minute =
          createKey(RollupGranularity.MINUTE.getColumnValue(), row.get(NEW_DURATIONS.PERIOD), row);
      histogramsByMinute.merge(minute, Histogram.of(row), Histogram::plus);
    }
    Instant now = clock.instant();
    var currentMinuteWriter = new BinaryCopyWriter(NEW_DURATIONS);
    var rollups = new HashMap<Key, Histogram>();
    histogramsByMinute.forEach((minute, durations) -> {
      if (minute.isCurrentMinute(now)) {
        durations.writeTo(
            currentMinuteWriter
                .startRow()
                .writeText(minute.workflow)
                .writeText(minute.step)
                .writeTimestamp(minute.periodStart));
        return;
      }
      for (RollupGranularity granularity : RollupGranularity.values()) {
        rollups.merge(minute.withGranularity(granularity), durations, Histogram::plus);
      }
    });
    currentMinuteWriter.copyToTable(connection);
    if (!rollups.isEmpty()) {
      addToRollups(sql, connection, rollups);
    }
    lastKey =
        newRows.size() < BATCH_SIZE ? null : Collections.max(histogramsByMinute.keySet(), BY_STEP);
    return lastKey != null;
  }

  private static void addToRollups(
      DSLContext sql, Connection connection, Map<Key, Histogram> rollups) throws SQLException {
    for (var row : deleteAndReturnRollups(sql, rollups.keySet())) {
      Key key = createKey(row.get(DURATIONS.SPAN), row.get(DURATIONS.PERIOD), row);
      rollups.merge(key, Histogram.of(row), Histogram::plus);
    }
    var writer = new BinaryCopyWriter(DURATIONS);
    rollups.forEach((key, durations) ->
        durations.writeTo(
            writer
                .startRow()
                .writeText(key.workflow)
                .writeText(key.step)
                .writeText(key.granularity)
                .writeTimestamp(key.periodStart)));
    writer.copyToTable(connection);
  }

  private static Key createKey(String granularity, Instant periodStart, org.jooq.Record row) {
    return new Key(granularity, row.get(DURATIONS.WORKFLOW), periodStart, row.get(DURATIONS.STEP));
  }

  private static List<org.jooq.Record> deleteAndReturnRollups(DSLContext sql, Set<Key> keys) {
    Object[] columns =
        Stream.<Function<Key, Object>>of(
                Key::granularity, Key::workflow, Key::periodStart, Key::step)
            .map(column -> keys.stream().map(column).map(Object::toString).toArray(String[]::new))
            .toArray();
    return sql.resultQuery(DELETE_ROLLUPS_SQL, columns).coerce(DURATIONS.fields()).fetch();
  }
}
