package io.orderflow.platform.kafka;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.testsupport.TestServers;
import java.util.Map;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;

class FenceOnAbortProducerTest {
  @Test
  void producerBeginsTransactionsUntilOneIsAborted() {
    try (var producer =
        new FenceOnAbortProducer(
            Map.of(
                "bootstrap.servers",
                TestServers.getBootstrapServers(),
                "transactional.id",
                TestServers.createTopicPrefix() + "producer"))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.commitTransaction();
      producer.beginTransaction();
      producer.abortTransaction();

      assertThatThrownBy(producer::beginTransaction).isInstanceOf(ProducerFencedException.class);
    }
  }
}
