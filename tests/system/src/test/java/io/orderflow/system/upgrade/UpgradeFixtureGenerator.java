package io.orderflow.system.upgrade;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static io.orderflow.system.upgrade.Cluster.PARTITION_COUNT;
import static io.orderflow.system.upgrade.Cluster.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.system.support.ExternalClient;
import io.orderflow.testsupport.TopicReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * Writes a fixture for {@link UpgradeIT} by running the services of a release's unpacked package.
 * It is not part of the build; src/test/resources/upgrade/README.md has the command.
 */
class UpgradeFixtureGenerator {
  /** How long to wait for engine activity that emits no transition. */
  private static final Duration PROCESSING_DELAY = Duration.ofSeconds(7);

  @TempDir Path directory;
  private Cluster cluster;
  private ExternalClient client;

  @Test
  void writeFixture() throws Exception {
    Path packageHome = Path.of(System.getProperty("upgrade.package"));
    Path archive = UpgradeFixture.DIRECTORY.resolve(System.getProperty("upgrade.name") + ".tar.gz");
    assertThat(archive).as("A fixture is never overwritten").doesNotExist();
    PathUtils.copyDirectory(
        UpgradeFixture.DIRECTORY.resolve("workflows"), directory.resolve("live"));

    try (var startedCluster = new Cluster(directory)) {
      cluster = startedCluster;
      client = cluster.client;
      cluster.executeSql(UpgradeFixture.CREATE_ARTICLES);
      cluster.executeSql("insert into articles values ('a', 1), ('b', 1)");
      cluster.startServices(packageHome, "--orderflow.engine.live=live");
      createOpenOrders();
      createWaiters();
      createLatecomer();
      deployYearlySchedule();
      createMessagesInFlight();
      sendUnreadEvents();
      UpgradeFixture.dumpDatabase(cluster, directory);
    }
    UpgradeFixture.writeArchive(directory, archive);
  }

  private void createOpenOrders() {
    cluster.sendJobEvent("job.stop", "stopped");
    client.awaitMessage(TOPICS.getTransitionsTopic(), hasField("type", "job.stopped"));
    cluster.sendEvent("order.signal", "early-signal", "{'name':'proceed','variables':{'n':1}}");
    cluster.addOrder("ended", "single-job", "{}");
    cluster.completeJob(awaitRequest("ended", "single"));

    cluster.addOrder("all-steps", "all-steps", "{'large':'%s'}".formatted("x".repeat(2000)));
    cluster.completeJob(awaitRequest("all-steps", "perItem"));
    cluster.completeJob(awaitRequest("all-steps", "iteration"));
    cluster.sendEvent(
        "order.signal",
        "all-steps",
        "{'name':'buffered','eventId':'once','variables':{'amount':19.90}}");
    cluster.sendEvent(
        "task.claim",
        "all-steps",
        "{'taskId':%s,'user':'claimant'}"
            .formatted(cluster.awaitTask("all-steps", 1).get("taskId")));

    cluster.addOrder("suspended", "instant-steps", "{}");
    cluster.completeJob(awaitRequest("suspended", "first"));
    cluster.addOrder("suspended-by-failure", "single-job", "{}");
    failJob(awaitRequest("suspended-by-failure", "single"));

    cluster.addOrder("recursion", "countdown", "{'n':3}");
    for (String orderId : List.of("child-ending", "child-cancelling")) {
      cluster.addOrder(orderId, "countdown", "{'n':1}");
    }
    for (String orderId : List.of("unread-answer", "held-delete")) {
      cluster.addOrder(orderId, "single-job", "{}");
    }

    // The database rejects the first edit, so the task opens again with the reason in _edits.
    cluster.addOrder("record-rejected", "record", "{'article':{'id':'a'}}");
    cluster.completeTask(
        cluster.awaitTask("record-rejected", 1), "clerk", "{'article':{'stock':-1}}");
    cluster.awaitTask("record-rejected", 2);
    cluster.addOrder("record-saving", "record", "{'article':{'id':'b'}}");
    cluster.awaitTask("record-saving", 1);
  }

  private void createWaiters() {
    for (String orderId : List.of("gate-holder", "gate-leaving")) {
      cluster.addOrder(orderId, "grouped", "{'key':'A'}");
      awaitRequest(orderId, "locked");
    }
    for (String orderId : List.of("gate-paused", "gate-pausing", "gate-waiter")) {
      cluster.addOrder(orderId, "grouped", "{'key':'%s'}".formatted(orderId));
      client.awaitTransition(orderId, "step.waiting");
    }
    for (String orderId : List.of("sync-paused", "sync-waiter")) {
      cluster.addOrder(orderId, "barrier", "{}");
      client.awaitTransition(orderId, "step.waiting");
    }
    cluster.sendEvent("order.suspend", "gate-paused", "{}");
    cluster.sendEvent("order.suspend", "sync-paused", "{}");
  }

