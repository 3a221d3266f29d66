package io.orderflow.platform.kafka;

import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Chooses the timeout of each poll. Kafka Streams and Spring's listener containers run other work
 * only between polls and have one fixed timeout: a short one wastes CPU when idle, and a long one
 * delays that work.
 */
@FunctionalInterface
public interface PollStrategy {
  /** The maximum poll timeout, because a rebalance or shutdown waits for the poll to return. */
  Duration MAX_POLL_TIMEOUT = Duration.ofMillis(500);

  /**
   * Replaces each poll. Called on the consumer's thread.
   *
   * @param defaultTimeout the timeout that the caller requested; zero if the poll must not block
   */
  ConsumerRecords<byte[], byte[]> poll(
      Duration defaultTimeout, Function<Duration, ConsumerRecords<byte[], byte[]>> pollFunction);

  /** Called on the reading thread before each poll, with the consumer that is polled. */
  default void beforePoll(Consumer<?, ?> consumer) {}

  /**
   * Returns the timeout until {@code deadlineNanos}, a {@link System#nanoTime} value. Adds 1 ms
   * because polls truncate to milliseconds.
   */
  static Duration computeTimeoutUntil(long deadlineNanos) {
    return Duration.ofNanos(Math.max(0, deadlineNanos - System.nanoTime())).plusMillis(1);
  }

  /** Creates a consumer whose polls use this strategy. */
  default Consumer<byte[], byte[]> createConsumer(Map<String, Object> config) {
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
      @Override
      public ConsumerRecords<byte[], byte[]> poll(Duration defaultTimeout) {
        beforePoll(this);
        return PollStrategy.this.poll(defaultTimeout, super::poll);
      }
    };
  }
}
