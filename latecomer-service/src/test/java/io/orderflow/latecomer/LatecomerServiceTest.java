package io.orderflow.latecomer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.embedded.Ports;
import io.orderflow.latecomer.streams.LocalPartitionRegistry;
import io.orderflow.latecomer.streams.OffsetGapHealthIndicator;
import io.orderflow.testsupport.TestServers;
import io.orderflow.testsupport.TopicReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** Tests real instances on a real broker, with a scripted engine. */
class LatecomerServiceTest {
  private static final int PARTITION_COUNT = 2;
  private static final String TOKEN = "the-token-of-this-test";
  private static final Map<String, Integer> REQUIRED_COUNTS =
      Map.of("night/sales", 1, "night/stock", 1);

  private final TopicNames topics = new TopicNames(TestServers.createTopicPrefix());
  private final KafkaClientConfig kafkaConfig =
      KafkaClientConfig.of(TestServers.getBootstrapServers(), topics);
  private final Producer<String, byte[]> producer = kafkaConfig.createProducer(Map.of());
  private final ScriptedEngine engine = new ScriptedEngine(Instant::now, this::publishTransition);
  private final ScheduledExecutorService watermarkScheduler =
      Executors.newSingleThreadScheduledExecutor();
  private final List<ConfigurableApplicationContext> instances = new ArrayList<>();
  private final HttpClient httpClient = HttpClient.newHttpClient();
  @TempDir private Path directory;

  @AfterEach
  void stopInstances() {
    watermarkScheduler.shutdownNow();
    instances.forEach(ConfigurableApplicationContext::close);
    producer.close();
  }

  @Test
  void lateOrdersAreListedAlertedOnceAndDeletedAcrossRestartsAndInstances() throws Exception {
    var firstInstance = startInstance("first");
    var _ =
        watermarkScheduler.scheduleAtFixedRate(
            this::publishCurrentWatermark, 0, 200, TimeUnit.MILLISECONDS);
    for (int i = 0; i < 10; i++) {
      engine.emitEndedRun("night/sales", TransitionType.ORDER_COMPLETED, Duration.ofMillis(100));
      engine.emitEndedRun("night/stock", TransitionType.ORDER_COMPLETED, Duration.ofMillis(900));
    }
    engine.startOrder("a", "night/sales").waitAtSync("a", "close", REQUIRED_COUNTS);
    engine.startOrder("d", "night/stock").waitForStoppedJob("d", "count");
    assertThat(KeyPartitioner.getPartition("a", PARTITION_COUNT))
        .isNotEqualTo(KeyPartitioner.getPartition("d", PARTITION_COUNT));

    waitUntilAsserted(() -> assertThat(readTopic(topics.getAlertsTopic())).hasSize(2));
    waitUntilAsserted(() ->
        assertThat(directory.resolve("first.txt"))
            .content()
            .containsSubsequence(
                "close (sync close)", "count (stopped-job count)", "lacks:   1 of night/stock"));
    assertThat(sendRequest(firstInstance, "/actuator/prometheus", null).body())
        .contains("orderflow_latecomers{check=\"night\"} 2.0", "orderflow_latecomer_open_runs 2.0");
    assertThat(sendRequest(firstInstance, "/api/latecomers/check", "{\"precent\":5}").body())
        .contains("no setting 'precent'");

    // The next instances have empty state directories, so they restore only committed state.
    engine.startOrder("quiet", "day/returns").startJob("quiet", "refund");
    producer.flush();
    waitUntilAsserted(() ->
        assertThat(sendRequest(firstInstance, "/actuator/prometheus", null).body())
            .contains("open_runs 3.0"));
    firstInstance.close();
    var secondInstance = startInstance("second");
    var thirdInstance = startInstance("third");
    engine.emitEndedRun("day/returns", TransitionType.ORDER_COMPLETED, Duration.ofMillis(10));
    waitUntilAsserted(() -> {
      for (var instance : List.of(secondInstance, thirdInstance)) {
        assertThat(instance.getBean(LocalPartitionRegistry.class).findOldestClock()).isPresent();
        CheckResult result = runCheck(instance, "{}");
        assertThat(result.complete()).isTrue();
        assertThat(result.latecomers())
            .extracting(Latecomer::orderId)
            .containsOnly("a", "d", "quiet");
        assertThat(result.syncPoints().get(0).lacks()).isEqualTo(Map.of("night/stock", 1));
      }
    });

    waitUntilAsserted(() ->
        assertThat(
                runCheck(secondInstance, "{\"action\":\"delete\",\"folders\":[\"night\"]}")
                    .deleteRequested())
            .hasSize(2));
    waitUntilAsserted(
        () -> assertThat(readTopic(topics.getOrderEventsTopic())).hasSizeGreaterThanOrEqualTo(2));
    assertThat(readTopic(topics.getDeletionsTopic())).isEmpty();
    readTopic(topics.getOrderEventsTopic()).forEach(json -> engine.applyDelete(decodeDelete(json)));
    waitUntilAsserted(() -> assertThat(readTopic(topics.getDeletionsTopic())).hasSize(2));
    waitUntilAsserted(() ->
        assertThat(readTopic(topics.getAlertsTopic()))
            .map(json -> json.get("orderId").asString() + " " + json.get("type").asString())
            .containsExactlyInAnyOrder(
                "a latecomer.detected",
                "a latecomer.resolved",
                "d latecomer.detected",
                "d latecomer.resolved"));
    assertThat(readTopic(topics.getDeletionsTopic()).toString())
        .contains("\"samples\":10", "stopped-job")
        .doesNotContain("secret");

    ((WebServerApplicationContext) thirdInstance).getWebServer().stop();
    waitUntilAsserted(() -> {
      CheckResult partialResult = runCheck(secondInstance, "{}");
      assertThat(partialResult.complete()).isFalse();
      assertThat(partialResult.warnings().get(0))
          .contains("are missing from this list", "does not respond");
    });
  }