  private void createLatecomer() {
    cluster.addOrder("on-time", "watched", "{'blocked':false}");
    cluster.addOrder("late", "watched", "{'blocked':true}");
    client.awaitMessage(TOPICS.getAlertsTopic(), hasField("orderId", "late"));
  }

  /** Deploys a schedule that is first due just after the fixture is written, then once a year. */
  private void deployYearlySchedule() throws Exception {
    String cron =
        DateTimeFormatter.ofPattern("s m H d M '*'")
            .format(Instant.now().plusSeconds(40).atOffset(ZoneOffset.UTC));
    Files.writeString(
        directory.resolve("live/yearly.workflow.yaml"),
        "schedules: [{cron: '%s', zone: UTC, variables: {n: 1}}]\nsteps: [{noop: {}}]\n"
            .formatted(cron));
    waitUntilAsserted(() -> {
      List<String> keys = new ArrayList<>();
      TopicReader.readAllRecords(
          cluster.kafkaConfig, TOPICS.getWorkflowsTopic(), record -> keys.add(record.key()));
      assertThat(keys).contains("current:yearly");
    });
    Thread.sleep(PROCESSING_DELAY);
  }

  /**
   * Leaves unread internal messages, due timers and held events, and stops the services. While the
   * internal topic is blocked the engine still reads events, but its watermark does not advance.
   */
  private void createMessagesInFlight() throws Exception {
    cluster.stopService("latecomer");
    cluster.stopService("report");
    try (var requestBlocker = blockInternalTopic("requests")) {
      cluster.addOrder("gate-granted", "grouped", "{'key':'A'}");
      client.awaitTransition("gate-granted", "order.started");
      try (var responseBlocker = blockInternalTopic("responses")) {
        // The gate now reads the request, and its response is blocked by the second transaction.
        requestBlocker.abortTransaction();
        Thread.sleep(PROCESSING_DELAY);
        sendEventsWhileBlocked();
        Thread.sleep(PROCESSING_DELAY);
        cluster.stopService("engine");
        responseBlocker.abortTransaction();
      }
    }
  }

  private void sendEventsWhileBlocked() {
    failJob(awaitRequest("all-steps", "retried"));
    cluster.completeJob(awaitRequest("all-steps", "beforeTimers"));
    cluster.addOrder("timeout", "timeout", "{}");
    cluster.sendEvent(
        "order.add",
        "scheduled",
        "{'workflow':'single-job','scheduledFor':'%s'}".formatted(Instant.now().plusSeconds(20)));

    cluster.completeJob(awaitRequest("gate-leaving", "locked"));
    cluster.sendEvent("order.suspend", "gate-pausing", "{}");
    cluster.addOrder("gate-entering", "grouped", "{'key':'B'}");
    cluster.addOrder("sync-arriving", "barrier", "{}");

    cluster.addOrder("child-starting", "countdown", "{'n':1}");
    JsonNode child =
        client.awaitMessage(
            TOPICS.getTransitionsTopic(), hasField("parentOrderId", "child-ending"));
    cluster.completeJob(awaitRequest(child.get("orderId").asString(), "leaf"));
    cluster.sendEvent("order.cancel", "child-cancelling", "{}");

    // This overload sends to a partition that does not own the order.
    client.send(OrderEvent.Add.of("forwarded", "single-job", null));
    cluster.sendEvent("order.delete", "held-delete", "{'expectedSeq':100}");
    cluster.sendEvent("order.cancel", "held-unknown", "{}");

    // Suspension keeps the edit in _edits, between the task and its SQL step.
    cluster.sendEvent("order.suspend", "record-saving", "{}");
    cluster.completeTask(cluster.awaitTask("record-saving", 1), "clerk", "{'article':{'stock':7}}");
  }

  private void sendUnreadEvents() {
    cluster.completeJob(awaitRequest("unread-answer", "single"));
    // This add precedes the signal's expiry in append time, however old the fixture is.
    cluster.addOrder("early-signal", "signal", "{}");
  }

  /** Opens a transaction on each internal partition, at which read_committed consumers wait. */
  private KafkaProducer<String, byte[]> blockInternalTopic(String transactionalId) {
    var producer =
        cluster.kafkaConfig.createProducer(
            Map.of("transactional.id", transactionalId, "transaction.timeout.ms", 600_000));
    producer.initTransactions();
    producer.beginTransaction();
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
      var _ =
          producer.send(
              new ProducerRecord<>(TOPICS.getEngineInternalTopic(), partition, null, new byte[0]));
    }
    producer.flush();
    return producer;
  }

  private JsonNode awaitRequest(String orderId, String job) {
    return client.awaitMessage(
        TOPICS.getJobsTopic("work"), hasField("orderId", orderId).and(hasField("job", job)));
  }

  private void failJob(JsonNode request) {
    cluster.sendEvent(
        "job.fail",
        request.get("orderId").asString(),
        "{'jobId':%s,'message':'Planned'}".formatted(request.get("jobId")));
  }
}
