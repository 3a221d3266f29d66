package io.orderflow.engine.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.engine.EngineService;
import io.orderflow.testsupport.TestServers;
import io.orderflow.testsupport.TopicReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.core.ThrowingRunnable;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** An engine service under a topic prefix of its own, which a test stops and starts. */
final class EngineInstallation implements AutoCloseable {
  final TopicNames topics = new TopicNames(TestServers.createTopicPrefix());
  final KafkaClientConfig kafka;

  private final String bootstrapServers;
  private final Path directory;
  private final KafkaProducer<String, byte[]> producer;
  private ConfigurableApplicationContext engine;

  EngineInstallation(String bootstrapServers, Path root, Map<String, String> workflows)
      throws IOException {
    this.bootstrapServers = bootstrapServers;
    this.kafka = KafkaClientConfig.of(bootstrapServers, topics);
    this.directory = root.resolve(topics.prefix() + "engine");
    Path live = Files.createDirectories(directory.resolve("live"));
    for (var workflow : workflows.entrySet()) {
      Files.writeString(live.resolve(workflow.getKey() + ".workflow.yaml"), workflow.getValue());
    }
    this.producer = kafka.createProducer(Map.of("linger.ms", 0));
  }

  static void waitUntilAsserted(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .untilAsserted(assertion);
  }

  void startEngine(String duplicateWindow) {
    engine =
        EngineService.start(
            "--server.port=0",
            "--spring.kafka.bootstrap-servers=" + bootstrapServers,
            "--orderflow.topic-prefix=" + topics.prefix(),
            "--orderflow.partitions=2",
            "--orderflow.state-dir=" + directory.resolve("state"),
            "--orderflow.engine.live=" + directory.resolve("live"),
            "--orderflow.engine.duplicate-window=" + duplicateWindow);
    waitUntilAsserted(() -> assertThat(getHealth("streams").getStatus()).isEqualTo(Status.UP));
  }

  void stopEngine() {
    engine.close();
  }

  Health getHealth(String component) {
    return engine.getBean(component, HealthIndicator.class).health();
  }

  void sendEvent(OrderEvent event) throws Exception {
    producer
        .send(
            new ProducerRecord<>(
                topics.getOrderEventsTopic(), event.toRecordKey(), Json.serialize(event)))
        .get();
  }

  void addOrder(String orderId, String workflow, String key) throws Exception {
    sendEvent(OrderEvent.Add.of(orderId, workflow, Json.createObject().put("key", key)));
  }

  /** Returns the committed records of {@code topic} that concern {@code orderId}. */
  List<JsonNode> readMessages(String topic, String orderId) {
    List<JsonNode> messages = new ArrayList<>();
    TopicReader.readAllRecords(
        kafka,
        topic,
        record -> {
          if (orderId.equals(record.key())) {
            messages.add(Json.MAPPER.readTree(record.value()));
          }
        });
    return messages;
  }

  List<String> readTransitionTypes(String orderId) {
    return readMessages(topics.getTransitionsTopic(), orderId).stream()
        .map(it -> it.get("type").asString())
        .toList();
  }

  void waitForTransition(String orderId, String type) {
    waitUntilAsserted(() -> assertThat(readTransitionTypes(orderId)).contains(type));
  }

  /**
   * Waits until {@code queue} holds exactly {@code count} requests of the order. Returns the last.
   */
  JobRequest waitForRequests(String queue, String orderId, int count) {
    waitUntilAsserted(
        () -> assertThat(readMessages(topics.getJobsTopic(queue), orderId)).hasSize(count));
    return Json.MAPPER.treeToValue(
        readMessages(topics.getJobsTopic(queue), orderId).getLast(), JobRequest.class);
  }

  void completeOrder(JobRequest lastRequest) throws Exception {
    sendEvent(lastRequest.createCompleteEvent(null));
    waitForTransition(lastRequest.orderId(), "order.completed");
  }

  @Override
  public void close() {
    producer.close();
    if (engine != null) {
      engine.close();
    }
  }
}