  @Test
  void stalledClockAndOffsetGapAreReportedAndGapLastsUntilAccepted() throws Exception {
    var firstInstance = startInstance("first");
    Instant oneHourAgo = Instant.now().minus(Duration.ofHours(1));
    publishWatermark(oneHourAgo);
    engine.startOrder("a", "night/sales");
    waitUntilAsserted(() ->
        assertThat(sendRequest(firstInstance, "/actuator/prometheus", null).body())
            .contains("open_runs 1.0"));
    firstInstance.close();

    engine.completeOrder("a");
    producer.flush();
    try (Admin admin = Admin.create(kafkaConfig.producerProperties())) {
      var partition =
          new TopicPartition(
              topics.getTransitionsTopic(), KeyPartitioner.getPartition("a", PARTITION_COUNT));
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2))).all().get();
    }
    var restartedInstance = startInstance("first");

    waitUntilAsserted(() -> {
      assertThat(CheckResultFormatter.formatResult(runCheck(restartedInstance, "{}")))
          .startsWith("WARNING: The engine's clock is stalled at")
          .contains("were removed before this service read them");
      assertThat(sendRequest(restartedInstance, "/actuator/health", null).body())
          .contains("clock is stalled at", "were removed");
      assertThat(sendRequest(restartedInstance, "/actuator/health/readiness", null).statusCode())
          .isEqualTo(200);
    });

    // The commit of this order's offset is past the gap, so the next start cannot detect it.
    engine.startOrder("a", "night/sales").startOrder("d", "night/sales");
    waitUntilAsserted(() ->
        assertThat(sendRequest(restartedInstance, "/actuator/prometheus", null).body())
            .contains("open_runs 2.0"));
    restartedInstance.close();
    var gapIndicator = startInstance("first").getBean(OffsetGapHealthIndicator.class);
    waitUntilAsserted(() -> assertThat(gapIndicator.findWarning()).isPresent());

    publishTransition(
        new Transition.OfRecovery(TransitionType.GAPS_ACCEPTED, null, Instant.now(), null));
    waitUntilAsserted(() -> assertThat(gapIndicator.findWarning()).isEmpty());
  }

  @Test
  void invalidRecordsExpiredOffsetsAndARecreatedTopicRepeatNoAlert() throws Exception {
    var firstInstance = startInstance("first");
    var _ =
        watermarkScheduler.scheduleAtFixedRate(
            this::publishCurrentWatermark, 0, 200, TimeUnit.MILLISECONDS);
    for (String topic :
        List.of(
            topics.getTransitionsTopic(), topics.getProgressTopic(), topics.getLifetimesTopic())) {
      var record = new ProducerRecord<>(topic, "night/sales\0x", "{".getBytes(UTF_8));
      record.headers().add(TopicNames.TYPE_HEADER, "order.completed".getBytes(UTF_8));
      sendRecord(record);
      sendRecord(new ProducerRecord<>(topic, "tombstone", null));
    }
    engine.emitEndedRun("night/sales", TransitionType.ORDER_COMPLETED, Duration.ofMillis(100));
    var otherPartition =
        new TopicPartition(
            topics.getTransitionsTopic(), 1 - KeyPartitioner.getPartition("a", PARTITION_COUNT));
    var tombstone =
        new ProducerRecord<String, byte[]>(
            topics.getTransitionsTopic(), otherPartition.partition(), "x", null);
    sendRecord(tombstone);
    engine.startOrder("a", "night/sales");
    waitUntilAlerted("a");
    assertThat(sendRequest(firstInstance, "/actuator/prometheus", null).body())
        .contains("latecomer_invalid_records_total 6.0", "latecomer_internal_errors_total 0.0");
    firstInstance.close();

    try (Admin admin = Admin.create(kafkaConfig.producerProperties())) {
      // Retention removes unread records from one partition, and the other is read again in full.
      Collections.nCopies(3, tombstone).forEach(this::sendRecord);
      producer.flush();
      admin.deleteRecords(Map.of(otherPartition, RecordsToDelete.beforeOffset(-1))).all().get();
      // Kafka deletes a group in the same way when its offsets expire.
      waitUntilDone(() -> admin.deleteConsumerGroups(List.of(topics.prefix() + "latecomer")).all());
      var secondInstance = startInstance("first");
      engine.startOrder("b", "night/sales");
      waitUntilAlerted("a", "b");
      assertThat(runCheck(secondInstance, "{}").latecomers())
          .extracting(Latecomer::samples)
          .containsOnly(1);
      assertThat(secondInstance.getBean(OffsetGapHealthIndicator.class).findWarning().orElseThrow())
          .contains("were removed");
      secondInstance.close();
      waitUntilDone(() -> admin.deleteTopics(List.of(topics.getTransitionsTopic())).all());
    }

    var thirdInstance = startInstance("first");
    try (var newProducer = kafkaConfig.createProducer(Map.of())) {
      new ScriptedEngine(
              Instant::now,
              json -> {
                var _ = newProducer.send(createRecord(json));
              })
          .startOrder("c", "night/sales")
          .startOrder("d", "night/sales");
    }
    waitUntilAlerted("a", "b", "c", "d");
    assertThat(sendRequest(thirdInstance, "/actuator/health", null).body())
        .contains("deleted and created again");
  }

  private static OrderEvent.Delete decodeDelete(JsonNode json) {
    var decoder =
        new EventDecoder(EventDecoder.DEFAULT_MAX_DEPTH, EventDecoder.DEFAULT_MAX_ID_CHARS);
    return (OrderEvent.Delete) ((EventDecoder.Valid) decoder.decode(Json.serialize(json))).event();
  }

  private void waitUntilAlerted(String... orderIds) {
    waitUntilAsserted(() ->
        assertThat(readTopic(topics.getAlertsTopic()))
            .map(json -> json.get("orderId").asString())
            .containsExactlyInAnyOrder(orderIds));
  }

  private static void waitUntilDone(Supplier<Future<?>> request) {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> request.get().get());
  }

  private ConfigurableApplicationContext startInstance(String name) {
    var instance =
        LatecomerService.start(
            "--server.port=" + Ports.findFreePort(),
            "--spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers(),
            "--orderflow.topic-prefix=" + topics.prefix(),
            "--orderflow.partitions=" + PARTITION_COUNT,
            "--orderflow.state-dir=" + directory.resolve(name),
            "--orderflow.security.service-token=" + TOKEN,
            "--orderflow.latecomer.checks.night.folders=night",
            "--orderflow.latecomer.checks.night.every=500ms",
            "--orderflow.latecomer.checks.night.output=" + directory.resolve(name + ".txt"));
    instances.add(instance);
    return instance;
  }

  private static void waitUntilAsserted(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(assertion);
  }

  private CheckResult runCheck(ConfigurableApplicationContext instance, String request)
      throws Exception {
    return Json.MAPPER.readValue(
        sendRequest(instance, "/api/latecomers/check", request).body(), CheckResult.class);
  }

  private HttpResponse<String> sendRequest(
      ConfigurableApplicationContext instance, String path, String body) throws Exception {
    var request =
        HttpRequest.newBuilder(
                URI.create(
                    "http://127.0.0.1:"
                        + instance.getEnvironment().getProperty("server.port")
                        + path))
            .header("Authorization", "Bearer " + TOKEN);
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofString(body));
    }
    return httpClient.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private void publishCurrentWatermark() {
    publishWatermark(Instant.now());
  }

  private void publishWatermark(Instant timestamp) {
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
      sendRecord(
          new ProducerRecord<>(
              topics.getProgressTopic(),
              partition,
              null,
              Json.serialize(new WatermarkRecord(timestamp, timestamp))));
    }
  }

  private void publishTransition(Transition transition) {
    sendRecord(createRecord(transition));
  }

  private ProducerRecord<String, byte[]> createRecord(Transition transition) {
    var record =
        new ProducerRecord<>(
            topics.getTransitionsTopic(),
            transition.toRecordKey(),
            TransitionCodec.encode(transition));
    record.headers().add(TopicNames.TYPE_HEADER, transition.type().getWireName().getBytes(UTF_8));
    return record;
  }

  private void sendRecord(ProducerRecord<String, byte[]> record) {
    var _ = producer.send(record);
  }

  private List<JsonNode> readTopic(String topic) {
    var values = new ArrayList<JsonNode>();
    TopicReader.readAllRecords(
        kafkaConfig, topic, record -> values.add(Json.MAPPER.readTree(record.value())));
    return values;
  }
}
