package io.orderflow.report.ingest;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** The primary key of open steps and of open tasks. */
record StepKey(String runId, long stepNumber) {
  /** Binds {@code keys} to the array parameters of a {@code BulkSql.buildDelete} statement. */
  static void bindKeys(PreparedStatement statement, List<StepKey> keys) throws SQLException {
    statement.setObject(1, keys.stream().map(StepKey::runId).toArray(String[]::new));
    statement.setObject(2, keys.stream().mapToLong(StepKey::stepNumber).toArray());
  }
}
