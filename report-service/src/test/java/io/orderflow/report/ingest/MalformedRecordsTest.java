package io.orderflow.report.ingest;

import static io.orderflow.common.message.TransitionType.JOB_STOPPED;
import static io.orderflow.common.message.TransitionType.ORDER_CANCELLED;
import static io.orderflow.common.message.TransitionType.ORDER_FAILED;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.report.analytics.DurationQuery;
import io.orderflow.report.analytics.DurationReportService;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class MalformedRecordsTest {
  private static final Instant NOON = Instant.parse("2020-03-01T12:00:00Z");

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  @BeforeEach
  void clearDatabase() {
    DATABASE.clearTables();
  }

  static Stream<String> provideEdgeCaseStrings() {
    String incompressible =
        new Random(1)
            .ints(60_000, 0x4E00, 0x9FFF)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
    return Stream.of(
        "a\0b", "half \ud83d", "\ude00 half", "😀", "'\"\\{a,b}\t\n", "NULL", incompressible);
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("provideEdgeCaseStrings")
  void anyStringIsStorableInEveryField(String text) {
    var error = new Failure(text, text);
    var run =
        new TransitionSequenceBuilder(text, text, NOON)
            .withVariables(
                Json.createObject().put(Strings.isWellFormed(text) ? text : "name", text));
    DATABASE.writeBatch(run.startOrder().waitAtStep(text, "task", "retry", text, error));
    DATABASE.writeBatch(run.startStep(text, "task"));
    DATABASE.writeBatch(run.claimTask(text, text));
    DATABASE.writeBatch(List.of(new Transition.OfJob(JOB_STOPPED, text, NOON, null)));
    assertThat(
            DATABASE.queryRows(
                "select data is not null, claimed_by = job from report_open_tasks, report_stopped_jobs"))
        .containsExactly("true|true");
    DATABASE.writeBatch(
        run.advanceMillis(5).endStep(text, STEP_COMPLETED, null).endOrder(ORDER_FAILED, error));
    DATABASE.mergeDurations();
    DATABASE.writeBatch(
        new TransitionSequenceBuilder(text, text, NOON)
            .startOrder()
            .runJob(text, 7)
            .completeOrder());
    DATABASE.mergeDurations();

    for (String orderId : Arrays.asList(null, text)) {
      var query = new DurationQuery(text, text, orderId, null, null, null, 10);
      assertThat(
              new DurationReportService(DATABASE.transactionRunner).getDurationReport(query).rows())
          .map(row -> row.minMs() + " to " + row.maxMs())
          .containsExactly("5 to 7");
    }
    assertThat(DATABASE.queryRows("select * from report_running_orders")).isEmpty();
  }

  @Test
  void sanitizedIdsStayDistinct() {
    String longId = "x".repeat(1000);
    for (String id : List.of("a\0", "a\ud83d", "a\ufffd", longId + 1, longId + 2)) {
      DATABASE.writeBatch(new TransitionSequenceBuilder("shop", id, NOON).startOrder());
    }
    assertThat(DATABASE.queryRows("select distinct order_id from report_triggers")).hasSize(5);
  }

  @Test
  void numbersKeepEveryDigit() {
    String json = "{\"price\":19.990,\"id\":9007199254740993,\"huge\":1E+999999}";
    var variables = (ObjectNode) Json.MAPPER.readTree(json);
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "open", NOON).withVariables(variables).startOrder(),
        new TransitionSequenceBuilder("shop", "ended", NOON)
            .withVariables(variables)
            .startOrder()
            .completeOrder());
    assertThat(
            DATABASE.queryRows(
                "select variables from orderflow_open_runs union all select variables from orderflow_ended_runs"))
        .containsExactly(json, json);
  }

  @Test
  void veryLongNumberLosesNoTransition() {
    var variables = Json.createObject().put("long", BigInteger.TEN.pow(5_000));
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "a", NOON)
            .withVariables(variables)
            .startOrder()
            .completeOrder());
    assertThat(DATABASE.queryRows("select variables from orderflow_runs"))
        .containsExactly(variables.toString());
  }

  @Test
  void unpairedSurrogateInVariableNameLosesNoTransition() {
    var variables = Json.createObject().put("a\ude00", "\\ud83d").put("b\ud83d", "😀");
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "a", NOON)
            .withVariables(variables)
            .startOrder()
            .completeOrder());
    assertThat(DATABASE.queryRows("select variables from orderflow_runs"))
        .containsExactly("{\"a\ufffd\":\"\\\\ud83d\",\"b\ufffd\":\"😀\"}");
  }

  @Test
  void timestampsOutsidePostgresRangeAreClamped() {
    var futureRun =
        new TransitionSequenceBuilder("shop", "far", NOON)
            .scheduleOrder(Instant.parse("+999999-01-01T00:00:00Z"));
    var pastRun =
        new TransitionSequenceBuilder("shop", "old", Instant.parse("-999999-01-01T00:00:00Z"))
            .startOrder();
    DATABASE.writeBatch(futureRun, pastRun);
    DATABASE.writeBatch(
        futureRun.endOrder(ORDER_CANCELLED, null),
        pastRun.runJob("a", 5).advanceMillis(Long.MAX_VALUE / 1000).completeOrder());
    DATABASE.mergeDurations();
    assertThat(
            DATABASE.queryRows(
                "select plan_day::text, scheduled, running, cancelled, completed from report_daily_plan"))
        .containsExactlyInAnyOrder("9999-12-31|0|0|1|0", "0001-01-01|0|0|0|1");
  }

  @Test
  void malformedRecordsAreSkipped() {
    IngestBatch batch =
        ReportDatabase.createBatch(
            new TransitionSequenceBuilder("shop", "a", NOON).startOrder().drainTransitions());
    List<String> values =
        List.of("", "null", "[1]", "{", "{}", "{\"type\":\"order.started\"}", "[".repeat(9000));
    for (String value : values) {
      batch.addTransition(ReportDatabase.createRecord(value.getBytes(UTF_8)));
      batch.addRejection(ReportDatabase.createRecord(value.getBytes(UTF_8)));
    }
    batch.addTransition(ReportDatabase.createRecord(null));
    DATABASE.writeBatch(batch);
    assertThat(batch.getMalformedRecordCount()).isEqualTo(2 * values.size() + 1);
    assertThat(DATABASE.queryRows("select order_id from report_triggers")).containsExactly("a");
  }

  @Test
  void aCopyOfAWholeRunCountsOnce() {
    var run =
        new TransitionSequenceBuilder("shop", "a", NOON)
            .startOrder()
            .runJob("pay", 5)
            .completeOrder()
            .drainTransitions();
    DATABASE.writeBatch(run);
    DATABASE.writeBatch(run);
    assertThat(DATABASE.queryRows("select runs from report_step_durations")).containsExactly("1");
  }

  @Test
  void runWithLostStartIsStoredWhenItEnds() {
    var run = new TransitionSequenceBuilder("shop", "a", NOON).startOrder().runJob("pay", 5);
    run.drainTransitions();
    DATABASE.writeBatch(run.runJob("ship", 10).completeOrder());
    assertThat(DATABASE.queryRows("select state, start_time, duration_ms from report_triggers"))
        .containsExactly("completed|" + NOON + "|15");
    assertThat(DATABASE.queryRows("select step from report_executions")).containsExactly("ship");
  }

  @Test
  void onlyLatestRejectionsAreRetained() {
    for (int batchIndex = 0; batchIndex < 2; batchIndex++) {
      var batch = new IngestBatch();
      for (int i = 0; i < 6_000; i++) {
        var source = new Rejection.Source("events", 0, batchIndex * 6_000L + i);
        var rejection =
            Rejection.of(
                RejectionCode.MALFORMED.withMessage("a\0b"), "\0", null, NOON, source, new byte[2]);
        batch.addRejection(ReportDatabase.createRecord(Json.serialize(rejection)));
      }
      DATABASE.writeBatch(batch);
    }
    assertThat(
            DATABASE.queryRows(
                "select count(*), min(source_offset), min(message) from orderflow_rejections"))
        .containsExactly("10000|2000|a\ufffdb");
  }
}
