package io.orderflow.client;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Positions a worker on partitions for which its group has no committed offset.
 *
 * <p>Kafka deletes the offsets of a group that has been inactive for {@code
 * offsets.retention.minutes}, and reading from the start would then repeat every answered job. So
 * the worker skips the existing requests, and sends {@code queue.redeliver} to get those that are
 * still open. Both sides use that event's append time as the boundary.
 */
final class OffsetRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetRecovery.class);

  /**
   * Kafka keeps offsets for at least a minute, so a partition whose records are all younger than
   * this has never been read. The rest of the minute allows for clock skew.
   */
  private static final Duration MAX_AGE_OF_NEW_PARTITION = Duration.ofSeconds(10);

  private final KafkaClientConfig kafka;
  private final Consumer<String, byte[]> consumer;
  private final Map<TopicPartition, Long> skipUntilMs = new HashMap<>();

  OffsetRecovery(KafkaClientConfig kafka, Consumer<String, byte[]> consumer) {
    this.kafka = kafka;
    this.consumer = consumer;
  }

  /**
   * Returns the group's commits for {@code assigned}, after recovering those that were lost. A
   * partition that has never been read has none. It can be repeated after a {@link KafkaException}.
   */
  Map<TopicPartition, OffsetAndMetadata> recoverOffsets(Set<TopicPartition> assigned)
      throws InterruptedException {
    var commits = new HashMap<>(consumer.committed(assigned));
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    List<TopicPartition> partitions = findPartitionsWithLostOffsets(assigned, commits);
    if (!partitions.isEmpty()) {
      try (var producer = kafka.createProducer(Map.of("linger.ms", 0))) {
        for (TopicPartition partition : partitions) {
          positions.put(partition, new OffsetAndMetadata(skipOldRequests(partition, producer)));
        }
      }
      consumer.commitSync(positions);
    }
    commits.putAll(positions);
    return commits;
  }

  /** Whether the engine sends {@code record} again if its job is still open. */
  boolean isSuperseded(TopicPartition partition, ConsumerRecord<?, ?> record) {
    return record.timestamp() <= skipUntilMs.getOrDefault(partition, Long.MIN_VALUE);
  }

  private List<TopicPartition> findPartitionsWithLostOffsets(
      Set<TopicPartition> assigned, Map<TopicPartition, OffsetAndMetadata> commits) {
    Map<TopicPartition, Long> logStarts = new HashMap<>();
    for (TopicPartition partition : assigned) {
      if (commits.get(partition) == null) {
        logStarts.put(partition, 0L);
      }
    }
    long newSinceMs = Instant.now().minus(MAX_AGE_OF_NEW_PARTITION).toEpochMilli();
    return consumer.offsetsForTimes(logStarts).entrySet().stream()
        .filter(oldest -> oldest.getValue() != null && oldest.getValue().timestamp() < newSinceMs)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Requests the redelivery, and returns the offset after the requests that it replaces. */
  private long skipOldRequests(TopicPartition partition, Producer<String, byte[]> producer)
      throws InterruptedException {
    // Read before the event is appended, so that no redelivered request lies below it.
    long endOffset = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    String queue = partition.topic().substring(kafka.topics().getJobsTopic("").length());
    var event = new OrderEvent.RedeliverQueue(queue, null, (long) partition.partition());
    long boundaryMs;
    try {
      boundaryMs =
          producer
              .send(
                  new ProducerRecord<>(
                      kafka.topics().getOrderEventsTopic(), queue, Json.serialize(event)))
              .get()
              .timestamp();
    } catch (ExecutionException e) {
      throw new KafkaException("Cannot send queue.redeliver: " + e.getMessage(), e);
    }
    OffsetAndTimestamp firstNewer =
        consumer.offsetsForTimes(Map.of(partition, boundaryMs + 1)).get(partition);
    long offset = firstNewer == null ? endOffset : Math.min(endOffset, firstNewer.offset());
    skipUntilMs.put(partition, boundaryMs);
    LOG.info(
        "The group has no offset for {}. Reading from offset {}; the engine sends open jobs again.",
        partition,
        offset);
    return offset;
  }
}
