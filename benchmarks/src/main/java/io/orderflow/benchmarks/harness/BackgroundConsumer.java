package io.orderflow.benchmarks.harness;

import java.time.Duration;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.WakeupException;

/** Polls a consumer on a dedicated thread until it is closed. */
final class BackgroundConsumer implements AutoCloseable {
  private final KafkaConsumer<String, byte[]> consumer;
  private final Thread thread;

  BackgroundConsumer(
      String name,
      KafkaConsumer<String, byte[]> consumer,
      Consumer<ConsumerRecords<String, byte[]>> handler) {
    this.consumer = consumer;
    this.thread =
        new Thread(
            () -> {
              try (consumer) {
                while (true) {
                  handler.accept(consumer.poll(Duration.ofSeconds(1)));
                }
              } catch (WakeupException _) {
                // Thrown by wakeup() in close(); ends the loop.
              }
            },
            name);
    thread.start();
  }

  @Override
  public void close() {
    consumer.wakeup();
    try {
      thread.join();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
