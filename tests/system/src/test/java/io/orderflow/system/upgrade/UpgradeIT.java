package io.orderflow.system.upgrade;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static io.orderflow.system.upgrade.Cluster.TOPICS;
import static io.orderflow.system.upgrade.Cluster.parseJson;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.system.support.ExternalClient;
import io.orderflow.system.support.Installation;
import io.orderflow.testsupport.TopicReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * Starts the packaged services on the topics and tables that an earlier release wrote, and runs the
 * orders of {@link UpgradeFixtureGenerator} to their end.
 */
class UpgradeIT {
  private static final Predicate<JsonNode> IS_ORDER_END =
      hasType("order\\.(completed|failed|cancelled|deleted)");

  @TempDir Path directory;
  private final Set<String> finishedJobIds = new HashSet<>();
  private Cluster cluster;
  private ExternalClient client;

  static List<String> listFixtures() throws IOException {
    try (var files = Files.list(UpgradeFixture.DIRECTORY)) {
      return files.map(it -> it.getFileName().toString()).filter(it -> it.endsWith(".gz")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("listFixtures")
  void openOrdersOfAnEarlierReleaseRunToTheirEnd(String fixture) throws Exception {
    UpgradeFixture.extractArchive(UpgradeFixture.DIRECTORY.resolve(fixture), directory);
    try (var startedCluster = new Cluster(directory)) {
      cluster = startedCluster;
      client = cluster.client;
      UpgradeFixture.restoreDatabase(cluster, directory);
      UpgradeFixture.renewEndedRunMarkers(cluster);
      TopicReader.readAllRecords(
          cluster.kafkaConfig,
          TOPICS.getOrderEventsTopic(),
          record ->
              finishedJobIds.add(Json.MAPPER.readTree(record.value()).path("jobId").asString("")));
      String otherPackage = System.getProperty("upgrade.package");
      cluster.startServices(otherPackage == null ? Installation.HOME : Path.of(otherPackage));

      assertLatecomerIsListed();
      assertStoredRestrictionsApply();
      finishOrders();
      assertResults();
      assertGateOrder();
      assertAlertIsResolved();
      assertReportsMatchTransitions();
      assertIdempotencyKeys();
    }
  }

  private void assertLatecomerIsListed() {
    waitUntilAsserted(() -> {
      JsonNode latecomer = cluster.getJson("latecomer", "/api/latecomers").at("/0/latecomers/0");
      assertThat(latecomer.path("orderId").asString("")).isEqualTo("late");
      assertThat(latecomer.get("samples").asInt()).isOne();
      assertThat(latecomer.get("waitingAt"))
          .containsExactly(parseJson("{'step':'proceed','reason':'await'}"));
    });
  }

  /** Checks markers, seen event ids, the claim, the stopped job and the paused waiters. */
  private void assertStoredRestrictionsApply() {
    cluster.addOrder("ended", "single-job", "{}");
    cluster.sendEvent("order.signal", "all-steps", "{'name':'buffered','eventId':'once'}");
    cluster.completeTask(cluster.awaitTask("all-steps", 1), "other", "{'approved':false}");
    cluster.addOrder("stopped-new", "stopped-job", "{}");
    cluster.addOrder("sync-new", "barrier", "{}");

    client.awaitMessages(TOPICS.getRejectionsTopic(), _ -> true, 4);
    assertThat(client.awaitTransition("stopped-new", "step.waiting").get("reason").asString())
        .isEqualTo("stopped-job");
    completeJobsUntil(
        () -> assertThat(readOrderIds(IS_ORDER_END)).contains("gate-waiter", "gate-entering"));
    assertThat(readOrderIds(hasType("step\\.(started|completed)")))
        .doesNotContain("gate-paused", "gate-pausing", "sync-waiter", "sync-new");
    assertThat(client.readMessages(TOPICS.getJobsTopic("work"), hasField("job", "stopped")))
        .isEmpty();
  }

  private void finishOrders() {
    cluster.sendJobEvent("job.unstop", "stopped");
    for (String orderId :
        List.of(
            "suspended",
            "suspended-by-failure",
            "gate-paused",
            "gate-pausing",
            "sync-paused",
            "record-saving")) {
      cluster.sendEvent("order.resume", orderId, "{}");
    }
    cluster.sendEvent("order.signal", "all-steps", "{'name':'proceed'}");
    cluster.sendEvent("order.signal", "late", "{'name':'proceed'}");
    cluster.completeTask(cluster.awaitTask("all-steps", 1), "claimant", "{'approved':true}");
    cluster.completeTask(
        cluster.awaitTask("record-rejected", 2), "clerk", "{'article':{'stock':5}}");

    completeJobsUntil(() -> {
      assertThat(readTransitions(hasField("workflow", "yearly"))).isNotEmpty();
      assertThat(readOrderIds(IS_ORDER_END))
          .containsExactlyInAnyOrderElementsOf(readOrderIds(hasField("type", "order.started")))
          .contains("scheduled", "forwarded", "early-signal", "suspended", "child-starting");
    });
  }

  private void assertResults() throws IOException, SQLException {
    JsonNode expected = Json.MAPPER.readTree(UpgradeFixture.DIRECTORY.resolve("results.json"));
    expected.get("all-steps").asObject().put("large", "x".repeat(2000));
    expected.forEachEntry((orderId, variables) ->
        assertThat(ExternalClient.parseObject(client.awaitResult(orderId)).without("_edits"))
            .as(orderId)
            .isEqualTo(variables));

    assertThat(readOrderIds(hasType("order\\.(failed|deleted)"))).containsExactly("held-delete");
    assertThat(readOrderIds(hasField("type", "order.cancelled")))
        .containsExactlyInAnyOrder(
            "child-cancelling",
            readOrderIds(hasField("parentOrderId", "child-cancelling")).getFirst());
    assertThat(
            readOrderIds(
                hasField("type", "order.started").and(hasField("parentOrderId", "suspended"))))
        .hasSize(1);
    assertThat(readTransitions(IS_ORDER_END.and(hasField("workflow", "yearly"))))
        .allSatisfy(end -> assertThat(end.get("variables")).isEqualTo(parseJson("{'n':1}")));
    assertThat(cluster.queryColumn("select id || stock from articles order by id"))
        .containsExactly("a5", "b7");
    assertThat(client.readMessages(TOPICS.getRejectionsTopic(), _ -> true))
        .map(it -> it.get("orderId").asString() + " " + it.get("code").asString())
        .containsExactlyInAnyOrder(
            "ended duplicate-order",
            "all-steps duplicate-event",
            "all-steps not-allowed",
            "held-unknown unknown-order");
    readTransitions(it -> it.has("runId")).stream()
        .collect(groupingBy(it -> it.get("runId")))
        .values()
        .forEach(run ->
            assertThat(run)
                .map(it -> it.get("seq").asLong())
                .isEqualTo(LongStream.rangeClosed(1, run.size()).boxed().toList()));
  }

  /** Compares each request's job, attempt and key with those that the first release computes. */
  private void assertIdempotencyKeys() throws IOException {
    var isChecked =
        hasField("orderId", "all-steps").or(hasField("orderId", "suspended-by-failure"));
    assertThat(client.readMessages(TOPICS.getJobsTopic("work"), isChecked))
        .map(request ->
            "%s %s %s"
                .formatted(
                    request.get("job").asString(),
                    request.get("attempt"),
                    request
                        .get("idempotencyKey")
                        .asString()
                        .replace(request.get("runId").asString(), "RUN")))
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(UpgradeFixture.DIRECTORY.resolve("idempotency-keys.txt")));
  }

  private void assertGateOrder() {
    Map.of(
            "gate-holder", "gate-waiter",
            "gate-granted", "gate-waiter",
            "gate-waiter", "gate-entering")
        .forEach((earlier, later) ->
            assertThat(getTime(client.awaitTransition(later, "step.started")))
                .as("%s enters after %s has left", later, earlier)
                .isAfterOrEqualTo(getTime(client.awaitTransition(earlier, "order.completed"))));
  }

  private void assertAlertIsResolved() {
    assertThat(client.awaitMessages(TOPICS.getAlertsTopic(), hasField("orderId", "late"), 2))
        .map(alert -> alert.get("type").asString())
        .containsExactly("latecomer.detected", "latecomer.resolved");
  }

  private void assertReportsMatchTransitions() throws SQLException {
    waitUntilAsserted(() -> {
      assertThat(cluster.queryColumn("select order_id || ' order.' || state from report_triggers"))
          .containsExactlyInAnyOrderElementsOf(joinFields(IS_ORDER_END, "orderId", "type"));
      assertThat(
              cluster.queryColumn(
                  "select concat_ws(' ', order_id, step, 'step.' || state) from report_executions"))
          .containsExactlyInAnyOrderElementsOf(
              joinFields(
                  hasType("step\\.(completed|failed|cancelled|skipped)"),
                  "orderId",
                  "step",
                  "type"));
      assertThat(cluster.queryColumn("select count(*) from orderflow_rejections"))
          .containsExactly("4");
    });
    String completedCount =
        String.valueOf(readOrderIds(hasField("type", "order.completed")).size());
    assertThat(cluster.queryColumn("select sum(completed) from orderflow_plan_counts"))
        .containsExactly(completedCount);
    assertThat(
            cluster.queryColumn("select sum(runs) from orderflow_duration_totals where step = ''"))
        .containsExactly(completedCount);
    assertThat(cluster.queryColumn("select task_id from orderflow_open_tasks")).isEmpty();
    assertThat(cluster.queryColumn("select description from orderflow_gaps")).isEmpty();
  }

  /** Acts as the worker until {@code assertion} passes. It skips the jobs of removed orders. */
  private void completeJobsUntil(Runnable assertion) {
    waitUntilAsserted(() -> {
      Set<String> cancelledOrderIds = new HashSet<>(Set.of("held-delete"));
      cancelledOrderIds.addAll(readOrderIds(hasField("parentOrderId", "child-cancelling")));
      for (JsonNode request : client.readMessages(TOPICS.getJobsTopic("work"), _ -> true)) {
        if (!cancelledOrderIds.contains(request.get("orderId").asString())
            && finishedJobIds.add(request.get("jobId").asString())) {
          cluster.completeJob(request);
        }
      }
      assertion.run();
    });
  }

  private List<JsonNode> readTransitions(Predicate<JsonNode> filter) {
    return client.readMessages(TOPICS.getTransitionsTopic(), filter);
  }

  private List<String> readOrderIds(Predicate<JsonNode> filter) {
    return joinFields(filter, "orderId");
  }

  /** Returns the named fields of each matching transition, separated by spaces. */
  private List<String> joinFields(Predicate<JsonNode> filter, String... names) {
    return readTransitions(filter).stream()
        .map(it -> String.join(" ", Stream.of(names).map(name -> it.get(name).asString()).toList()))
        .toList();
  }

  private static Predicate<JsonNode> hasType(String pattern) {
    return message -> message.get("type").asString().matches(pattern);
  }

  private static Instant getTime(JsonNode transition) {
    return Instant.parse(transition.get("at").asString());
  }
}
