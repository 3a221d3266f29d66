package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.OPEN_STEPS;
import static io.orderflow.report.jooq.Tables.OPEN_STEP_COUNTS;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Transition;
import io.orderflow.report.storage.BulkSql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Deletes and returns the stored rows of the open runs and steps that a batch updates. Uses plain
 * JDBC for speed.
 */
final class OpenRowLoader {
  private static final String DELETE_RUNS_SQL =
      """
      delete from orderflow_open_runs where run_id = any (?)
      returning run_id, scheduled_for, start_time, plan_day, state, parent_order_id, reason,
                case when ? then variables end\
      """;

  private static final String RETURNING_STEP_COLUMNS =
      " returning run_id, step_no, start_time, state_since, wait_ms, attempts, job, group_key, reason,"
          + " started_at, worker";
  private static final String DELETE_STEPS_BY_KEY_SQL =
      BulkSql.buildDelete(OPEN_STEPS) + RETURNING_STEP_COLUMNS;

  /** Uses a single index scan, which costs less than half as much per row as separate lookups. */
  private static final String DELETE_STEPS_BY_NUMBER_SQL =
      "delete from orderflow_open_steps where run_id = any (?) and step_no = ?"
          + RETURNING_STEP_COLUMNS;

  /** Replaces the lookups by step for a run that ends, and also finds the steps it leaves open. */
  private static final String DELETE_STEPS_BY_RUN_SQL =
      "delete from orderflow_open_steps where run_id = any (?)"
          + RETURNING_STEP_COLUMNS
          + ", step, kind, item_index";

  /** The number of runs with the same step number from which they get their own statement. */
  private static final int MIN_RUNS_PER_STATEMENT = 50;

  private final Map<String, RunChange.StoredRow> storedRuns = new HashMap<>();
  private final Map<StepKey, StepChange.StoredRow> storedSteps = new HashMap<>();

  private final Map<String, List<Transition.Execution>> unchangedStepsByRunId = new HashMap<>();

  private OpenRowLoader() {}

  static OpenRowLoader deleteAndReturn(
      DSLContext sql, Connection connection, List<RunChange> changes) throws SQLException {
    Set<String> stepsWithWaiters = changes.isEmpty() ? Set.of() : fetchStepsWithWaiters(sql);
    var endingRuns = new LinkedHashMap<String, RunChange>();
    var continuingRunIds = new ArrayList<String>();
    var runIdsByStepNumber = new TreeMap<Long, List<String>>();
    for (RunChange run : changes) {
      if (run.endsRun()) {
        endingRuns.put(run.runId, run);
        continue;
      }
      if (run.changesRunRow()) {
        continuingRunIds.add(run.runId);
      }
      for (StepChange step : run.stepChanges.values()) {
        if (!step.beginsWithFirstAttempt || stepsWithWaiters.contains(step.step)) {
          runIdsByStepNumber
              .computeIfAbsent(step.stepNumber, _ -> new ArrayList<>())
              .add(run.runId);
        }
      }
    }
    var loader = new OpenRowLoader();
    loader.deleteAndLoadRuns(connection, List.copyOf(endingRuns.keySet()), false);
    loader.deleteAndLoadStepsOfRuns(connection, endingRuns);
    loader.deleteAndLoadRuns(connection, continuingRunIds, true);
    loader.deleteAndLoadSteps(connection, runIdsByStepNumber);
    return loader;
  }

  RunChange.@Nullable StoredRow findStoredRow(RunChange run) {
    return storedRuns.get(run.runId);
  }

  StepChange.@Nullable StoredRow findStoredRow(StepChange step) {
    return storedSteps.get(new StepKey(step.run.runId, step.stepNumber));
  }

  /**
   * Returns the stored open steps of an ending {@code run} that have no transition in the batch.
   */
  List<Transition.Execution> getUnchangedSteps(RunChange run) {
    return unchangedStepsByRunId.getOrDefault(run.runId, List.of());
  }

