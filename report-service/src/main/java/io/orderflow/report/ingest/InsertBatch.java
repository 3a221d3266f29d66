package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.ENDED_RUNS;
import static io.orderflow.report.jooq.Tables.ENDED_STEPS;
import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static io.orderflow.report.jooq.Tables.RETRIED_ATTEMPTS;

import io.orderflow.common.message.Failure;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The run and step rows that one transaction inserts, and the resulting rollup changes. */
final class InsertBatch {
  final BinaryCopyWriter openRuns = new BinaryCopyWriter(OPEN_RUNS);
  final BinaryCopyWriter endedRuns = new BinaryCopyWriter(ENDED_RUNS);
  final BinaryCopyWriter openSteps = new BinaryCopyWriter(OPEN_STEPS);
  final BinaryCopyWriter endedSteps = new BinaryCopyWriter(ENDED_STEPS);
  final BinaryCopyWriter retriedAttempts = new BinaryCopyWriter(RETRIED_ATTEMPTS);
  final RollupBatch rollups = new RollupBatch();

  private final OrderflowSettings.PlanDay planDay;

  InsertBatch(OrderflowSettings.PlanDay planDay) {
    this.planDay = planDay;
  }

  static void writeError(BinaryCopyWriter writer, @Nullable Failure error) {
    writer.writeText(error == null ? null : SqlValueSanitizer.sanitizeText(error.code()));
    writer.writeText(error == null ? null : SqlValueSanitizer.sanitizeText(error.message()));
  }

  /** Returns the plan day of {@code time}, for a run whose transitions have none. */
  LocalDate getPlanDay(Instant time) {
    return SqlValueSanitizer.clampDate(planDay.getPlanDay(time));
  }

  void writeToDatabase(Connection connection) throws SQLException {
    for (BinaryCopyWriter writer :
        List.of(openRuns, endedRuns, openSteps, endedSteps, retriedAttempts)) {
      writer.copyToTable(connection);
    }
    // Written last, because all instances update the same rollup rows and hold their locks until
    // they commit.
    rollups.writeToDatabase(connection);
  }
}
