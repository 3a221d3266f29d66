package io.orderflow.benchmarks.harness;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/**
 * Completes each job request immediately. It commits offsets after Kafka has stored the results.
 */
final class NoopWorker implements AutoCloseable {
  private static final long COMMIT_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

  private final BackgroundConsumer backgroundConsumer;
  private long lastCommitNanos = System.nanoTime();

  NoopWorker(KafkaClientConfig kafka, EventProducer eventProducer, List<String> jobs) {
    KafkaConsumer<String, byte[]> consumer =
        kafka.createConsumer(Map.of("group.id", "benchmark", "max.poll.records", 5000));
    consumer.subscribe(jobs.stream().map(kafka.topics()::getJobsTopic).toList());
    backgroundConsumer =
        new BackgroundConsumer(
            "worker",
            consumer,
            requests -> {
              requests.forEach(request ->
                  eventProducer.sendEvent(
                      Json.deserialize(request.value(), JobRequest.class)
                          .createCompleteEvent(null)));
              eventProducer.flush();
              if (!requests.isEmpty()
                  && System.nanoTime() - lastCommitNanos > COMMIT_INTERVAL_NANOS) {
                consumer.commitAsync();
                lastCommitNanos = System.nanoTime();
              }
            });
  }

  @Override
  public void close() {
    backgroundConsumer.close();
  }
}
