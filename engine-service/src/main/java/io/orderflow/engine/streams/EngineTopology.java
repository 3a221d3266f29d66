package io.orderflow.engine.streams;

import io.orderflow.engine.execution.DeduplicationStore;
import io.orderflow.engine.partition.PartitionConfig;
import io.orderflow.platform.kafka.PreCommitHookStore;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.state.Stores;

/**
 * Builds the topology: two sources, one processor, two stores, and two sinks, which partition by
 * key and by explicit partition.
 */
final class EngineTopology {
  static final String STATE_STORE = "state";
  static final String DEDUPLICATION_STORE = "ended-runs";
  static final String BY_KEY_SINK = "by-key";
  static final String BY_PARTITION_SINK = "by-partition";

  /** The maximum amount by which a broker's clock may be ahead of the engine's. */
  private static final Duration MAX_CLOCK_SKEW = Duration.ofMinutes(1);

  /** An output record. Only {@link #BY_PARTITION_SINK} uses {@code partition}. */
  @SuppressWarnings("ArrayRecordComponent")
  record OutputRecord(String topic, int partition, byte[] value) {}

  private EngineTopology() {}

  static Duration getEndedRunsRetention(PartitionConfig config) {
    return config.duplicateWindow().plus(DeduplicationStore.BUCKET_DURATION);
  }

  @SuppressWarnings("removal") // The one abstract method of StreamPartitioner is deprecated.
  static Topology of(EngineContext engineContext) {
    var deserializer = new ByteArrayDeserializer();
    Serializer<OutputRecord> valueSerializer = (_, outputRecord) -> outputRecord.value();
    TopicNameExtractor<byte[], OutputRecord> topicExtractor =
        (_, outputRecord, _) -> outputRecord.topic();
    StreamPartitioner<byte[], OutputRecord> explicitPartitioner =
        (_, _, outputRecord, _) -> Optional.of(Set.of(outputRecord.partition()));
    Duration retention = getEndedRunsRetention(engineContext.partitionConfig());
    return new Topology()
        .addSource(
            AutoOffsetReset.earliest(),
            "events",
            EngineTopology::extractAppendTime,
            deserializer,
            deserializer,
            engineContext.topics().getOrderEventsTopic())
        .addSource(
            AutoOffsetReset.earliest(),
            "letters",
            EngineTopology::extractAppendTime,
            deserializer,
            deserializer,
            engineContext.topics().getEngineInternalTopic())
        .addProcessor("engine", () -> new EngineProcessor(engineContext), "events", "letters")
        .addStateStore(
            Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(STATE_STORE), Serdes.Bytes(), Serdes.ByteArray()),
            "engine")
        .addStateStore(PreCommitHookStore.createStoreBuilder(), "engine")
        .addStateStore(
            Stores.windowStoreBuilder(
                Stores.persistentWindowStore(
                    DEDUPLICATION_STORE, retention, DeduplicationStore.BUCKET_DURATION, false),
                Serdes.Bytes(),
                Serdes.Long()),
            "engine")
        .addSink(BY_KEY_SINK, topicExtractor, new ByteArraySerializer(), valueSerializer, "engine")
        .addSink(
            BY_PARTITION_SINK,
            topicExtractor,
            new ByteArraySerializer(),
            valueSerializer,
            explicitPartitioner,
            "engine");
  }

  /**
   * Returns the record's timestamp, or the current time if the timestamp is more than {@code
   * MAX_CLOCK_SKEW} ahead. Startup verifies that the inputs use the broker's append time, but a
   * topic may be reconfigured later or contain older records, and Kafka Streams reports every
   * timestamp as a producer timestamp. A future timestamp would propagate to the changelog topics,
   * which reject it.
   */
  private static long extractAppendTime(ConsumerRecord<Object, Object> record, long partitionTime) {
    long nowMs = System.currentTimeMillis();
    return record.timestamp() > nowMs + MAX_CLOCK_SKEW.toMillis()
        ? nowMs
        : Math.max(0, record.timestamp());
  }
}
