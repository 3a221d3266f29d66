package io.orderflow.latecomer.streams;

import static org.apache.kafka.streams.StreamsConfig.mainConsumerPrefix;

import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.latecomer.detector.LatecomerDetector;
import io.orderflow.platform.kafka.PollStrategy;
import io.orderflow.platform.kafka.PreCommitHookStore;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.LogAndSkipOnInvalidTimestamp;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Builds the topology, which consumes transitions and watermark records and produces alerts. Kafka
 * Streams merges the two inputs of a partition by timestamp, so the clock is never ahead of the
 * transitions.
 */
public final class LatecomerTopology {
  /** The store of open runs. Its name is part of the changelog topic's name. */
  public static final String RUNS_STORE = "runs";

  static final String DURATIONS_STORE = "lifetimes";
  static final String ALERTS_SINK = "alerts";
  static final String DELETIONS_SINK = "deletions";
  static final String DURATIONS_SINK = "share-lifetimes";

  private static final String SOURCE = "engine";
  private static final String DETECTOR_PROCESSOR = "watch";

  private LatecomerTopology() {}

  public static Topology of(
      TopicNames topics,
      UnaryOperator<String> topicIdLookup,
      OffsetGapHealthIndicator offsetGap,
      LatecomerDetector.Config config,
      LocalPartitionRegistry partitionRegistry,
      DeleteSender deleteSender,
      MeterRegistry meterRegistry) {
    return new Topology()
        .addSource(SOURCE, topics.getTransitionsTopic(), topics.getProgressTopic())
        .addProcessor(
            DETECTOR_PROCESSOR,
            () ->
                new DetectorProcessor(
                    topics,
                    topicIdLookup,
                    offsetGap,
                    config,
                    partitionRegistry,
                    context -> new StreamsDetectorContext(context, deleteSender, meterRegistry)),
            SOURCE)
        .addStateStore(
            Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(RUNS_STORE), Serdes.Bytes(), Serdes.ByteArray()),
            DETECTOR_PROCESSOR)
        .addStateStore(PreCommitHookStore.createStoreBuilder(), DETECTOR_PROCESSOR)
        .addSink(ALERTS_SINK, topics.getAlertsTopic(), DETECTOR_PROCESSOR)
        .addSink(DELETIONS_SINK, topics.getDeletionsTopic(), DETECTOR_PROCESSOR)
        .addSink(DURATIONS_SINK, topics.getLifetimesTopic(), DETECTOR_PROCESSOR)
        .addGlobalStore(
            Stores.keyValueStoreBuilder(
                    Stores.inMemoryKeyValueStore(DURATIONS_STORE),
                    Serdes.String(),
                    Serdes.ByteArray())
                .withLoggingDisabled(),
            "shared-lifetimes",
            Serdes.String().deserializer(),
            Serdes.ByteArray().deserializer(),
            topics.getLifetimesTopic(),
            "keep-lifetimes",
            () -> new GlobalStateUpdater(new FaultReporter(meterRegistry), offsetGap));
  }

  /**
   * Returns the Kafka Streams settings that the topology requires.
   *
   * @param address the {@code host:port} at which other instances reach this one
   */
  public static Map<String, Object> createSettings(String address) {
    return Map.of(
        StreamsConfig.APPLICATION_SERVER_CONFIG,
        address,
        StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG,
        Serdes.StringSerde.class,
        StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG,
        Serdes.ByteArraySerde.class,
        StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG,
        LogAndSkipOnInvalidTimestamp.class,
        // A run that starts and ends between two commits is never written, so commit rarely under
        // load.
        StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
        4000,
        // This service is not latency-sensitive, so it uses few, large fetches.
        mainConsumerPrefix(ConsumerConfig.FETCH_MIN_BYTES_CONFIG),
        256 * 1024,
        mainConsumerPrefix(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG),
        1000,
        StreamsConfig.POLL_MS_CONFIG,
        PollStrategy.MAX_POLL_TIMEOUT.toMillis());
  }

  /** Applies the records that the partitions publish. Kafka Streams also calls it on restore. */
  private static final class GlobalStateUpdater
      extends ContextualProcessor<String, byte[], Void, Void> {
    private final FaultReporter faults;
    private final OffsetGapHealthIndicator offsetGap;

    GlobalStateUpdater(FaultReporter faults, OffsetGapHealthIndicator offsetGap) {
      this.offsetGap = offsetGap;
      this.faults = faults;
    }

    @Override
    public void process(Record<String, byte[]> record) {
      KeyValueStore<String, byte[]> durationStore = context().getStateStore(DURATIONS_STORE);
      GapRecord gapRecord =
          (record.key() != null
                  && record.value() != null
                  && record.key().startsWith(GapRecord.KEY_PREFIX))
              ? GapRecord.parse(record.value())
              : null;
      if (gapRecord != null) {
        offsetGap.applyRecord(gapRecord);
      } else if (record.key() != null
          && (record.value() == null || LatecomerDetector.isValidDurationsRecord(record.value()))) {
        durationStore.put(record.key(), record.value());
      } else {
        faults.reportInvalidRecord("Not a lifetimes record: key " + record.key());
      }
    }
  }
}
