package io.orderflow.system.scenario;

import static io.orderflow.system.support.ExternalClient.hasField;
import static io.orderflow.system.support.ExternalClient.parseObject;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * Tests the workflow language through Kafka. Each event is sent to a partition that does not own
 * its order.
 */
class LanguageTest extends SystemTest {
  @Test
  void joinStartsOnceAfterListedEdgesAndKeepsTheirVariables() throws IOException {
    deployWorkflow(
        "joins",
        """
        steps:
          - graph:
              a: {job: join-a, retry: {attempts: 2, delay: 10ms}, on-success: [meet]}
              b: {job: join-b, on-success: [meet]}
              c: {job: join-c, on-success: [meet]}
              meet: {join: [a, b], job: join-meet}
        """);
    EXTERNAL_CLIENT.addOrder("j1", "joins", "{}");
    EXTERNAL_CLIENT.completeJob("join-c", "j1", "{\"c\":3}");
    EXTERNAL_CLIENT.completeJob("join-b", "j1", "{\"b\":2}");
    JsonNode firstAttempt = EXTERNAL_CLIENT.awaitJobRequest("join-a", "j1");
    EXTERNAL_CLIENT.send(
        Json.MAPPER
            .treeToValue(firstAttempt, JobRequest.class)
            .createFailEvent("busy", "Try again.", true));
    JsonNode secondAttempt =
        EXTERNAL_CLIENT
            .awaitMessages(TOPICS.getJobsTopic("join-a"), hasField("orderId", "j1"), 2)
            .get(1);
    assertThat(secondAttempt.get("idempotencyKey")).isEqualTo(firstAttempt.get("idempotencyKey"));
    EXTERNAL_CLIENT.completeJob(secondAttempt, "{\"a\":1}");

    assertThat(EXTERNAL_CLIENT.awaitJobRequest("join-meet", "j1").get("variables"))
        .isEqualTo(parseObject("{\"a\":1,\"b\":2,\"c\":3}"));
    EXTERNAL_CLIENT.completeJob("join-meet", "j1", "{}");
    EXTERNAL_CLIENT.awaitResult("j1");
    List<JsonNode> history = EXTERNAL_CLIENT.readTransitions("j1");
    assertThat(history)
        .filteredOn(hasField("step", "meet").and(hasField("type", "step.started")))
        .hasSize(1);
    assertThat(history)
        .map(message -> message.get("seq").asInt())
        .isEqualTo(IntStream.rangeClosed(1, history.size()).boxed().toList());
  }

  @Test
  void joinFailsWhenPredecessorTakesErrorEdge() throws IOException {
    deployWorkflow(
        "dead-route",
        """
        steps:
          - graph:
              a: {noop: {}, on-success: [meet]}
              b: {job: dead-b, on-success: [meet], on-error: [noop]}
              meet: {join: all, noop: {}}
        """);
    EXTERNAL_CLIENT.addOrder("j2", "dead-route", "{}");
    EXTERNAL_CLIENT.send(
        Json.MAPPER
            .treeToValue(EXTERNAL_CLIENT.awaitJobRequest("dead-b", "j2"), JobRequest.class)
            .createFailEvent("no", "No.", false));

    assertThat(EXTERNAL_CLIENT.awaitTransition("j2", "order.failed").at("/error/code").asString())
        .isEqualTo("join-unsatisfiable");
  }

