package io.orderflow.latecomer.detector;

import static io.orderflow.latecomer.detector.TestChecks.DEFAULT_CHECK;
import static io.orderflow.latecomer.detector.TestChecks.DELETE_PAST_PLAN_DAY_CHECK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.latecomer.ScriptedEngine;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class FaultContainmentTest {
  private final DetectorTestHarness harness =
      new DetectorTestHarness().addCompletedRuns("shop", 10, 10);

  @Test
  void extremeAndMissingFieldsCauseNoExceptionAndHarmNoOtherOrder() {
    String[] values =
        """
        null -1 0 9223372036854775807 -9223372036854775808 1e400 "" "\\u0000" "\\ud800" [] {}
        {"a":null} "+1000000000-12-31T23:59:59Z" "-1000000000-01-01T00:00:00Z" "+999999999-12-31"
        "9999-01-01T00:00:00Z" "order.started" "order.completed" "job.stopped" "stuck" "%s"
        """
            .formatted("x".repeat(1_100_000))
            .strip()
            .split("\\s+", -1);
    String[] fields =
        "type orderId runId workflow seq at planDay durationMs step stepNo job on session needs"
            .split(" ", -1);
    var random = new Random(20_270_108);
    var corrupting =
        createEngine(json ->
            json.set(
                fields[random.nextInt(fields.length)],
                Json.MAPPER.readTree(values[random.nextInt(values.length)])));
    harness.engine.startOrder("stuck", "shop").startJob("stuck", "pay");
    for (int i = 0; i < 300; i++) {
      String orderId = "o" + i;
      corrupting
          .startOrder(orderId, "other")
          .startJob(orderId, "pay")
          .waitAtSync(orderId, "s", Map.of("w", 1));
      if (random.nextBoolean()) {
        harness.restart();
      }
      if (random.nextBoolean()) {
        corrupting.completeOrder(orderId);
      }
    }
    harness.advanceSeconds(20).engine.startOrder("healthy", "shop");

    assertThat(harness.findLateOrderIds(DEFAULT_CHECK))
        .containsOnlyOnce("stuck")
        .doesNotContain("healthy");
    harness.runCheck(DELETE_PAST_PLAN_DAY_CHECK);
    assertThat(harness.invalidRecords).hasSizeGreaterThan(100);
    assertThat(harness.alerts)
        .hasSizeGreaterThan(10)
        .allMatch(it -> Json.serialize(it).length < 1 << 20);
    assertThat(harness.deletes).isNotEmpty().allMatch(it -> Json.serialize(it).length < 1 << 20);
  }

  @Test
  void alertForTasksWithHugeAgentsFitsItsTopic() {
    var engine = createEngine(json -> json.put("taskId", "t").put("agent", "\1".repeat(200_000)));
    engine.startOrder("a", "shop");
    for (int i = 0; i < 30; i++) {
      engine.startJob("a", "approve" + i);
    }
    assertThat(harness.advanceSeconds(20).findLateOrderIds(DEFAULT_CHECK)).containsExactly("a");
    assertThat(Json.serialize(harness.alerts.getFirst())).hasSizeLessThan(1 << 20);
  }

  @Test
  void invalidWatermarkRecordsDoNotStopTheClock() {
    harness.engine.startOrder("a", "shop");
    for (String json :
        List.of(
            "null",
            "{",
            "{}",
            "{\"at\":\"1970-01-01T00:00:00Z\",\"watermark\":\"1970-01-01T00:00:00Z\"}",
            "{\"at\":\"+1000000000-01-01T00:00:00Z\",\"watermark\":\"2026-01-01T00:00:00Z\"}")) {
      harness.detector.processWatermarkJson(json.getBytes(UTF_8));
    }
    assertThat(harness.invalidRecords).hasSize(5);

    Instant future = harness.advanceSeconds(5).now.plus(Duration.ofDays(1000));
    harness.detector.processWatermarkJson(Json.serialize(new WatermarkRecord(future, future)));
    harness.runCheck(DELETE_PAST_PLAN_DAY_CHECK);
    assertThat(harness.alerts).isEmpty();
    assertThat(harness.advanceSeconds(60).findLateOrderIds(DEFAULT_CHECK)).containsExactly("a");
  }

  @Test
  void malformedEndRecordLeavesTheRunOpen() {
    harness.engine.startOrder("a", "shop");
    harness.detector.processTransition("a", TransitionType.ORDER_COMPLETED, 1, "{".getBytes(UTF_8));
    assertThat(harness.advanceSeconds(20).findLateOrderIds(DEFAULT_CHECK)).containsExactly("a");
    assertThat(harness.invalidRecords).hasSize(1);
  }

  @Test
  void unexpectedExceptionForOneOrderIsReportedAndOthersAreProcessed() {
    harness.expectsFailures = true;
    harness.engine.startOrder("a", "shop").startOrder("b", "shop");
    harness.restart().state.put(KeyPrefix.RUN.toKey().append("a").getBytes(), new byte[] {-1});
    harness.engine.startJob("a", "pay").startJob("b", "pay");

    assertThat(harness.advanceSeconds(20).findLateOrderIds(DEFAULT_CHECK)).containsExactly("b");
    assertThat(harness.alerts).hasSize(1);
    assertThat(harness.failedSubjects).containsOnly("a");
  }

  /** Creates an engine whose transitions are changed by {@code mutation} before they are read. */
  private ScriptedEngine createEngine(Consumer<ObjectNode> mutation) {
    return new ScriptedEngine(
        () -> harness.now,
        transition -> {
          var json = (ObjectNode) Json.MAPPER.readTree(TransitionCodec.encode(transition));
          mutation.accept(json);
          harness.detector.processTransition(
              transition.toRecordKey(),
              transition.type(),
              harness.now.toEpochMilli(),
              Json.serialize(json));
        });
  }
}
