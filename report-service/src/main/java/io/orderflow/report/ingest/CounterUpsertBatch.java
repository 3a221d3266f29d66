package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNull;

import io.orderflow.report.storage.BulkSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jooq.Field;
import org.jooq.Table;

/**
 * Accumulates increments for a table that consists of a primary key followed by {@code bigint}
 * columns.
 */
final class CounterUpsertBatch {
  private final String upsertSql;
  private final int keyColumnCount;
  private final List<String> counterColumns;
  private final Map<List<Object>, Row> rows = new HashMap<>();

  /** {@code maxColumns} keep the largest value instead of the sum. */
  CounterUpsertBatch(Table<?> table, Set<Field<Long>> maxColumns) {
    upsertSql = BulkSql.buildAdditiveUpsert(table, maxColumns);
    keyColumnCount = requireNonNull(table.getPrimaryKey()).getFields().size();
    counterColumns = table.fieldStream().skip(keyColumnCount).map(Field::getName).toList();
  }

  /** The increments of one row, addressed by column name. */
  final class Row {
    private final String[] key;
    private final long[] values = new long[counterColumns.size()];

    private Row(List<Object> key) {
      this.key = key.stream().map(Object::toString).toArray(String[]::new);
    }

    Row addToColumn(String column, long amount) {
      values[counterColumns.indexOf(column)] += amount;
      return this;
    }

    void updateMax(String column, long value) {
      int index = counterColumns.indexOf(column);
      values[index] = Math.max(values[index], value);
    }
  }

  Row getOrCreateRow(Object... key) {
    return rows.computeIfAbsent(Arrays.asList(key), Row::new);
  }

  void writeToDatabase(Connection connection) throws SQLException {
    // All instances lock rows in key order, so that they cannot deadlock.
    List<Row> changedRows =
        rows.values().stream()
            .filter(row -> Arrays.stream(row.values).anyMatch(value -> value != 0))
            .sorted((left, right) -> Arrays.compare(left.key, right.key))
            .toList();
    if (changedRows.isEmpty()) {
      return;
    }
    try (var statement = connection.prepareStatement(upsertSql)) {
      for (int i = 0; i < keyColumnCount + counterColumns.size(); i++) {
        statement.setObject(i + 1, toColumnArray(changedRows, i));
      }
      statement.execute();
    }
  }

  private Object toColumnArray(List<Row> changedRows, int index) {
    return index < keyColumnCount
        ? changedRows.stream().map(row -> row.key[index]).toArray(String[]::new)
        : changedRows.stream().mapToLong(row -> row.values[index - keyColumnCount]).toArray();
  }
}
