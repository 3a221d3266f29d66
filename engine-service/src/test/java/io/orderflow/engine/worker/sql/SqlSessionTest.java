package io.orderflow.engine.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.OrderEvent.CompleteJob;
import io.orderflow.common.message.OrderEvent.FailJob;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.TimeZone;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs on a direct connection, and through PgBouncer in transaction mode. */
@ParameterizedClass(name = "pooled={0}")
@ValueSource(booleans = {false, true})
class SqlSessionTest {
  private static final TestServers.Database SERVER = TestServers.createDatabase();
  private static final String SETTING_PREFIX = "datasources.default.";
  private static final String STATE_QUERY =
      """
      select concat_ws(' ', current_setting('search_path'), current_user, session_user,
        current_setting('timezone'), current_setting('datestyle'),
        current_setting('transaction_read_only'), nullif(current_setting('app.tenant', true), ''),
        (select count(*) from pg_class where relnamespace = pg_my_temp_schema()),
        (select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()),
        (select count(*) from pg_prepared_statements),
        (select count(*) from pg_cursors where is_holdable),
        (select count(*) from pg_listening_channels()), pg_backend_pid())
      """;
  private static final String STATE_CHANGES =
      """
      create temp table scratch (a int); prepare leftover as select 1; listen channel;
      declare held cursor with hold for select 1; select pg_advisory_lock(1);
      set search_path = elsewhere; set time zone 'Asia/Tokyo'; set datestyle = 'ISO, DMY';
      select set_config('app.tenant', 'a', false); set default_transaction_read_only = on;
      set session authorization pg_monitor; set role pg_read_all_stats
      """;

  private final boolean pooled;
  private PgBouncer pgBouncer;
  private TestServers.Database database = SERVER;
  private SqlSteps steps;

  SqlSessionTest(boolean pooled) {
    this.pooled = pooled;
  }

  @BeforeEach
  void startWorker(@TempDir Path directory) throws IOException {
    if (pooled) {
      pgBouncer = new PgBouncer(SERVER, directory, "");
      database = pgBouncer.getDatabase();
    }
    steps = new SqlSteps(database, SETTING_PREFIX + "hikari.maximum-pool-size=1");
    steps.queryValue("drop table if exists counters; create table counters (n float8)");
  }

  @AfterEach
  void stopWorker() {
    if (steps != null) {
      steps.close();
    }
    if (pgBouncer != null) {
      pgBouncer.close();
    }
  }

  @Test
  void completedAndFailedStepsLeaveNoSessionState() {
    String initialState = steps.queryValue(STATE_QUERY);

    steps.queryValue(STATE_CHANGES);
    assertThat(steps.queryValue(STATE_QUERY)).isEqualTo(initialState);

    assertThat(steps.expectFailure(STATE_CHANGES + "; select 1 / 0").message()).contains("22012");
    assertThat(steps.queryValue(STATE_QUERY)).isEqualTo(initialState);
  }

  @Test
  void concurrentStepsSeeNoSessionStateOfOthers() {
    try (var concurrentSteps =
            new SqlSteps(database, SETTING_PREFIX + "hikari.maximum-pool-size=4");
        var executor = Executors.newFixedThreadPool(4)) {
      var results =
          IntStream.range(0, 40)
              .mapToObj(_ ->
                  executor.submit(() ->
                      concurrentSteps.queryValue(
                          """
                          create temp table scratch as select current_setting('search_path') path;
                          set search_path = elsewhere; select path from scratch
                          """)))
              .toList();

      assertThat(results).allSatisfy(result -> assertThat(result.get()).contains("public"));
    }
  }

  @Test
  void poolSettingsApplyToEveryStep() {
    try (var configuredSteps =
        new SqlSteps(
            database,
            SETTING_PREFIX + "hikari.schema=shop",
            SETTING_PREFIX + "hikari.transaction-isolation=TRANSACTION_SERIALIZABLE",
            SETTING_PREFIX + "hikari.connection-init-sql=set time zone 'Europe/Berlin'")) {
      String sql =
          "select concat_ws(' ', current_setting('search_path'), current_setting('timezone'),"
              + " current_setting('transaction_isolation'))";
      for (int run = 0; run < 2; run++) {
        assertThat(configuredSteps.queryValue(sql))
            .isEqualTo("\"shop Europe/Berlin serializable\"");
      }
    }
  }

  @Test
  void repeatedStatementSurvivesSchemaChange() {
    steps.queryValue("insert into counters values (5)");
    for (int run = 0; run < 8; run++) {
      assertThat(steps.queryValue("select * from counters")).isEqualTo("5");
    }
    steps.queryValue("alter table counters add column label text default 'a', drop column n");

    assertThat(steps.queryValue("select * from counters")).isEqualTo("\"a\"");
  }

  @Test
  void resultDoesNotDependOnJvmTimeZone() {
    TimeZone original = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Auckland"));
    try (var otherZoneSteps = new SqlSteps(database)) {
      assertThat(
              otherZoneSteps.queryValue(
                  "select ${x}::timestamptz::date", "\"2027-01-31T23:00:00Z\""))
          .isEqualTo("\"2027-01-31\"");
    } finally {
      TimeZone.setDefault(original);
    }
  }

  @Test
  void stepIsOneTransaction() {
    steps.queryValue(
        "begin isolation level serializable; insert into counters values (1); commit;");
    steps.queryValue("savepoint s; insert into counters values (2); rollback to s");
    steps.queryValue("vacuum counters");
    steps.queryValue(
        "create or replace function one() returns int begin atomic select case when true then 1 end; end");

    assertThat(steps.expectFailure("insert into counters values (4); commit; select 1").message())
        .contains("one transaction");
    assertThat(steps.queryValue("select sum(n) from counters")).isEqualTo("1");
  }

  @Test
  void deferredConstraintViolationFailsStep() {
    steps.queryValue("alter table counters add unique (n) initially deferred");

    assertThat(steps.expectFailure("insert into counters values (1), (1)").message())
        .contains("23505");
  }

  @Test
  void writeOnReadOnlyServerIsRetried() {
    String insert = "insert into counters values (1)";
    FailJob failure = steps.expectFailure("set transaction read only; " + insert);

    assertThat(failure.code()).isEqualTo("sql-unavailable");
    assertThat(failure.message()).contains("25006");
    assertThat(steps.runStep(insert, "null")).isInstanceOf(CompleteJob.class);
    try (var readOnlySteps = new SqlSteps(database, SETTING_PREFIX + "hikari.read-only=true")) {
      assertThat(readOnlySteps.expectFailure(insert).code()).isEqualTo("sql-error");
    }
  }

  @Test
  void timeoutCoversWaitForTableLock() throws SQLException {
    try (var shortTimeoutSteps = new SqlSteps(database, SETTING_PREFIX + "timeout=1");
        var lockHolder = SERVER.openConnection();
        var statement = lockHolder.createStatement()) {
      lockHolder.setAutoCommit(false);
      statement.execute("lock table counters");

      assertThat(
              shortTimeoutSteps
                  .expectFailure("select 1 from counters where n = ${x}", "\"1\"")
                  .code())
          .isEqualTo("sql-timeout");
    }
  }
}
