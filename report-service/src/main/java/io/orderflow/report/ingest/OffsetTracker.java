package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.report.storage.TransactionRunner;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jooq.DSLContext;

/** Keeps a consumer's positions consistent with the offsets stored in PostgreSQL. */
final class OffsetTracker {
  private static final Duration KAFKA_TIMEOUT = Duration.ofSeconds(5);

  /** Sorted, so that all instances lock the offset rows in the same order. */
  private final Map<TopicPartition, Long> storedOffsets =
      new TreeMap<>(
          Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));

  private final TransactionRunner transactionRunner;
  private final TopicCreator topicCreator;
  private final TopicNames topics;
  private Map<TopicPartition, Long> outOfRangeOffsets = Map.of();

  OffsetTracker(TransactionRunner transactionRunner, TopicCreator topicCreator, TopicNames topics) {
    this.transactionRunner = transactionRunner;
    this.topicCreator = topicCreator;
    this.topics = topics;
  }

  /** Records the offsets that the broker has rejected as out of range. */
  void setOutOfRangeOffsets(Map<TopicPartition, Long> offsets) {
    outOfRangeOffsets = offsets;
  }

  /** Seeks {@code consumer} to the stored offsets of all its assigned partitions. */
  void seekToStoredOffsets(Consumer<?, ?> consumer) {
    Set<TopicPartition> assignedPartitions = consumer.assignment();
    storedOffsets.keySet().retainAll(assignedPartitions);
    Map<TopicPartition, Long> startOffsets =
        consumer.beginningOffsets(assignedPartitions, KAFKA_TIMEOUT);
    Map<TopicPartition, Long> endOffsets = consumer.endOffsets(assignedPartitions, KAFKA_TIMEOUT);
    var topicIds = new HashMap<String, String>();
    for (TopicPartition partition : assignedPartitions) {
      var range =
          new OffsetRepository.PartitionRange(
              partition,
              topicIds.computeIfAbsent(partition.topic(), topicCreator::getTopicId),
              requireNonNull(startOffsets.get(partition)),
              requireNonNull(endOffsets.get(partition)),
              partition.topic().equals(topics.getTransitionsTopic()));
      long offset = transactionRunner.runReadWrite((sql, _) -> resolveResumeOffset(sql, range));
      storedOffsets.put(partition, offset);
      consumer.seek(partition, offset);
    }
    outOfRangeOffsets = Map.of();
  }

  /**
   * Returns the offset to resume from. The end of {@code range} may be stale, so an offset beyond
   * it is reset only if the broker has rejected it too.
   */
  private long resolveResumeOffset(DSLContext sql, OffsetRepository.PartitionRange range) {
    long offset = OffsetRepository.resolveResumeOffset(sql, range);
    boolean isTruncated =
        offset > range.endOffset()
            && outOfRangeOffsets.getOrDefault(range.partition(), -1L) >= offset;
    return isTruncated ? OffsetRepository.rewindToEnd(sql, range, offset) : offset;
  }

  /**
   * Returns an update for each partition in which the consumer is ahead of the stored offset. The
   * position includes transaction markers; otherwise their deletion by Kafka would look like a gap.
   */
  List<OffsetRepository.OffsetUpdate> getOffsetUpdates(Consumer<?, ?> consumer) {
    return storedOffsets.entrySet().stream()
        .map(entry ->
            new OffsetRepository.OffsetUpdate(
                entry.getKey(), entry.getValue(), consumer.position(entry.getKey(), KAFKA_TIMEOUT)))
        .filter(offsetUpdate -> offsetUpdate.to() != offsetUpdate.from())
        .toList();
  }

  /**
   * Records the stored {@code offsetUpdates} and also commits them to Kafka, only so that Kafka's
   * tools can show the lag.
   */
  void commitOffsets(Consumer<?, ?> consumer, List<OffsetRepository.OffsetUpdate> offsetUpdates) {
    var kafkaOffsets = new HashMap<TopicPartition, OffsetAndMetadata>();
    for (OffsetRepository.OffsetUpdate offsetUpdate : offsetUpdates) {
      storedOffsets.put(offsetUpdate.partition(), offsetUpdate.to());
      kafkaOffsets.put(offsetUpdate.partition(), new OffsetAndMetadata(offsetUpdate.to()));
    }
    consumer.commitAsync(kafkaOffsets, (_, _) -> {});
  }

  /**
   * Returns the number of records after the stored offsets, based on the consumer's latest fetch
   * responses.
   */
  long computeLag(Consumer<?, ?> consumer) {
    long lag = 0;
    for (TopicPartition partition : consumer.assignment()) {
      OptionalLong consumerLag = consumer.currentLag(partition);
      if (consumerLag.isPresent()) {
        long position = consumer.position(partition, KAFKA_TIMEOUT);
        lag +=
            Math.max(
                0, position + consumerLag.getAsLong() - storedOffsets.getOrDefault(partition, 0L));
      }
    }
    return lag;
  }
}
