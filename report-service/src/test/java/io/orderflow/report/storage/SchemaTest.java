package io.orderflow.report.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.report.analytics.DurationQuery;
import io.orderflow.report.analytics.DurationReportService;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import io.orderflow.testsupport.TestServers;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ScriptUtils;

class SchemaTest {
  @Test
  void reportColumnsHaveCommentsAndReaderRoleCanSelectOnlyReportViews() {
    try (var database = new ReportDatabase()) {
      List<String> viewNames =
          database.queryRows("select viewname from pg_views where viewname like 'report%'");
      assertThat(viewNames).hasSize(10);
      assertThat(
              database.queryRows(
                  """
                  select attrelid::regclass || '.' || attname from pg_attribute
                  where attrelid::regclass::text like 'report%' and col_description(attrelid, attnum) is null\
                  """))
          .isEmpty();
      assertThat(
              database.queryRows(
                  """
                  select table_name, privilege_type from information_schema.table_privileges
                  where table_schema = 'public' and grantee in ('orderflow_reader', 'PUBLIC')\
                  """))
          .containsExactlyInAnyOrderElementsOf(
              viewNames.stream().map(viewName -> viewName + "|SELECT").toList());
      viewNames.forEach(viewName ->
          database.executeSql("set role orderflow_reader; table " + viewName + "; reset role"));
    }
  }

  @Test
  void concurrentMigrationsAllSucceed() throws Exception {
    var credentials = TestServers.createDatabase();
    try (var connection = credentials.openConnection()) {
      connection.createStatement().execute("create table of_someone_else ()");
    }
    Callable<Integer> migration =
        () -> {
          Flyway flyway =
              ReportDatabase.configureFlyway(credentials)
                  .baselineOnMigrate(true)
                  .baselineVersion("0")
                  .load();
          new LockingMigrationStrategy().migrate(flyway);
          return flyway.info().pending().length;
        };
    var executor = Executors.newCachedThreadPool();
    try {
      for (Future<Integer> pendingCount : executor.invokeAll(Collections.nCopies(6, migration))) {
        assertThat(pendingCount.get()).isZero();
      }
    } finally {
      executor.shutdown();
    }
  }

  @Test
  void ownerWithoutCreateRolePrivilegeCanUseOwnSchema() throws SQLException {
    var adminCredentials = TestServers.createDatabase();
    try (var connection = adminCredentials.openConnection();
        var statement = connection.createStatement()) {
      statement.execute(
          "create role plain login password 'plain'; create schema reports authorization plain");
      // Roles are server-wide, so another test may already have created this one.
      statement.execute(
          """
          do $$ begin alter role orderflow_reader rename to earlier_reader;
          exception when undefined_object then null; end $$\
          """);
      var unprivileged =
          new TestServers.Database(
              adminCredentials.url() + "?currentSchema=reports", "plain", "plain");
      try (var database = new ReportDatabase(unprivileged)) {
        database.writeBatch(
            new TransitionSequenceBuilder("shop", "a", Instant.EPOCH).startOrder().completeOrder());
        database.mergeDurations();

        statement.execute("create role orderflow_reader");
        ReportDatabase.configureFlyway(unprivileged).load().migrate();
        statement.execute("set role orderflow_reader");
        assertThat(statement.executeQuery("table reports.report_workflow_durations").next())
            .isTrue();
      }
    }
  }

  /** A schema change needs a migration that keeps this test passing with the fixture unchanged. */
  @Test
  void firstReleaseDatabaseMigratesAndAcceptsWrites() throws SQLException {
    var credentials = TestServers.createDatabase();
    ReportDatabase.configureFlyway(credentials)
        .target("2")
        .skipDefaultCallbacks(true)
        .load()
        .migrate();
    try (var connection = credentials.openConnection()) {
      ScriptUtils.executeSqlScript(
          connection, new ClassPathResource("fixtures/report-tables-v2.sql"));
      connection
          .createStatement()
          .execute("insert into orderflow_run_inputs values ('run-b', '{}')");
    }

    try (var database = new ReportDatabase(credentials)) {
      assertThat(
              database.queryRows(
                  "select order_id, step, reason, waiting_on, avg_ms from report_suspended_orders"))
          .containsExactly("b|pay|stopped-job|pay|1500.000");
      assertThat(database.queryRows("select variables from orderflow_open_runs"))
          .containsExactly("{}");
      assertThat(database.queryRows("table orderflow_open_step_counts"))
          .containsExactly("shop/checkout|pay|job|pay|stopped-job|1");

      var run = new Transition.Run("b", "run-b", "shop/checkout", "v1");
      var payExecution = new Transition.Execution("pay", "job", 1, "pay", 1, null, null);
      Instant time = Instant.parse("2020-03-01T12:01:04Z");
      database.writeBatch(
          List.of(
              new Transition.OfStep(
                  TransitionType.STEP_STARTED,
                  run,
                  3,
                  time,
                  null,
                  payExecution,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null),
              new Transition.OfStep(
                  TransitionType.STEP_COMPLETED,
                  run,
                  4,
                  time,
                  null,
                  payExecution,
                  4_000L,
                  null,
                  null,
                  null,
                  null,
                  null)));
      database.mergeDurations();

      assertThat(
              database.queryRows(
                  "select order_id, wait_ms, duration_ms from report_executions order by 1"))
          .containsExactly("a|0|1500", "b|4000|4000");
      var query = new DurationQuery("shop/checkout", "pay", null, null, null, null, 1);
      assertThat(
              new DurationReportService(database.transactionRunner).getDurationReport(query).rows())
          .map(row -> ReportDatabase.formatRow(row.runs(), row.avgMs(), row.p50Ms(), row.p99Ms()))
          .containsExactly("2|2750.000|1500|4000");
    }
  }
}
