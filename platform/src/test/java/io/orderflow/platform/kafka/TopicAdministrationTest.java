package io.orderflow.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.testsupport.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs on three brokers, of which one is down, with ACLs and a minimum segment size. */
class TopicAdministrationTest {
  private static final String ONE_HOUR = "3600000";
  private static final String THIRTY_DAYS = "2592000000";

  private static List<EmbeddedKafka> brokers;
  private static Admin admin;

  private final TopicNames topics = new TopicNames(TestServers.createTopicPrefix());
  private final TopicCreator creator = new TopicCreator(admin, topics, 1);

  /** Rejects a {@code segment.bytes} below 50 MiB. */
  public static final class MinimumSegmentPolicy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata request) {
      String segmentBytes = request.configs().get("segment.bytes");
      if (segmentBytes != null && Long.parseLong(segmentBytes) < 50 << 20) {
        throw new PolicyViolationException("segment.bytes must be at least 52428800.");
      }
    }

    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void close() {}
  }

  @BeforeAll
  static void startCluster(@TempDir Path directory) throws Exception {
    var config = new HashMap<>(EmbeddedKafka.createSaslPlainConfig("service", "secret"));
    config.put("log.retention.ms", ONE_HOUR);
    config.put("log.retention.bytes", "1000000");
    config.put("broker.heartbeat.interval.ms", "200");
    config.put("create.topic.policy.class.name", MinimumSegmentPolicy.class.getName());
    config.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    config.put("allow.everyone.if.no.acl.found", "true");
    config.put("super.users", "User:ANONYMOUS");
    // A controlled shutdown needs the quorum, which is lost when the first of the last two brokers
    // stops; the other one would wait for five minutes.
    config.put("controlled.shutdown.enable", "false");
    brokers = EmbeddedKafka.createCluster(directory, 3, config);
    runConcurrently(EmbeddedKafka::start);
    brokers.getLast().stop();
    admin =
        Admin.create(
            Map.of(
                "bootstrap.servers",
                brokers.getFirst().getBootstrapServers(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"service\" password=\"secret\";"));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> admin.describeCluster().nodes().get().size() == 2);
  }

  @AfterAll
  static void stopCluster() {
    admin.close(Duration.ZERO);
    runConcurrently(EmbeddedKafka::stop);
  }

  @Test
  void newTopicIsFullyReplicatedWhileBrokerIsDown() throws Exception {
    String queue = topics.getJobsTopic("ship");
    creator.createTopics(List.of(queue));

    var description = admin.describeTopics(List.of(queue)).allTopicNames().get().get(queue);
    assertThat(description.partitions().getFirst().replicas()).hasSize(3);
    assertSetting(queue, "min.insync.replicas", "2");
    assertThat(creator.getReplicationFactor()).isEqualTo((short) 3);
  }

  @Test
  void newTopicsRetainRecordsForThirtyDays() {
    creator.createFixedTopics();
    creator.createTopics(List.of(topics.getJobsTopic("ship")));

    for (String topic :
        List.of(
            topics.getOrderEventsTopic(),
            topics.getEngineInternalTopic(),
            topics.getTransitionsTopic(),
            topics.getProgressTopic(),
            topics.getRejectionsTopic(),
            topics.getAlertsTopic(),
            topics.getDeletionsTopic(),
            topics.getJobsTopic("ship"))) {
      assertSetting(topic, "retention.ms", THIRTY_DAYS);
      assertSetting(topic, "retention.bytes", "-1");
    }
    assertSetting(topics.getWorkflowsTopic(), "cleanup.policy", "compact");
  }

  @ParameterizedTest
  @ValueSource(strings = {"7776000000", "-1"})
  void longerBrokerDefaultIsNotShortened(String brokerDefault) throws Exception {
    createTopic(topics.getJobsTopic("existing"), Map.of());
    setBrokerRetention(brokerDefault, topics.getJobsTopic("existing"));
    try {
      creator.createTopics(List.of(topics.getJobsTopic("existing"), topics.getJobsTopic("new")));

      for (String queue : List.of("existing", "new")) {
        assertSetting(topics.getJobsTopic(queue), "retention.bytes", "-1");
        assertSetting(topics.getJobsTopic(queue), "retention.ms", brokerDefault);
      }
    } finally {
      setBrokerRetention(ONE_HOUR, topics.getJobsTopic("existing"));
    }
  }

  @Test
  void inheritedRetentionIsExtendedAndExplicitRetentionIsKept() throws Exception {
    createTopic(topics.getRejectionsTopic(), Map.of());
    createTopic(topics.getJobsTopic("inherited"), Map.of());
    createTopic(topics.getJobsTopic("explicit"), Map.of("retention.ms", ONE_HOUR));

    creator.createFixedTopics();

    assertSetting(topics.getRejectionsTopic(), "retention.ms", THIRTY_DAYS);
    assertSetting(topics.getJobsTopic("inherited"), "retention.ms", THIRTY_DAYS);
    assertSetting(topics.getJobsTopic("explicit"), "retention.bytes", "-1");
    assertSetting(topics.getJobsTopic("explicit"), "retention.ms", ONE_HOUR);
  }

  @Test
  void topicsForOtherLanguagesAreUncompressedUnlessACodecIsExplicit() throws Exception {
    createTopic(topics.getJobsTopic("existing"), Map.of());
    createTopic(topics.getJobsTopic("explicit"), Map.of("compression.type", "zstd"));

    creator.createFixedTopics();
    creator.createTopics(List.of(topics.getJobsTopic("new")));

    for (String topic :
        List.of(
            topics.getJobsTopic("existing"),
            topics.getJobsTopic("new"),
            topics.getJobCancellationsTopic(),
            topics.getRejectionsTopic(),
            topics.getAlertsTopic(),
            topics.getDeletionsTopic())) {
      assertSetting(topic, "compression.type", "uncompressed");
    }
    assertSetting(topics.getJobsTopic("explicit"), "compression.type", "zstd");
    assertSetting(topics.getTransitionsTopic(), "compression.type", "producer");
  }

  @Test
  void principalWithoutAlterConfigsStarts() throws Exception {
    var prefix = new ResourcePattern(ResourceType.TOPIC, topics.prefix(), PatternType.PREFIXED);
    admin
        .createAcls(
            List.of(AclOperation.CREATE, AclOperation.DESCRIBE, AclOperation.DESCRIBE_CONFIGS)
                .stream()
                .map(it -> new AccessControlEntry("User:*", "*", it, AclPermissionType.ALLOW))
                .map(entry -> new AclBinding(prefix, entry))
                .toList())
        .all()
        .get();
    createTopic(topics.getRejectionsTopic(), Map.of());

    creator.createFixedTopics();

    assertSetting(topics.getOrderEventsTopic(), "retention.ms", THIRTY_DAYS);
    assertSetting(topics.getRejectionsTopic(), "retention.ms", ONE_HOUR);
  }

  private static void createTopic(String name, Map<String, String> config) throws Exception {
    admin.createTopics(List.of(new NewTopic(name, 1, (short) 2).configs(config))).all().get();
    assertSetting(name, "retention.ms", ONE_HOUR);
  }

  private static void setBrokerRetention(String retentionMs, String inheritingTopic)
      throws Exception {
    var change =
        new AlterConfigOp(
            new ConfigEntry("log.retention.ms", retentionMs), AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(change)))
        .all()
        .get();
    assertSetting(inheritingTopic, "retention.ms", retentionMs);
  }

  /** Waits until the value has been stable for 100 ms, since each broker applies it separately. */
  private static void assertSetting(String topic, String key, String expected) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    await()
        .pollInterval(Duration.ofMillis(10))
        .during(Duration.ofMillis(100))
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(
                    admin
                        .describeConfigs(List.of(resource))
                        .all()
                        .get()
                        .get(resource)
                        .get(key)
                        .value())
                .as("%s of %s", key, topic)
                .isEqualTo(expected));
  }

  private static void runConcurrently(Consumer<EmbeddedKafka> action) {
    try (var executor = Executors.newCachedThreadPool()) {
      brokers.stream()
          .map(broker -> CompletableFuture.runAsync(() -> action.accept(broker), executor))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }
}
