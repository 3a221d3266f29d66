package io.orderflow.latecomer.streams;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.platform.kafka.KafkaClientFactory;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends deletes outside the stream's transaction, because a transaction left open by a crash would
 * block all of the engine's input. A later check resends a lost delete.
 */
public final class DeleteSender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DeleteSender.class);

  private final Producer<String, byte[]> producer;
  private final TopicNames topics;
  private final Counter sentCounter;

  public DeleteSender(
      KafkaClientFactory clientFactory, TopicNames topics, MeterRegistry meterRegistry) {
    this.producer = clientFactory.createProducer(Map.of(ProducerConfig.MAX_BLOCK_MS_CONFIG, 2000));
    this.topics = topics;
    this.sentCounter = meterRegistry.counter("orderflow.latecomer.deletes.sent");
  }

  void sendDelete(OrderEvent.Delete delete) {
    sentCounter.increment();
    var _ =
        producer.send(
            new ProducerRecord<>(
                topics.getOrderEventsTopic(), delete.toRecordKey(), Json.serialize(delete)),
            (_, failure) -> {
              if (failure != null) {
                LOG.warn(
                    "The delete of run {} was not sent: {}", delete.runId(), failure.getMessage());
              }
            });
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(2));
  }
}
