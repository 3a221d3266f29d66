package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Transition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;

/**
 * The {@code step.activated} transitions of steps that an earlier batch started. They update the
 * stored rows in place, and so change neither a step's state nor its times.
 */
final class ActivationBatch {
  private static final String UPDATE_SQL =
      """
      update orderflow_open_steps set started_at = ?, worker = ?
      where run_id = ? and step_no = ? and reason is null\
      """;

  private ActivationBatch() {}

  /** Call it before the stored rows are loaded, so that later transitions see the new values. */
  static void writeToDatabase(Connection connection, List<RunChange> runs) throws SQLException {
    try (var statement = connection.prepareStatement(UPDATE_SQL)) {
      for (RunChange run : runs) {
        for (Transition.OfStep activation : run.storedStepActivations) {
          var attempt =
              AttemptChanges.Attempt.EMPTY.withReport(
                  AttemptChanges.getActivationReport(activation));
          statement.setObject(1, requireNonNull(attempt.startedAt()).atOffset(ZoneOffset.UTC));
          statement.setString(2, attempt.worker());
          statement.setString(3, run.runId);
          statement.setLong(4, activation.execution().stepNumber());
          statement.addBatch();
        }
      }
      statement.executeBatch();
    }
  }
}
