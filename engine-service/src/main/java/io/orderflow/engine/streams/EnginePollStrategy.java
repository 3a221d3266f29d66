package io.orderflow.engine.streams;

import io.orderflow.platform.kafka.PollStrategy;
import java.time.Duration;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.streams.errors.TaskMigratedException;

/** Passes each poll of a stream thread to its {@link StreamThreadCoordinator}. */
final class EnginePollStrategy implements PollStrategy {
  @Override
  public void beforePoll(Consumer<?, ?> consumer) {
    StreamThreadCoordinator.getCurrent().setConsumer(consumer);
  }

  /**
   * Restarts the thread's tasks if unread input was deleted, so that {@link InputOffsetTracker}
   * records the gap. Kafka Streams would skip it silently.
   */
  @Override
  public ConsumerRecords<byte[], byte[]> poll(
      Duration defaultTimeout, Function<Duration, ConsumerRecords<byte[], byte[]>> consumer) {
    try {
      return StreamThreadCoordinator.getCurrent().poll(defaultTimeout, consumer);
    } catch (OffsetOutOfRangeException e) {
      throw new TaskMigratedException("Unread input of " + e.partitions() + " was deleted.", e);
    }
  }
}
