package io.orderflow.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedKafkaTest {
  @Test
  void topicsPersistAcrossRestart(@TempDir Path directory) throws Exception {
    try (var broker =
            EmbeddedKafka.createSingleBroker(directory, Ports.findFreePort(), Map.of()).start();
        var admin =
            Admin.create(
                Map.<String, Object>of("bootstrap.servers", broker.getBootstrapServers()))) {
      admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1))).all().get();

      broker.stop();
      broker.start();

      assertThat(admin.listTopics().names().get()).containsExactly("kept");
    }
  }

  /** The transaction times out while the broker is down, so it is aborted during startup. */
  @Test
  void transactionAbortedDuringRestartDoesNotBlockConsumers(@TempDir Path directory)
      throws Exception {
    var partition = new TopicPartition("written", 0);

    try (var broker =
            EmbeddedKafka.createSingleBroker(directory, Ports.findFreePort(), Map.of()).start();
        var admin =
            Admin.create(
                Map.<String, Object>of("bootstrap.servers", broker.getBootstrapServers()))) {
      // With many partitions, the leader change is slow enough to overlap with the abort.
      admin.createTopics(List.of(new NewTopic(partition.topic(), 200, (short) 1))).all().get();
      leaveTransactionOpen(broker, partition);

      broker.stop();
      broker.start();

      var readCommitted = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
      await()
          .atMost(Duration.ofSeconds(15))
          .untilAsserted(() ->
              assertThat(
                      admin
                          .listOffsets(Map.of(partition, OffsetSpec.latest()), readCommitted)
                          .partitionResult(partition)
                          .get()
                          .offset())
                  .as("past the record and its abort marker")
                  .isEqualTo(2));
    }
  }

  private static void leaveTransactionOpen(EmbeddedKafka broker, TopicPartition partition)
      throws Exception {
    var producer =
        new KafkaProducer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                broker.getBootstrapServers(),
                "transactional.id",
                "left-open",
                "transaction.timeout.ms",
                2000),
            new StringSerializer(),
            new StringSerializer());
    producer.initTransactions();
    producer.beginTransaction();
    producer
        .send(new ProducerRecord<>(partition.topic(), partition.partition(), null, "record"))
        .get();
    producer.close(Duration.ZERO);
  }
}
