package io.orderflow.testsupport;

import io.orderflow.client.KafkaClientConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads the contents of a topic. */
public final class TopicReader {
  private static final Duration READ_TIMEOUT = Duration.ofMinutes(5);

  private TopicReader() {}

  /**
   * Calls {@code action} for every record committed to {@code topic} so far, in offset order within
   * each partition.
   */
  public static void readAllRecords(
      KafkaClientConfig kafka, String topic, Consumer<ConsumerRecord<String, byte[]>> action) {
    try (var consumer = kafka.createConsumer(Map.of("fetch.max.wait.ms", 10))) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      consumer.assign(partitions);
      Map<TopicPartition, Long> endOffsets = consumer.endOffsets(partitions);
      Instant deadline = Instant.now().plus(READ_TIMEOUT);
      while (endOffsets.entrySet().stream()
          .anyMatch(partition -> consumer.position(partition.getKey()) < partition.getValue())) {
        if (Instant.now().isAfter(deadline)) {
          throw new IllegalStateException(
              "Timed out after "
                  + READ_TIMEOUT.toSeconds()
                  + " s reading "
                  + topic
                  + ": endOffsets="
                  + endOffsets
                  + ".");
        }
        consumer.poll(Duration.ofMillis(50)).forEach(action);
      }
    }
  }
}
