package io.orderflow.system.support;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A client that uses only Orderflow's public topics, and validates every message that it reads
 * against the AsyncAPI schemas.
 */
public final class ExternalClient implements AutoCloseable {
  private record TopicSubscription(
      KafkaConsumer<String, byte[]> consumer, List<JsonNode> receivedMessages) {}

  private final KafkaClientConfig kafkaConfig;
  private final KafkaProducer<String, byte[]> producer;
  private final Map<String, TopicSubscription> subscriptions = new HashMap<>();

  public ExternalClient(KafkaClientConfig kafkaConfig) {
    this.kafkaConfig = kafkaConfig;
    this.producer = kafkaConfig.createProducer(Map.of("linger.ms", 0));
  }

  /**
   * Sends {@code event} to a partition that does not own its order, as a different partitioner
   * would.
   */
  public void send(OrderEvent event) {
    int partitionCount = producer.partitionsFor(kafkaConfig.topics().getOrderEventsTopic()).size();
    sendToPartition(
        (KeyPartitioner.getPartition(event.toRecordKey(), partitionCount) + 1) % partitionCount,
        Json.serialize(event));
  }

  public void sendToPartition(int partition, byte[] value) {
    send(new ProducerRecord<>(kafkaConfig.topics().getOrderEventsTopic(), partition, null, value));
  }

  /**
   * Sends {@code event} with the producer timestamp {@code timestampMs}. Returns the timestamp that
   * the broker stored.
   */
  @CanIgnoreReturnValue
  public long sendWithTimestamp(OrderEvent event, long timestampMs) {
    return send(
        new ProducerRecord<>(
            kafkaConfig.topics().getOrderEventsTopic(),
            null,
            timestampMs,
            event.toRecordKey(),
            Json.serialize(event)));
  }

  @CanIgnoreReturnValue
  private long send(ProducerRecord<String, byte[]> record) {
    try {
      return producer.send(record).get().timestamp();
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public void addOrder(String orderId, String workflow, String variablesJson) {
    send(OrderEvent.Add.of(orderId, workflow, parseObject(variablesJson)));
  }

  /** Waits for the order's first job request in {@code queue}, and completes it. */
  public void completeJob(String queue, String orderId, String variablesJson) {
    completeJob(awaitJobRequest(queue, orderId), variablesJson);
  }

  public void completeJob(JsonNode request, String variablesJson) {
    send(
        Json.MAPPER
            .treeToValue(request, JobRequest.class)
            .createCompleteEvent(parseObject(variablesJson)));
  }

  public JsonNode awaitJobRequest(String queue, String orderId) {
    return awaitMessage(kafkaConfig.topics().getJobsTopic(queue), hasField("orderId", orderId));
  }

  /** Waits for the order's first transition of {@code type}. */
  public JsonNode awaitTransition(String orderId, String type) {
    return awaitMessage(
        kafkaConfig.topics().getTransitionsTopic(),
        hasField("orderId", orderId).and(hasField("type", type)));
  }

  /** Waits for the order to complete, and returns its variables as JSON. */
  public String awaitResult(String orderId) {
    return awaitTransition(orderId, "order.completed").get("variables").toString();
  }

  public List<JsonNode> readTransitions(String orderId) {
    return readMessages(kafkaConfig.topics().getTransitionsTopic(), hasField("orderId", orderId));
  }

  public JsonNode awaitMessage(String topic, Predicate<JsonNode> filter) {
    return awaitMessages(topic, filter, 1).get(0);
  }

  public List<JsonNode> awaitMessages(String topic, Predicate<JsonNode> filter, int minCount) {
    waitUntilAsserted(() ->
        assertThat(readMessages(topic, filter))
            .as("in %s", topic)
            .hasSizeGreaterThanOrEqualTo(minCount));
    return readMessages(topic, filter);
  }

  public List<JsonNode> readMessages(String topic, Predicate<JsonNode> filter) {
    TopicSubscription subscription = subscriptions.computeIfAbsent(topic, this::subscribeToTopic);
    for (var record : subscription.consumer().poll(Duration.ofMillis(20))) {
      JsonNode message = AsyncApiSchema.assertMatchesSchema(Json.MAPPER.readTree(record.value()));
      assertThat(new String(record.headers().lastHeader(TopicNames.TYPE_HEADER).value(), UTF_8))
          .isEqualTo(message.get("type").asString());
      subscription.receivedMessages().add(message);
    }
    return subscription.receivedMessages().stream().filter(filter).toList();
  }

  public static Predicate<JsonNode> hasField(String name, String value) {
    return message -> value.equals(message.path(name).stringValue(null));
  }

  public static ObjectNode parseObject(String json) {
    return (ObjectNode) Json.MAPPER.readTree(json);
  }

  @Override
  public void close() {
    producer.close();
    subscriptions.values().forEach(subscription -> subscription.consumer().close());
  }

  private TopicSubscription subscribeToTopic(String topic) {
    var consumer =
        kafkaConfig.createConsumer(Map.of("fetch.max.wait.ms", 100, "max.poll.records", 10_000));
    waitUntilAsserted(() -> assertThat(consumer.partitionsFor(topic)).as(topic).isNotEmpty());
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(partitionInfo -> new TopicPartition(topic, partitionInfo.partition()))
            .toList());
    return new TopicSubscription(consumer, new ArrayList<>());
  }
}
