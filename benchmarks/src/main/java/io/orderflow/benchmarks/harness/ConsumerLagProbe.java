package io.orderflow.benchmarks.harness;

import io.orderflow.client.KafkaClientConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/** Measures the consumer lag of the latecomer service on the transitions topic. */
final class ConsumerLagProbe {

  /**
   * The tolerated age of an unread record. The service commits its offsets only every few seconds.
   */
  private static final Duration MAX_LAG = Duration.ofSeconds(6);

  /**
   * The tolerated lag in offsets. Transaction markers also occupy offsets, and may remain unread.
   */
  private static final int MAX_UNREAD_MARKERS = 100;

  private ConsumerLagProbe() {}

  static void checkLatecomerLag(KafkaClientConfig kafka) {
    long lag = countUnreadBefore(Instant.now().minus(MAX_LAG), kafka);
    if (lag > MAX_UNREAD_MARKERS) {
      throw new IllegalStateException(
          "The latecomer service has not read %d transitions that are over %d s old."
              .formatted(lag, MAX_LAG.toSeconds()));
    }
  }

  static void waitUntilCaughtUp(KafkaClientConfig kafka) {
    BenchmarkHarness.waitUntil(
        "the latecomer service",
        () -> countUnreadBefore(Instant.now(), kafka) <= MAX_UNREAD_MARKERS);
  }

  private static long countUnreadBefore(Instant time, KafkaClientConfig kafka) {
    String topic = kafka.topics().getTransitionsTopic();
    try (var consumer =
        kafka.createConsumer(Map.of("group.id", kafka.topics().prefix() + "latecomer"))) {
      Map<TopicPartition, Long> timestamps =
          consumer.partitionsFor(topic).stream()
              .collect(
                  Collectors.toMap(
                      partitionInfo -> new TopicPartition(topic, partitionInfo.partition()),
                      _ -> time.toEpochMilli()));
      Map<TopicPartition, OffsetAndMetadata> committedOffsets =
          consumer.committed(timestamps.keySet());
      Map<TopicPartition, OffsetAndTimestamp> offsetsAtTime = consumer.offsetsForTimes(timestamps);
      long unreadCount = 0;
      for (var endOffset : consumer.endOffsets(timestamps.keySet()).entrySet()) {
        OffsetAndMetadata committed = committedOffsets.get(endOffset.getKey());
        OffsetAndTimestamp offsetAtTime = offsetsAtTime.get(endOffset.getKey());
        unreadCount +=
            Math.max(
                0,
                (offsetAtTime == null ? endOffset.getValue() : offsetAtTime.offset())
                    - (committed == null ? 0 : committed.offset()));
      }
      return unreadCount;
    }
  }
}
