package io.orderflow.platform.kafka;

import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/** Supplies Kafka Streams with consumers that use little CPU while idle. */
final class StreamsClientSupplier extends DefaultKafkaClientSupplier {
  private final PollStrategy pollStrategy;

  StreamsClientSupplier(PollStrategy pollStrategy) {
    this.pollStrategy = pollStrategy;
  }

  @Override
  public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
    return new FenceOnAbortProducer(config);
  }

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
    return pollStrategy.createConsumer(config);
  }

  @Override
  public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
    return new LongPollConsumer<>(config, new ByteArrayDeserializer());
  }
}
