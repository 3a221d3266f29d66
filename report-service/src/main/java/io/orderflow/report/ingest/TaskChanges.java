package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.OPEN_TASKS;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.storage.BinaryCopyWriter;
import io.orderflow.report.storage.BulkSql;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** The tasks that a batch opens, claims, releases and closes. */
final class TaskChanges {
  private static final String DELETE_TASKS_SQL = BulkSql.buildDelete(OPEN_TASKS);

  /** The tasks that were closed or reopened, whose stored rows must be deleted. */
  private final Set<StepKey> obsoleteKeys = new LinkedHashSet<>();

  private final Map<StepKey, Consumer<BinaryCopyWriter>> pendingInserts = new LinkedHashMap<>();
  private final Map<StepKey, @Nullable String> claimants = new LinkedHashMap<>();

  void applyTransition(RunChange run, Transition.OfStep transition) {
    Transition.Task task = transition.task();
    if (task == null && !transition.execution().kind().equals(StepKind.TASK.getWireName())) {
      return;
    }
    var key = new StepKey(run.runId, transition.execution().stepNumber());
    if (TransitionEffect.of(transition.type()) == TransitionEffect.CHANGE_CLAIMANT) {
      boolean claimed = task != null && transition.type() == TransitionType.TASK_CLAIMED;
      claimants.put(
          key, claimed ? SqlValueSanitizer.sanitizeNullableKey(requireNonNull(task).user()) : null);
      return;
    }
    obsoleteKeys.add(key);
    pendingInserts.remove(key);
    claimants.remove(key);
    if (task != null && transition.type() == TransitionType.STEP_STARTED) {
      pendingInserts.put(key, createRowWriter(key, run, transition, task));
    }
  }

  private Consumer<BinaryCopyWriter> createRowWriter(
      StepKey key, RunChange run, Transition.OfStep started, Transition.Task task) {
    return writer ->
        writer
            .startRow()
            .writeInt8(key.stepNumber())
            .writeTimestamp(SqlValueSanitizer.clampInstant(started.at()))
            .writeText(run.runId)
            .writeText(SqlValueSanitizer.sanitizeKey(task.taskId()))
            .writeText(run.orderId)
            .writeText(run.workflow)
            .writeText(SqlValueSanitizer.sanitizeKey(started.execution().step()))
            .writeText(SqlValueSanitizer.sanitizeText(task.label()))
            .writeText(SqlValueSanitizer.sanitizeNullableKey(task.role()))
            .writeText(SqlValueSanitizer.sanitizeNullableKey(task.agent()))
            .writeText(claimants.remove(key))
            .writeText(SqlValueSanitizer.toSanitizedJson(task.data()))
            .writeText(SqlValueSanitizer.toSanitizedJson(task.fields()));
  }

  void writeToDatabase(DSLContext sql, Connection connection) throws SQLException {
    if (!obsoleteKeys.isEmpty()) {
      try (var statement = connection.prepareStatement(DELETE_TASKS_SQL)) {
        StepKey.bindKeys(statement, List.copyOf(obsoleteKeys));
        statement.execute();
      }
    }
    var writer = new BinaryCopyWriter(OPEN_TASKS);
    pendingInserts.values().forEach(insert -> insert.accept(writer));
    writer.copyToTable(connection);
    if (!claimants.isEmpty()) {
      var updates =
          sql.batch(
              sql.update(OPEN_TASKS)
                  .set(OPEN_TASKS.CLAIMED_BY, "")
                  .where(OPEN_TASKS.RUN_ID.eq(""), OPEN_TASKS.STEP_NO.eq(0L)));
      for (var claim : claimants.entrySet()) {
        updates =
            updates.bind(claim.getValue(), claim.getKey().runId(), claim.getKey().stepNumber());
      }
      updates.execute();
    }
  }
}