  /**
   * Returns the steps at which any order waits. At all other steps a first start has no stored row,
   * which saves half of the lookups.
   */
  private static Set<String> fetchStepsWithWaiters(DSLContext sql) {
    var counts = OPEN_STEP_COUNTS;
    return sql.select(counts.STEP)
        .from(counts)
        .where(counts.REASON.ne(""), counts.STEPS.gt(0L))
        .fetchSet(counts.STEP);
  }

  private void deleteAndLoadRuns(Connection connection, List<String> runIds, boolean withInputs)
      throws SQLException {
    if (runIds.isEmpty()) {
      return;
    }
    try (var statement = connection.prepareStatement(DELETE_RUNS_SQL)) {
      statement.setObject(1, runIds.toArray(String[]::new));
      statement.setBoolean(2, withInputs);
      ResultSet resultSet = statement.executeQuery();
      while (resultSet.next()) {
        storedRuns.put(
            resultSet.getString(1),
            new RunChange.StoredRow(
                readInstant(resultSet, 2),
                readInstant(resultSet, 3),
                resultSet.getObject(4, LocalDate.class),
                resultSet.getString(5),
                resultSet.getString(6),
                resultSet.getString(7),
                resultSet.getString(8)));
      }
    }
  }

  private void deleteAndLoadSteps(Connection connection, Map<Long, List<String>> runIdsByStepNumber)
      throws SQLException {
    var remainingKeys = new ArrayList<StepKey>();
    for (var entry : runIdsByStepNumber.entrySet()) {
      long stepNumber = entry.getKey();
      if (entry.getValue().size() < MIN_RUNS_PER_STATEMENT) {
        entry.getValue().forEach(runId -> remainingKeys.add(new StepKey(runId, stepNumber)));
        continue;
      }
      try (var statement = connection.prepareStatement(DELETE_STEPS_BY_NUMBER_SQL)) {
        statement.setObject(1, entry.getValue().toArray(String[]::new));
        statement.setLong(2, stepNumber);
        readStepRows(statement.executeQuery());
      }
    }
    if (!remainingKeys.isEmpty()) {
      try (var statement = connection.prepareStatement(DELETE_STEPS_BY_KEY_SQL)) {
        StepKey.bindKeys(statement, remainingKeys);
        readStepRows(statement.executeQuery());
      }
    }
  }

  private void deleteAndLoadStepsOfRuns(Connection connection, Map<String, RunChange> runsById)
      throws SQLException {
    if (runsById.isEmpty()) {
      return;
    }
    try (var statement = connection.prepareStatement(DELETE_STEPS_BY_RUN_SQL)) {
      statement.setObject(1, runsById.keySet().toArray(String[]::new));
      ResultSet resultSet = statement.executeQuery();
      while (resultSet.next()) {
        StepKey key = readStepRow(resultSet);
        if (!requireNonNull(runsById.get(key.runId())).stepChanges.containsKey(key.stepNumber())) {
          unchangedStepsByRunId
              .computeIfAbsent(key.runId(), _ -> new ArrayList<>())
              .add(
                  new Transition.Execution(
                      resultSet.getString("step"),
                      resultSet.getString("kind"),
                      key.stepNumber(),
                      resultSet.getString("job"),
                      null,
                      resultSet.getObject("item_index", Integer.class),
                      null));
        }
      }
    }
  }

  private void readStepRows(ResultSet resultSet) throws SQLException {
    while (resultSet.next()) {
      readStepRow(resultSet);
    }
  }

  private StepKey readStepRow(ResultSet resultSet) throws SQLException {
    var key = new StepKey(resultSet.getString(1), resultSet.getLong(2));
    storedSteps.put(
        key,
        new StepChange.StoredRow(
            requireNonNull(readInstant(resultSet, 3)),
            requireNonNull(readInstant(resultSet, 4)),
            resultSet.getLong(5),
            resultSet.getInt(6),
            resultSet.getString(7),
            resultSet.getString(8),
            resultSet.getString(9),
            readInstant(resultSet, 10),
            resultSet.getString(11)));
    return key;
  }

  private static @Nullable Instant readInstant(ResultSet resultSet, int column)
      throws SQLException {
    OffsetDateTime time = resultSet.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }
}
