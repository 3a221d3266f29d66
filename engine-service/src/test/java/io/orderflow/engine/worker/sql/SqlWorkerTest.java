package io.orderflow.engine.worker.sql;

import static io.orderflow.engine.worker.TestJobRequests.assertFailure;
import static io.orderflow.engine.workflow.builtin.ResultShape.COLUMN;
import static io.orderflow.engine.workflow.builtin.ResultShape.LIST;
import static io.orderflow.engine.workflow.builtin.ResultShape.NONE;
import static io.orderflow.engine.workflow.builtin.ResultShape.ROW;
import static io.orderflow.engine.workflow.builtin.ResultShape.ROWS;
import static io.orderflow.engine.workflow.builtin.ResultShape.VALUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.orderflow.client.JobContext;
import io.orderflow.client.StopReason;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent.CompleteJob;
import io.orderflow.common.message.OrderEvent.FailJob;
import io.orderflow.common.message.OrderEvent.JobResult;
import io.orderflow.embedded.Ports;
import io.orderflow.engine.worker.TestJobRequests;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.ResultShape;
import io.orderflow.engine.workflow.builtin.SqlInput;
import io.orderflow.testsupport.TestServers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class SqlWorkerTest {
  private static final TestServers.Database DATABASE = TestServers.createDatabase();
  private static final SqlWorker WORKER =
      SqlWorkerFactory.createWorker(
          DATABASE,
          "datasources.default.max-rows=1000",
          "records.order.table=orders",
          "records.order.key=number");

  @BeforeAll
  static void createTables() {
    executeSql(
        """
        create table orders (number text primary key, paid boolean, total numeric(8, 2), due date);
        insert into orders values ('1001', false, 19.9, null), ('1002', false, 5, null);
        create table notes (id int)
        """);
  }

  @AfterAll
  static void closeWorker() {
    WORKER.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          19.90::numeric(6,2)                          | 19.90
          9007199254740993                             | 9007199254740993
          0.1::float8                                  | 0.1
          'NaN'::numeric                               | "NaN"
          null::int                                    | null
          null::boolean                                | null
          true                                         | true
          date '2027-01-31'                            | "2027-01-31"
          date 'infinity'                              | "infinity"
          time '08:30'                                 | "08:30:00"
          timestamp '2027-03-28 02:30:00.123456'       | "2027-03-28T02:30:00.123456"
          timestamptz '2027-01-31 10:00+02'            | "2027-01-31T08:00:00Z"
          'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid | "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
          '{"a": [1.50, null]}'::jsonb                 | {"a":[1.50,null]}
          array[[1, 2], [3, null]]                     | [[1,2],[3,null]]
          array[date '2027-01-31']                     | ["2027-01-31"]
          'hi'::bytea                                  | "aGk="
          b'101'                                       | "101"
          """)
  void columnValuesConvertToJsonWithoutLoss(String expression, String expectedJson) {
    // The driver switches to the binary protocol after a statement has run five times.
    for (int iteration = 0; iteration < 7; iteration++) {
      assertThat(queryJson(VALUE, "select " + expression)).isEqualTo(expectedJson);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ? = date '2027-01-31'               | "2027-01-31"
          ? = 7                               | "7"
          ? = 19.99                           | 19.99
          ? = 9007199254740993                | 9007199254740993
          ? = 'O''Neil; drop table x'         | "O'Neil; drop table x"
          ? is null                           | null
          concat(?, 'b') = 'ab'               | "a"
          'a,"b' = any(?)                     | ["c", "a,\\"b"]
          not 1 = any(?)                      | []
          ?::jsonb = '[1, 2]'                 | [1, 2]
          ?::jsonb ?? 'key'                   | {"key": 1}
          """)
  void parameterTypesAreInferredFromContext(String condition, String value) {
    assertThat(queryJson(VALUE, "select " + condition, value)).isEqualTo("true");
  }

  @Test
  void resultHasRequestedShape() {
    assertThat(queryJson(ROWS, "select 1 a union all select 2")).isEqualTo("[{\"a\":1},{\"a\":2}]");
    assertThat(queryJson(ROW, "select 1 a, 2 b")).isEqualTo("{\"a\":1,\"b\":2}");
    assertThat(queryJson(ROW, "select 1 where false")).isEqualTo("null");
    assertThat(queryJson(COLUMN, "select 1 where false")).isEqualTo("[]");
    assertThat(queryJson(LIST, "select 1 a")).isEqualTo("[1]");
    assertThat(queryJson(LIST, "select 1 a, 2 b")).isEqualTo("[{\"a\":1,\"b\":2}]");
    assertThat(queryJson(VALUE, "update orders set due = due")).isEqualTo("2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ROWS  | select * from nowhere                    | sql-error | "nowhere" does not exist
          ROWS  | select 1 a, 2 a                          | sql-error | Two columns have one name
          VALUE | select 1, 2                              | sql-error | takes one column
          ROW   | select generate_series(1, 2)             | sql-error | takes one row
          ROWS  | select generate_series(1, 2000000000)    | too-large | max-rows of 1000
          VALUE | select repeat('x', 600000)               | too-large | max-result-size
          VALUE | select repeat('x', 40000000)             | too-large | max-result-size
          VALUE | select concat(repeat('[', 70), repeat(']', 70))::json | too-large | levels deep
          """)
  void invalidStatementFailsWithoutRetry(
      ResultShape shape, String sql, String expectedCode, String expectedMessage) {
    FailJob failure = assertFailure(runSqlJob(WORKER, shape, sql));

    assertThat(failure.code()).isEqualTo(expectedCode);
    assertThat(failure.message()).contains(expectedMessage);
    assertThat(failure.retry()).isFalse();
  }

  @Test
  void failedJobIsRolledBack() {
    assertFailure(
        runSqlJob(
            WORKER, ROWS, "insert into notes select generate_series(-1001, -1) returning id"));

    assertThat(queryJson(VALUE, "select count(*) from notes where id < 0")).isEqualTo("0");
  }

  @Test
  void statementWithoutResultRunsToCompletion() {
    executeSql("create sequence calls");
    executeSql("select nextval('calls') from generate_series(1, 3000)");
    executeSql("vacuum notes");

    assertThat(queryJson(VALUE, "select last_value from calls")).isEqualTo("3000");
  }

  @Test
  void slowStatementIsCancelled() {
    try (var worker = SqlWorkerFactory.createWorker(DATABASE, "datasources.default.timeout=1")) {
      assertThat(assertFailure(runSqlJob(worker, NONE, "select pg_sleep(600)")).code())
          .isEqualTo("sql-timeout");
    }
  }

  @Test
  void expiredRequestIsNotExecuted() {
    var input = createStatement("default", NONE, "insert into notes values (42)");

    assertThat(
            assertFailure(WORKER.handleRequest(TestJobRequests.of(input, "key", Instant.EPOCH)))
                .code())
        .isEqualTo("timeout");
    assertThat(queryJson(VALUE, "select count(*) from notes where id = 42")).isEqualTo("0");
  }

  @Test
  void lostConnectionIsRetryableAndReplaced() {
    FailJob failure =
        assertFailure(runSqlJob(WORKER, NONE, "select pg_terminate_backend(pg_backend_pid())"));

    assertThat(failure.retry()).isTrue();
    assertThat(BuiltinJobs.DEFAULT_RETRY_POLICY.isRetryable(failure.code())).isTrue();
    assertThat(queryJson(VALUE, "select 1")).isEqualTo("1");
  }

  @Test
  void outageIsRetryableAndMessageOmitsCredentials() {
    String unreachableUrl = "jdbc:postgresql://127.0.0.1:" + Ports.findFreePort();
    try (var worker =
        SqlWorkerFactory.createWorker(
            DATABASE,
            "datasources.down.url=" + unreachableUrl + "/shop?password=hush",
            "datasources.down.hikari.connection-timeout=250",
            "datasources.driverless.url=jdbc:other:hush",
            "datasources.locked.url=" + DATABASE.url(),
            "datasources.locked.username=hush",
            "datasources.locked.password=hush",
            "datasources.locked.hikari.connection-timeout=250")) {
      for (String name : List.of("down", "driverless", "locked")) {
        FailJob failure =
            assertFailure(
                worker.handleRequest(TestJobRequests.of(createStatement(name, NONE, "select 1"))));

        assertThat(failure.code()).isEqualTo("sql-unavailable");
        assertThat(failure.retry()).isTrue();
        assertThat(failure.message()).contains(name).doesNotContain("hush");
      }
      assertThat(getResultJson(runSqlJob(worker, VALUE, "select 1"))).isEqualTo("1");
    }
  }

  @Test
  void connectsWhenDatabaseBecomesAvailable() {
    String url = DATABASE.url() + "_late";
    try (var worker =
        SqlWorkerFactory.createWorker(
            DATABASE,
            "datasources.default.url=" + url,
            "datasources.default.hikari.connection-timeout=250")) {
      assertThat(assertFailure(runSqlJob(worker, VALUE, "select 1")).code())
          .isEqualTo("sql-unavailable");

      executeSql("create database " + url.substring(url.lastIndexOf('/') + 1));

      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> runSqlJob(worker, VALUE, "select 1") instanceof CompleteJob);
    }
  }

  @Test
  void credentialsInUrlAreRejectedAndOmittedFromMessage() {
    assertThatThrownBy(() ->
            SqlWorkerFactory.createWorker(
                DATABASE, "datasources.x.url=jdbc:postgresql://me:hush@127.0.0.1/x"))
        .hasMessageContaining("orderflow.datasources.x.url")
        .hasMessageNotContaining("hush");
  }

  @Test
  void onlyWftkFallsBackToSoleDefaultDatasource() {
    var wftkStatement = new SqlInput.Statement("other", true, "select 1", List.of(), VALUE);
    assertThat(getResultJson(WORKER.handleRequest(TestJobRequests.of(wftkStatement))))
        .isEqualTo("1");
    assertThat(
            assertFailure(
                    WORKER.handleRequest(
                        TestJobRequests.of(createStatement("other", NONE, "select 1"))))
                .code())
        .isEqualTo("unknown-datasource");

    try (var twoDatasourceWorker =
        SqlWorkerFactory.createWorker(DATABASE, "datasources.second.url=" + DATABASE.url())) {
      assertThat(
              assertFailure(twoDatasourceWorker.handleRequest(TestJobRequests.of(wftkStatement)))
                  .message())
          .contains("default, second");
    }
  }

  @Test
  void recordReadsRequestedOrAllColumns() {
    assertThat(getResultJson(readRecord("{\"number\": 1001}", List.of("total"))))
        .isEqualTo("{\"number\":1001,\"total\":19.90}");
    assertThat(getResultJson(readRecord("{\"number\": \"1001\"}", null)))
        .isEqualTo("{\"number\":\"1001\",\"paid\":false,\"total\":19.90,\"due\":null}");
    assertThat(assertFailure(readRecord("{\"number\": \"9\"}", null)).code())
        .isEqualTo("record-not-found");
    assertThat(assertFailure(readRecord("{}", null)).code()).isEqualTo("missing-key");
  }

  @Test
  void recordValuesAreCoercedToColumnTypes() {
    assertThat(
            getResultJson(
                writeRecord("{\"paid\": \"true\", \"total\": \"7.5\", \"due\": \"2027-02-01\"}")))
        .isEqualTo("{\"paid\":true,\"total\":7.50,\"due\":\"2027-02-01\"}");
    assertThat(assertFailure(writeRecord("{\"number\": \"1001\"}")).code()).isEqualTo("read-only");
    assertThat(assertFailure(writeRecord("{\"paid = true --\": 1}")).message())
        .contains("has no column");
    assertThat(queryJson(COLUMN, "select number from orders where paid")).isEqualTo("[\"1002\"]");
  }

  @Test
  void recordNameWithSpaceResolvesToTable() {
    try (var worker =
        SqlWorkerFactory.createWorker(
            DATABASE, "records.Sales order.table=orders", "records.Sales order.key=number")) {
      var readInput =
          new SqlInput.ReadRecord(
              "default", "Sales order", parseJson("{\"number\": 1001}"), List.of("total"));
      assertThat(getResultJson(worker.handleRequest(TestJobRequests.of(readInput))))
          .contains("19.90");
    }
  }

  @Test
  void resultExceedingJsonDepthLimitIsRolledBack() {
    executeSql("create table deep (value jsonb)");
    String insert = "insert into deep values ('%s') returning value";
    try (var strictWorker = SqlWorkerFactory.createWorker(DATABASE, "engine.limits.json-depth=8");
        var lenientWorker =
            SqlWorkerFactory.createWorker(DATABASE, "engine.limits.json-depth=128")) {
      assertThat(
              assertFailure(runSqlJob(strictWorker, VALUE, insert.formatted(createNestedArray(10))))
                  .code())
          .isEqualTo("too-large");
      assertThat(
              getResultJson(
                  runSqlJob(lenientWorker, VALUE, insert.formatted(createNestedArray(100)))))
          .isEqualTo(createNestedArray(100));
    }
    assertThat(queryJson(VALUE, "select count(*) from deep")).isEqualTo("1");
  }

  @Test
  void orderIdLongerThanDefaultLimitGetsResult() {
    var select = new SqlInput.Statement("default", false, "select 1", List.of(), VALUE);
    assertThat(
            getResultJson(WORKER.handleRequest(TestJobRequests.forOrder("o".repeat(500), select))))
        .isEqualTo("1");
  }

  private static String createNestedArray(int depth) {
    return "[".repeat(depth) + "]".repeat(depth);
  }

  @Test
  void cancelledStatementStopsOnTheServerAndRollsBack() {
    String sql = "insert into notes values (-1); select pg_sleep(25) as cancelled_sleep";
    String sleepingCountQuery =
        "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and query like '%cancelled_sleep'";
    var job = new JobContext(TestJobRequests.of(createStatement("default", NONE, sql)));
    var result =
        CompletableFuture.supplyAsync(() -> WORKER.handleJob(job), Thread::startVirtualThread);
    Awaitility.await().until(() -> queryJson(VALUE, sleepingCountQuery).equals("1"));

    job.requestStop(StopReason.CANCELLED);

    assertFailure(result.orTimeout(10, TimeUnit.SECONDS).join());
    assertThat(queryJson(VALUE, sleepingCountQuery)).isEqualTo("0");
    assertThat(queryJson(VALUE, "select count(*) from notes where id = -1")).isEqualTo("0");
  }

  private static JobResult readRecord(String knownFields, List<String> columns) {
    return WORKER.handleRequest(
        TestJobRequests.of(
            new SqlInput.ReadRecord("shop", "order", parseJson(knownFields), columns)));
  }

  private static JobResult writeRecord(String changes) {
    JsonNode knownFields = parseJson("{\"number\": \"1002\"}");
    return WORKER.handleRequest(
        TestJobRequests.of(
            new SqlInput.WriteRecord("shop", "order", knownFields, parseJson(changes), null)));
  }

  private static void executeSql(String sql) {
    assertThat(runSqlJob(WORKER, NONE, sql)).isInstanceOf(CompleteJob.class);
  }

  private static String queryJson(ResultShape shape, String sql, String... values) {
    return getResultJson(runSqlJob(WORKER, shape, sql, values));
  }

  private static JobResult runSqlJob(
      SqlWorker worker, ResultShape shape, String sql, String... values) {
    return worker.handleRequest(TestJobRequests.of(createStatement("default", shape, sql, values)));
  }

  private static SqlInput createStatement(
      String datasourceName, ResultShape shape, String sql, String... values) {
    return new SqlInput.Statement(
        datasourceName,
        false,
        sql,
        Stream.of(values).map(SqlWorkerTest::parseJson).toList(),
        shape);
  }

  private static String getResultJson(JobResult response) {
    assertThat(response).isInstanceOf(CompleteJob.class);
    return ((CompleteJob) response).variables().get("result").toString();
  }

  private static JsonNode parseJson(String text) {
    return Json.MAPPER.readTree(text);
  }
}
