package io.orderflow.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends order events with an idempotent producer that waits for all in-sync replicas. */
public final class EventProducer implements AutoCloseable {
  private final Producer<String, byte[]> producer;
  private final String topic;
  private final int partitionCount;
  private final boolean foreignPartitioner;

  EventProducer(KafkaClientConfig kafka, boolean foreignPartitioner) {
    this.producer =
        kafka.createProducer(Map.of("compression.type", "lz4", "batch.size", 128 * 1024));
    this.topic = kafka.topics().getOrderEventsTopic();
    this.partitionCount = producer.partitionsFor(topic).size();
    this.foreignPartitioner = foreignPartitioner;
  }

  /**
   * Sends {@code event} asynchronously. A lost record is detected later, when the counts are
   * verified.
   */
  public void sendEvent(OrderEvent event) {
    var _ =
        producer.send(
            new ProducerRecord<>(
                topic,
                foreignPartitioner ? computeCrc32Partition(event.toRecordKey()) : null,
                event.toRecordKey(),
                Json.serialize(event)));
  }

  void flush() {
    producer.flush();
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(5));
  }

  private Integer computeCrc32Partition(String key) {
    var checksum = new CRC32();
    checksum.update(key.getBytes(UTF_8));
    return (int) (checksum.getValue() % partitionCount);
  }
}
