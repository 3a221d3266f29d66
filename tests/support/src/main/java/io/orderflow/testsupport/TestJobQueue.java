package io.orderflow.testsupport;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The topics of one job queue under a new prefix, on a real broker and without an engine. A test
 * writes the requests and cancellations, and reads what the workers send.
 */
public final class TestJobQueue implements AutoCloseable {
  private final KafkaClientConfig kafka;
  private final String queue;
  private final Producer<String, byte[]> producer;

  public TestJobQueue(String bootstrapServers, String queue, int partitionCount)
      throws ExecutionException, InterruptedException {
    var topics = new TopicNames(TestServers.createTopicPrefix());
    this.kafka = KafkaClientConfig.of(bootstrapServers, topics);
    this.queue = queue;
    try (Admin admin = Admin.create(kafka.producerProperties())) {
      admin
          .createTopics(
              Stream.of(
                      topics.getJobsTopic(queue),
                      topics.getJobCancellationsTopic(),
                      topics.getOrderEventsTopic())
                  .map(name -> new NewTopic(name, partitionCount, (short) 1))
                  .toList())
          .all()
          .get();
    }
    this.producer = kafka.createProducer(Map.of("linger.ms", 0));
  }

  public KafkaClientConfig getKafkaConfig() {
    return kafka;
  }

  /** Requests the job that has the queue's name, without variables. */
  public void requestJob(String orderId) {
    requestJob(orderId, queue, "{}", null);
  }

  public void requestJob(
      String orderId, String job, String variablesJson, @Nullable Instant deadline) {
    var variables = (ObjectNode) Json.MAPPER.readTree(variablesJson);
    sendToQueue(
        orderId,
        Json.serialize(
            new JobRequest(
                JobRequest.TYPE,
                getJobId(orderId),
                orderId,
                orderId,
                "run",
                "workflow",
                job,
                job,
                1,
                deadline,
                variables,
                null)));
  }

  public void sendToQueue(String key, byte[] value) {
    sendRecord(kafka.topics().getJobsTopic(queue), key, value);
  }

  public void cancelJob(String orderId) {
    sendRecord(
        kafka.topics().getJobCancellationsTopic(),
        orderId,
        Json.serialize(
            new JobCancellation(
                JobCancellation.TYPE, orderId, getJobId(orderId), queue, queue, "cancel")));
  }

  /** Returns the heartbeats and results so far, in their order for each order id. */
  public List<JsonNode> readEvents() {
    List<JsonNode> events = new ArrayList<>();
    TopicReader.readAllRecords(
        kafka,
        kafka.topics().getOrderEventsTopic(),
        record -> events.add(Json.MAPPER.readTree(record.value())));
    return events;
  }

  /** Returns the {@code job.complete} and {@code job.fail} events so far, by order id. */
  public Map<String, JsonNode> readResults() {
    return readEvents().stream()
        .filter(event -> !event.path("type").asString().equals("job.heartbeat"))
        .collect(Collectors.toMap(event -> event.path("orderId").asString(), event -> event));
  }

  @Override
  public void close() {
    producer.close();
  }

  private static String getJobId(String orderId) {
    return "job-of-" + orderId;
  }

  private void sendRecord(String topic, String key, byte[] value) {
    var _ = producer.send(new ProducerRecord<>(topic, key, value));
    producer.flush();
  }
}