  @Test
  void simultaneousOrdersNeverPutTwoKeysInGate() throws IOException {
    deployWorkflow("burst", "steps: [{id: gate, group: key, steps: [{sleep: 20ms}]}]");
    Instant scheduledFor = Instant.now().plusSeconds(1);
    for (int i = 0; i < 24; i++) {
      EXTERNAL_CLIENT.send(
          new OrderEvent.Add(
              "burst-" + i,
              null,
              "burst",
              Json.createObject().put("key", "k" + i % 3),
              scheduledFor,
              null));
    }
    EXTERNAL_CLIENT.awaitMessages(
        TOPICS.getTransitionsTopic(),
        hasField("workflow", "burst").and(hasField("type", "order.completed")),
        24);

    record GateInterval(String key, Instant from, Instant to) {}
    List<GateInterval> intervals =
        IntStream.range(0, 24)
            .mapToObj(i -> {
              List<JsonNode> gateTransitions =
                  EXTERNAL_CLIENT.readTransitions("burst-" + i).stream()
                      .filter(
                          hasField("step", "gate").and(hasField("type", "step.waiting").negate()))
                      .toList();
              return new GateInterval(
                  gateTransitions.get(0).get("groupKey").asString(),
                  getTimestamp(gateTransitions.get(0)),
                  getTimestamp(gateTransitions.get(1)));
            })
            .toList();
    for (GateInterval interval : intervals) {
      assertThat(interval.from()).isAfterOrEqualTo(scheduledFor.truncatedTo(ChronoUnit.MILLIS));
      assertThat(intervals)
          .noneMatch(other ->
              !other.key().equals(interval.key())
                  && other.from().isBefore(interval.to())
                  && interval.from().isBefore(other.to()));
    }
  }

  @Test
  void versionsShareGateAndCancelReleasesIt() throws IOException {
    String groupStep = "{group: key, steps: [{job: versioned}]}";
    deployWorkflow("versions", "steps: [" + groupStep + "]");
    EXTERNAL_CLIENT.addOrder("old", "versions", "{\"key\":\"a\"}");
    EXTERNAL_CLIENT.awaitJobRequest("versioned", "old");
    deployWorkflow("versions", "steps: [{set: {newer: true}}, " + groupStep + "]");
    EXTERNAL_CLIENT.addOrder("new", "versions", "{\"key\":\"b\"}");
    EXTERNAL_CLIENT.awaitTransition("new", "step.waiting");

    EXTERNAL_CLIENT.send(new OrderEvent.Cancel("old", null, null, true));

    assertThat(
            EXTERNAL_CLIENT.awaitJobRequest("versioned", "new").at("/variables/newer").asBoolean())
        .isTrue();
  }

  @Test
  void orderAddedAfterDeployUsesNewVersion() throws IOException {
    for (int version = 0; version < 4; version++) {
      deployWorkflow("fresh", "steps: [{set: {version: " + version + "}}]");
      EXTERNAL_CLIENT.addOrder("fresh-" + version, "fresh", "{}");
      assertThat(EXTERNAL_CLIENT.awaitResult("fresh-" + version))
          .isEqualTo("{\"version\":" + version + "}");
    }
  }

  @Test
  void foreachCollectsInItemOrder() throws IOException {
    deployWorkflow(
        "items",
        "steps: [{foreach: n, in: numbers, steps: [{job: square}], collect: square, into: squares}]");
    EXTERNAL_CLIENT.addOrder("f1", "items", "{\"numbers\":[1,2,3]}");
    List<JsonNode> requests =
        EXTERNAL_CLIENT.awaitMessages(TOPICS.getJobsTopic("square"), hasField("orderId", "f1"), 3);
    for (int i = 2; i >= 0; i--) {
      int value = requests.get(i).at("/variables/n").asInt();
      EXTERNAL_CLIENT.completeJob(requests.get(i), "{\"square\":" + value * value + "}");
    }

    assertThat(EXTERNAL_CLIENT.awaitResult("f1"))
        .isEqualTo("{\"numbers\":[1,2,3],\"squares\":[1,4,9]}");
  }

  @Test
  void syncReleasesOnlyMatchedOrders() throws IOException {
    String workflowYaml = "steps: [{sync: closing, session: day, needs: {sales: 1, stock: 1}}]";
    deployWorkflow("sales", workflowYaml);
    deployWorkflow("stock", workflowYaml);
    EXTERNAL_CLIENT.addOrder("sales-monday", "sales", "{\"day\":\"monday\"}");
    EXTERNAL_CLIENT.addOrder("sales-tuesday", "sales", "{\"day\":\"tuesday\"}");
    EXTERNAL_CLIENT.awaitTransition("sales-monday", "step.waiting");

    EXTERNAL_CLIENT.addOrder("stock-tuesday", "stock", "{\"day\":\"tuesday\"}");

    EXTERNAL_CLIENT.awaitResult("sales-tuesday");
    EXTERNAL_CLIENT.awaitResult("stock-tuesday");
    assertThat(EXTERNAL_CLIENT.readTransitions("sales-monday"))
        .map(message -> message.get("type").asString())
        .containsExactly("order.started", "step.waiting");
  }

