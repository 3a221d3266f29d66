package io.orderflow.platform.kafka;

import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * A Kafka Streams producer that begins no transaction after it has aborted one.
 *
 * <p>All tasks of a stream thread share one transaction. Kafka Streams 4.4.0 can abort it for one
 * task, and then commit the input offsets of the others without their outputs (KAFKA-21298 and
 * KAFKA-21658). Reporting the producer as fenced makes it close all tasks of the thread, and resume
 * from the committed offsets with a new producer.
 */
final class FenceOnAbortProducer extends KafkaProducer<byte[], byte[]> {
  private volatile boolean aborted;

  FenceOnAbortProducer(Map<String, Object> config) {
    super(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  public void beginTransaction() {
    if (aborted) {
      throw new ProducerFencedException(
          "The previous transaction was aborted, so all tasks of this thread must be restored.");
    }
    super.beginTransaction();
  }

  @Override
  public void abortTransaction() {
    aborted = true;
    super.abortTransaction();
  }
}
