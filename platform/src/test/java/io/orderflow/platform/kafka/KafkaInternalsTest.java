package io.orderflow.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.testsupport.TestServers;
import io.orderflow.testsupport.TopicReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins the order of calls inside Kafka Streams on which {@link PreCommitHookStore} and {@link
 * CommitMarker} rely. Kafka does not document it, so an upgrade may change it.
 */
class KafkaInternalsTest {
  private static final String STORE = "values";

  private final String prefix = TestServers.createTopicPrefix();
  private final KafkaClientConfig config =
      KafkaClientConfig.of(TestServers.getBootstrapServers(), new TopicNames(prefix));
  private final List<Boolean> markersAtInit = new CopyOnWriteArrayList<>();

  @TempDir private Path directory;

  @Test
  void hookWritesInTheTransactionOfItsInputAndMarkerIsRestoredBeforeInit() throws Exception {
    try (var admin = Admin.create(config.producerProperties());
        var producer = config.createProducer(Map.of())) {
      admin
          .createTopics(
              List.of(
                  new NewTopic(prefix + "in", 1, (short) 1),
                  new NewTopic(prefix + "out", 1, (short) 1)))
          .all()
          .get();
      producer.send(new ProducerRecord<>(prefix + "in", "input", new byte[0])).get();
    }

    try (var streams = createStreams("first")) {
      streams.start();
      // The one input causes one commit, and a later write would stay uncommitted.
      waitUntilAsserted(() -> {
        assertThat(readKeys("out")).containsExactly("input");
        assertThat(readKeys("app-" + STORE + "-changelog")).containsExactly("input");
      });
    }
    try (var streams = createStreams("second")) {
      streams.start();
      waitUntilAsserted(() -> assertThat(markersAtInit).startsWith(false).endsWith(true));
    }
  }

  private KafkaStreams createStreams(String stateDirectory) {
    var topology =
        new Topology()
            .addSource("source", prefix + "in")
            .addProcessor("processor", BufferingProcessor::new, "source")
            .addStateStore(
                Stores.keyValueStoreBuilder(
                    Stores.inMemoryKeyValueStore(STORE), Serdes.String(), Serdes.String()),
                "processor")
            .addStateStore(PreCommitHookStore.createStoreBuilder(), "processor")
            .addSink("sink", prefix + "out", "processor");
    return new KafkaStreams(
        topology,
        new StreamsConfig(
            Map.of(
                StreamsConfig.APPLICATION_ID_CONFIG,
                prefix + "app",
                StreamsConfig.BOOTSTRAP_SERVERS_CONFIG,
                TestServers.getBootstrapServers(),
                StreamsConfig.STATE_DIR_CONFIG,
                directory.resolve(stateDirectory).toString(),
                StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                StreamsConfig.EXACTLY_ONCE_V2,
                StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
                300_000,
                StreamsConfig.producerPrefix("transaction.timeout.ms"),
                600_000,
                // The second instance replaces the first without waiting for its session timeout.
                StreamsConfig.mainConsumerPrefix("group.instance.id"),
                "instance",
                StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG,
                Serdes.StringSerde.class,
                StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG,
                Serdes.StringSerde.class)));
  }

  private List<String> readKeys(String topicSuffix) {
    var keys = new ArrayList<String>();
    TopicReader.readAllRecords(config, prefix + topicSuffix, record -> keys.add(record.key()));
    return keys;
  }

  private static void waitUntilAsserted(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(assertion);
  }

  /** Buffers each key, and writes it to the store and the sink only in the hook. */
  private final class BufferingProcessor
      extends ContextualProcessor<String, String, String, String> {
    private final List<String> bufferedKeys = new ArrayList<>();

    @Override
    public void init(ProcessorContext<String, String> context) {
      super.init(context);
      markersAtInit.add(CommitMarker.getAndSet(context));
      context
          .<PreCommitHookStore>getStateStore(PreCommitHookStore.STORE_NAME)
          .registerHook(this::flushKeys);
    }

    @Override
    public void process(Record<String, String> record) {
      bufferedKeys.add(record.key());
      context().commit();
    }

    private void flushKeys() {
      for (String key : bufferedKeys) {
        context().<KeyValueStore<String, String>>getStateStore(STORE).put(key, "");
        context().forward(new Record<>(key, "", context().currentSystemTimeMs()));
      }
      bufferedKeys.clear();
    }
  }
}