  @Test
  void timeoutIsCaughtAndLateResultIsStale() throws IOException {
    deployWorkflow(
        "timeouts",
        "steps: [{try: [{job: slow, timeout: 100ms}], catch: [{set: {why: '${error.code}'}}, {await: go}]}]");
    EXTERNAL_CLIENT.addOrder("t1", "timeouts", "{}");
    EXTERNAL_CLIENT.awaitTransition("t1", "step.failed");

    EXTERNAL_CLIENT.completeJob("slow", "t1", "{}");

    assertThat(
            EXTERNAL_CLIENT
                .awaitMessage(TOPICS.getRejectionsTopic(), hasField("orderId", "t1"))
                .get("code")
                .asString())
        .isEqualTo("stale-job");
    EXTERNAL_CLIENT.send(new OrderEvent.Signal("t1", null, "go", null));
    assertThat(EXTERNAL_CLIENT.awaitResult("t1")).isEqualTo("{\"why\":\"timeout\"}");
  }

  @Test
  void loopCallsChildInEachIterationAndThenAddsOrder() throws IOException {
    deployWorkflow("child", "steps: [{sleep: 10ms}]");
    deployWorkflow(
        "parent",
        """
        variables: {pass: {default: 0}}
        steps:
          - repeat: [{call: child}, {set: {pass: '${pass + 1}'}}]
            until: pass == 2
          - add-order: child
        """);
    EXTERNAL_CLIENT.addOrder("p1", "parent", "{}");

    assertThat(EXTERNAL_CLIENT.awaitResult("p1")).isEqualTo("{\"pass\":2}");
    assertThat(
            EXTERNAL_CLIENT.awaitMessages(
                TOPICS.getTransitionsTopic(),
                hasField("workflow", "child").and(hasField("type", "order.completed")),
                3))
        .hasSize(3);
  }

  @Test
  void signalMayArriveBeforeItsOrder() throws IOException {
    deployWorkflow("signals", "steps: [{await: paid}]");
    EXTERNAL_CLIENT.send(
        new OrderEvent.Signal("s1", "e1", "paid", parseObject("{\"by\":\"card\"}")));
    EXTERNAL_CLIENT.addOrder("s1", "signals", "{}");

    assertThat(EXTERNAL_CLIENT.awaitResult("s1")).isEqualTo("{\"by\":\"card\"}");
  }

  @Test
  void stoppedJobBlocksOrdersOnEveryPartition() throws IOException {
    deployWorkflow("stopping", "steps: [{job: held}]");
    runCommand("job stop held").assertSuccess();
    List<String> orderIds = IntStream.range(0, 12).mapToObj(i -> "held-" + i).toList();
    orderIds.forEach(id -> EXTERNAL_CLIENT.addOrder(id, "stopping", "{}"));
    orderIds.forEach(id ->
        assertThat(EXTERNAL_CLIENT.awaitTransition(id, "step.waiting").get("reason").asString())
            .isEqualTo("stopped-job"));

    runCommand("job unstop held").assertSuccess();

    assertThat(EXTERNAL_CLIENT.awaitMessages(TOPICS.getJobsTopic("held"), _ -> true, 12))
        .map(message -> message.get("orderId").asString())
        .containsExactlyInAnyOrderElementsOf(orderIds);
  }

  @Test
  void scheduleStartsOneOrderPerFireTimeUntilRetired() throws IOException {
    deployWorkflow(
        "ticking", "{schedules: [{cron: '* * * * * *', zone: UTC}], steps: [{noop: {}}]}");

    List<JsonNode> startTransitions =
        EXTERNAL_CLIENT.awaitMessages(
            TOPICS.getTransitionsTopic(),
            hasField("workflow", "ticking").and(hasField("type", "order.started")),
            2);
    runCommand("retire ticking").assertSuccess();

    assertThat(startTransitions).map(message -> message.get("orderId")).doesNotHaveDuplicates();
    assertThat(runCommand("order add --workflow ticking").assertFailure())
        .startsWith("unknown-workflow");
    assertThat(runCommand("retire ticking").assertFailure())
        .contains("No workflow 'ticking' is deployed");
  }
}
