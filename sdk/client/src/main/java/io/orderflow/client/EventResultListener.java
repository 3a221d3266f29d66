package io.orderflow.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Completes pending event results from new records on the transitions and rejections topics. The
 * consumer runs only while results are pending, and for {@code IDLE_TIMEOUT} after that.
 */
final class EventResultListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EventResultListener.class);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(500);
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(5);

  /**
   * A result that a caller waits for. {@code key} is needed because senders choose event ids, so
   * several orders may use the same one.
   */
  private record PendingResult(String key, CompletableFuture<Optional<EventResult>> future) {}

  private final KafkaClientConfig kafka;
  private final Map<String, List<PendingResult>> pendingByEventId = new HashMap<>();

  /** The consumer of the listener thread; null if no thread is running. */
  private @Nullable KafkaConsumer<String, byte[]> activeConsumer;

  private volatile boolean closed;

  EventResultListener(KafkaClientConfig kafka) {
    this.kafka = kafka;
  }

  /**
   * Returns a future for the result of {@code eventId}. Every result written after this method
   * returns is received. Completing the future cancels the registration.
   */
  CompletableFuture<Optional<EventResult>> registerPendingResult(String key, String eventId) {
    var pending = new PendingResult(key, new CompletableFuture<>());
    if (!addIfListening(eventId, pending)) {
      // Create the consumer outside the lock, so that callers do not block each other while the
      // broker is unavailable.
      addAndStartListening(eventId, pending, createConsumerAtEndOffsets());
    }
    var _ = pending.future().whenComplete((_, _) -> removePendingResult(eventId, pending));
    return pending.future();
  }

  /** Stops the listener and aborts its poll, because a polling thread delays JVM exit by 300 ms. */
  @Override
  public synchronized void close() {
    closed = true;
    if (activeConsumer != null) {
      activeConsumer.wakeup();
    }
  }

  private synchronized boolean addIfListening(String eventId, PendingResult pending) {
    if (activeConsumer != null) {
      pendingByEventId.computeIfAbsent(eventId, _ -> new ArrayList<>(1)).add(pending);
    }
    return activeConsumer != null;
  }

  private synchronized void addAndStartListening(
      String eventId, PendingResult pending, KafkaConsumer<String, byte[]> consumer) {
    if (activeConsumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    } else {
      activeConsumer = consumer;
      var thread = new Thread(() -> runPollLoop(consumer), "orderflow-answers");
      thread.setDaemon(true);
      thread.start();
    }
    addIfListening(eventId, pending);
  }

  private synchronized void removePendingResult(String eventId, PendingResult pending) {
    pendingByEventId.computeIfPresent(
        eventId,
        (_, pendingResults) ->
            pendingResults.remove(pending) && pendingResults.isEmpty() ? null : pendingResults);
  }

  private KafkaConsumer<String, byte[]> createConsumerAtEndOffsets() {
    var consumer =
        kafka.createConsumer(
            Map.of("default.api.timeout.ms", (int) OrderflowClient.KAFKA_TIMEOUT.toMillis()));
    try {
      List<TopicPartition> partitions = new ArrayList<>();
      for (String topic :
          List.of(kafka.topics().getTransitionsTopic(), kafka.topics().getRejectionsTopic())) {
        var partitionInfos = consumer.partitionsFor(topic);
        if (partitionInfos.isEmpty()) {
          throw new UnknownTopicOrPartitionException(
              "There is no topic " + topic + ". Has an engine run with this topic prefix?");
        }
        partitionInfos.forEach(
            partitionInfo -> partitions.add(new TopicPartition(topic, partitionInfo.partition())));
      }
      consumer.assign(partitions);
      consumer.endOffsets(partitions).forEach(consumer::seek);
      return consumer;
    } catch (KafkaException e) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      throw e;
    }
  }

  private void runPollLoop(KafkaConsumer<String, byte[]> consumer) {
    long lastActiveNanos = System.nanoTime();
    try {
      while (!closed) {
        consumer.poll(POLL_TIMEOUT).forEach(this::handleRecord);
        synchronized (this) {
          if (!pendingByEventId.isEmpty()) {
            lastActiveNanos = System.nanoTime();
          } else if (System.nanoTime() - lastActiveNanos > IDLE_TIMEOUT.toNanos()) {
            activeConsumer = null;
            return;
          }
        }
      }
    } catch (WakeupException _) {
      // Thrown by wakeup() in close(); ends the loop.
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot read event results from the transitions and rejections topics: {}",
          e.getMessage());
      synchronized (this) {
        activeConsumer = null;
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private void handleRecord(ConsumerRecord<String, byte[]> record) {
    // Most transitions have no eventId, and a substring search is much cheaper than parsing.
    if (record.value() == null || !new String(record.value(), ISO_8859_1).contains("\"eventId\"")) {
      return;
    }
    try {
      JsonNode json = Json.MAPPER.readTree(record.value());
      boolean rejected = record.topic().equals(kafka.topics().getRejectionsTopic());
      PendingResult pending =
          findPendingResult(
              json.path("eventId").asString(""),
              rejected ? json.path("orderId").stringValue(null) : record.key());
      if (pending != null) {
        pending
            .future()
            .complete(
                Optional.of(
                    rejected
                        ? new EventResult.Rejected(Json.MAPPER.treeToValue(json, Rejection.class))
                        : new EventResult.Applied(json, record.partition(), record.offset())));
      }
    } catch (JacksonException _) {
      LOG.warn("Skipped an unreadable record in {} at offset {}", record.topic(), record.offset());
    }
  }

  private synchronized @Nullable PendingResult findPendingResult(
      String eventId, @Nullable String key) {
    return pendingByEventId.getOrDefault(eventId, List.of()).stream()
        .filter(pending -> key == null || key.equals(pending.key()))
        .findFirst()
        .orElse(null);
  }
}
