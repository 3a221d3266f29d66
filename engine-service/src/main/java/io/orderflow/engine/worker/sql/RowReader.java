package io.orderflow.engine.worker.sql;

import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.Json;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Reads a result set row by row, and fails at the first row that exceeds a limit. */
final class RowReader {
  private final ResultSet resultSet;
  private final SqlSettings.Source limits;
  private final long deadlineNanos;

  RowReader(ResultSet resultSet, SqlSettings.Source limits, long deadlineNanos) {
    this.resultSet = resultSet;
    this.limits = limits;
    this.deadlineNanos = deadlineNanos;
  }

  /**
   * Fetches all rows, even if {@code retainRows} is false, because fetching is what executes the
   * query.
   */
  StatementResult readRows(boolean retainRows) throws SQLException {
    ResultSetMetaData metadata = resultSet.getMetaData();
    List<String> columnNames = new ArrayList<>();
    List<ColumnReaders.ColumnReader> readers = new ArrayList<>();
    for (int columnIndex = 1; columnIndex <= metadata.getColumnCount(); columnIndex++) {
      columnNames.add(metadata.getColumnLabel(columnIndex));
      readers.add(ColumnReaders.getReader(metadata, columnIndex));
    }
    List<List<JsonNode>> rows = new ArrayList<>();
    long totalBytes = 0;
    while (resultSet.next()) {
      // The driver's timeout covers only the first fetch.
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new SQLTimeoutException();
      }
      if (retainRows) {
        List<JsonNode> row = new ArrayList<>(readers.size());
        for (int i = 0; i < readers.size(); i++) {
          row.add(readers.get(i).readColumn(resultSet, i + 1));
        }
        rows.add(row);
        // This is a lower bound for every result shape. The exact size is checked before the
        // commit.
        totalBytes += Json.serialize(row).length - 2;
        requireWithinLimits(rows.size(), totalBytes);
      }
    }
    return new StatementResult(columnNames, rows, 0);
  }

  private void requireWithinLimits(int rowCount, long totalBytes) {
    if (rowCount > limits.maxRows()) {
      throw JobFailedException.nonRetryable(
          SqlExceptionTranslator.TOO_LARGE,
          "The result has more rows than the datasource's max-rows of " + limits.maxRows() + ".");
    }
    if (totalBytes > limits.maxResultSize().toBytes()) {
      throw SqlExceptionTranslator.createTooLargeException(limits);
    }
  }
}
