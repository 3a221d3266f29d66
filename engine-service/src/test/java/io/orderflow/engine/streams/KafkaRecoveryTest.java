package io.orderflow.engine.streams;

import static io.orderflow.engine.streams.EngineInstallation.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.JobWorker;
import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.Ports;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.health.contributor.Status;

/**
 * Runs the engine on a broker that expires offsets after one minute, its minimum. The outage of
 * {@link #expiredOffsetsRepeatNoEventAndNoJob} lasts while the other tests run.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KafkaRecoveryTest {
  private static final Map<String, String> WORKFLOWS =
      Map.of(
          "charge", "steps: [{job: charge}]",
          "pack", "steps: [{job: pack}]",
          "ship", "steps: [{job: ship}]",
          "print", "steps: [{job: print}]",
          "sleep", "steps: [{sleep: 1ms}]",
          "customs", "steps: [{group: key, steps: [{job: declare}]}]");

  @TempDir static Path directory;
  private static EmbeddedKafka broker;
  private static Admin admin;
  private static EngineInstallation expiring;
  private static EngineInstallation installation;
  private static final List<String> CHARGED_ORDERS = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void startBrokerAndBeginOutage() throws Exception {
    broker =
        EmbeddedKafka.createSingleBroker(
                directory.resolve("kafka"),
                Ports.findFreePort(),
                Map.of(
                    "offsets.retention.minutes", "1",
                    "offsets.retention.check.interval.ms", "1000",
                    "log.retention.check.interval.ms", "500",
                    "log.initial.task.delay.ms", "0",
                    "authorizer.class.name",
                        "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                    "allow.everyone.if.no.acl.found", "true"))
            .start();
    expiring = new EngineInstallation(broker.getBootstrapServers(), directory, WORKFLOWS);
    admin = Admin.create(expiring.kafka.producerProperties());
    expiring.startEngine("1s");
    try (var _ = startChargeWorker()) {
      expiring.addOrder("paid", "charge", "");
      expiring.waitForTransition("paid", "order.completed");
    }
    expiring.addOrder("open", "charge", "");
    expiring.waitForRequests("charge", "open", 1);
    expiring.stopEngine();

    installation = new EngineInstallation(broker.getBootstrapServers(), directory, WORKFLOWS);
    installation.startEngine("24h");
  }

  @AfterAll
  static void stopAll() {
    installation.close();
    expiring.close();
    admin.close();
    broker.stop();
  }

  @AfterEach
  void checkNoGapRemains() {
    assertThat(installation.getHealth("inputGaps").getStatus()).isEqualTo(Status.UP);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void expiredOffsetsRepeatNoEventAndNoJob() throws Exception {
    for (String group : List.of("engine", "workers.charge")) {
      waitUntilAsserted(() ->
          assertThat(
                  admin
                      .listConsumerGroupOffsets(expiring.topics.prefix() + group)
                      .partitionsToOffsetAndMetadata()
                      .get())
              .isEmpty());
    }
    expiring.addOrder("during-outage", "charge", "");

    try (var _ = startChargeWorker()) {
      expiring.startEngine("1s");
      expiring.waitForTransition("open", "order.completed");
      expiring.waitForTransition("during-outage", "order.completed");
    }

    assertThat(CHARGED_ORDERS).containsExactlyInAnyOrder("paid", "open", "during-outage");
    assertThat(expiring.readTransitionTypes("paid")).containsOnlyOnce("order.started");
    assertThat(expiring.readMessages(expiring.topics.getRejectionsTopic(), "paid")).isEmpty();
    assertThat(expiring.getHealth("inputGaps").getStatus()).isEqualTo(Status.UP);
  }

  @Test
  void deletedJobTopicIsCreatedAndItsOpenJobsAreRequestedAgain() throws Exception {
    installation.addOrder("before", "pack", "");
    JobRequest original = installation.waitForRequests("pack", "before", 1);

    deleteTopic(installation.topics.getJobsTopic("pack"));
    installation.addOrder("after", "pack", "");

    assertThat(installation.waitForRequests("pack", "before", 1)).isEqualTo(original);
    installation.completeOrder(original);
    installation.waitForTransition("after", "step.started");
    waitUntilAsserted(() ->
        assertThat(installation.readMessages(installation.topics.getJobsTopic("pack"), "after"))
            .isNotEmpty());
  }

  @Test
  void requestThatRetentionRemovedIsSentAgain() throws Exception {
    installation.addOrder("unread", "ship", "");
    JobRequest original = installation.waitForRequests("ship", "unread", 1);

    expireRecords(installation.topics.getJobsTopic("ship"));

    assertThat(installation.waitForRequests("ship", "unread", 1)).isEqualTo(original);
    installation.completeOrder(original);
  }

  @Test
  void forbiddenJobTopicDelaysOnlyItsOrders() throws Exception {
    String topic = installation.topics.getJobsTopic("print");
    var denial =
        new AclBinding(
            new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
            new AccessControlEntry("User:*", "*", AclOperation.WRITE, AclPermissionType.DENY));
    admin.createAcls(List.of(denial)).all().get();
    waitUntilAsserted(
        () -> assertThat(admin.describeAcls(denial.toFilter()).values().get()).isNotEmpty());

    installation.addOrder("blocked", "print", "");
    installation.addOrder("bystander", "sleep", "");
    installation.waitForTransition("bystander", "order.completed");
    waitUntilAsserted(() ->
        assertThat(installation.getHealth("jobTopics").getDetails().toString()).contains(topic));

    admin.deleteAcls(List.of(denial.toFilter())).all().get();
    waitUntilAsserted(
        () -> assertThat(installation.getHealth("jobTopics").getStatus()).isEqualTo(Status.UP));
    installation.completeOrder(installation.waitForRequests("print", "blocked", 1));
  }

  @Test
  void inputThatRetentionRemovedIsReportedAndGroupRecovers() throws Exception {
    installation.addOrder("de", "customs", "DE");
    JobRequest inside = installation.waitForRequests("declare", "de", 1);
    installation.addOrder("fr", "customs", "FR");
    installation.waitForTransition("fr", "step.waiting");
    installation.stopEngine();
    installation.sendEvent(inside.createCompleteEvent(null));
    String events = installation.topics.getOrderEventsTopic();
    var partition = new TopicPartition(events, KeyPartitioner.getPartition("de", 2));
    long lostOffset = readOffset(partition, OffsetSpec.latest()) - 1;

    expireRecords(events);
    expireRecords(installation.topics.getEngineInternalTopic());
    installation.startEngine("7d");

    acceptGap("Offsets %d to %1$d of %s were deleted".formatted(lostOffset, partition));
    installation.completeOrder(installation.waitForRequests("declare", "de", 2));
    installation.completeOrder(installation.waitForRequests("declare", "fr", 1));
    var changelog =
        new ConfigResource(
            ConfigResource.Type.TOPIC,
            installation.topics.prefix() + "engine-ended-runs-changelog");
    String retentionMs =
        admin
            .describeConfigs(List.of(changelog))
            .all()
            .get()
            .get(changelog)
            .get("retention.ms")
            .value();
    assertThat(Duration.ofMillis(Long.parseLong(retentionMs))).isGreaterThan(Duration.ofDays(7));
  }

  @Test
  void deletedInputTopicIsCreatedAndReported() throws Exception {
    installation.addOrder("first", "sleep", "");
    installation.waitForTransition("first", "order.completed");

    deleteTopic(installation.topics.getOrderEventsTopic());

    acceptGap("was deleted and created again");
    installation.addOrder("second", "sleep", "");
    installation.waitForTransition("second", "order.completed");
  }

  @Test
  void deletedChangelogIsReported() throws Exception {
    installation.addOrder("stored", "sleep", "");
    installation.waitForTransition("stored", "order.completed");
    installation.stopEngine();

    deleteTopic(installation.topics.prefix() + "engine-state-changelog");
    installation.startEngine("8d");

    acceptGap("its changelog is empty");
  }

  private static JobWorker startChargeWorker() {
    return JobWorker.builder(expiring.kafka, "charge")
        .setConcurrency(1)
        .start(job -> {
          CHARGED_ORDERS.add(job.getRequest().orderId());
          return null;
        });
  }

  private static void acceptGap(String description) throws Exception {
    waitUntilAsserted(() ->
        assertThat(installation.getHealth("inputGaps").getDetails().toString())
            .contains(description));
    installation.sendEvent(new OrderEvent.AcceptGaps(null));
    installation.waitForTransition(OrderEvent.AcceptGaps.KEY, "gaps.accepted");
    waitUntilAsserted(
        () -> assertThat(installation.getHealth("inputGaps").getStatus()).isEqualTo(Status.UP));
  }

  private static void deleteTopic(String topic) throws Exception {
    var topicId = admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).topicId();
    admin.deleteTopics(List.of(topic)).all().get();
    waitUntilAsserted(() ->
        assertThat(admin.listTopics().listings().get())
            .noneMatch(it -> it.topicId().equals(topicId)));
  }

  /** Shortens the retention of {@code topic} until the broker has deleted its present records. */
  private static void expireRecords(String topic) throws Exception {
    Map<TopicPartition, Long> ends = new HashMap<>();
    for (int index = 0; index < 2; index++) {
      var partition = new TopicPartition(topic, index);
      ends.put(partition, readOffset(partition, OffsetSpec.latest()));
    }
    setRetention(topic, Duration.ofMillis(1));
    for (var end : ends.entrySet()) {
      waitUntilAsserted(() ->
          assertThat(readOffset(end.getKey(), OffsetSpec.earliest()))
              .isGreaterThanOrEqualTo(end.getValue()));
    }
    setRetention(topic, Duration.ofDays(30));
  }

  private static void setRetention(String topic, Duration retention) throws Exception {
    var change =
        new AlterConfigOp(
            new ConfigEntry("retention.ms", String.valueOf(retention.toMillis())),
            AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
        .all()
        .get();
  }

  private static long readOffset(TopicPartition partition, OffsetSpec spec) throws Exception {
    return admin.listOffsets(Map.of(partition, spec)).partitionResult(partition).get().offset();
  }
}
