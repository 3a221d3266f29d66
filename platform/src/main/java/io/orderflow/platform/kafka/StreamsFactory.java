package io.orderflow.platform.kafka;

import static org.apache.kafka.streams.StreamsConfig.consumerPrefix;
import static org.apache.kafka.streams.StreamsConfig.producerPrefix;
import static org.apache.kafka.streams.StreamsConfig.topicPrefix;

import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.platform.topic.TopicCreator;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.springframework.context.ApplicationEventPublisher;

/**
 * Configures Kafka Streams for a service. Import this class and declare the {@link StreamsRunner}
 * as a bean.
 */
public final class StreamsFactory {
  private static final String GLOBAL_HANDLER_CONFIG = "processing.exception.handler.global.enabled";

  private final KafkaClientFactory clientFactory;
  private final OrderflowSettings settings;
  private final TopicNames topics;
  private final TopicCreator topicCreator;
  private final MeterRegistry meterRegistry;
  private final ApplicationEventPublisher eventPublisher;

  StreamsFactory(
      KafkaClientFactory clientFactory,
      OrderflowSettings settings,
      TopicNames topics,
      TopicCreator topicCreator,
      MeterRegistry meterRegistry,
      ApplicationEventPublisher eventPublisher) {
    this.clientFactory = clientFactory;
    this.settings = settings;
    this.topics = topics;
    this.topicCreator = topicCreator;
    this.meterRegistry = meterRegistry;
    this.eventPublisher = eventPublisher;
  }

  /**
   * A runner, not yet started.
   *
   * @param name follows the topic prefix in the application id
   * @param stateLayout identifies the settings that local state depends on; a change discards it
   * @param overrides win over the defaults here, and lose to the operator's {@code spring.kafka.*}
   */
  public StreamsRunner createRunner(
      String name,
      Topology topology,
      String stateLayout,
      Map<String, ?> overrides,
      PollStrategy pollStrategy) {
    String applicationId = settings.topicPrefix() + name;
    Map<String, Object> config = buildDefaultConfig();
    config.putAll(overrides);
    config.putAll(clientFactory.buildStreamsProperties());
    limitDeliveryTimeout(config);
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
    config.put(StreamsConfig.STATE_DIR_CONFIG, settings.stateDir().toString());

    new StateDirectory(settings.stateDir().resolve(applicationId))
        .prepareForTopic(topicCreator.getTopicId(topics.getTransitionsTopic()) + stateLayout);
    return new StreamsRunner(
        topology, new StreamsConfig(config), pollStrategy, meterRegistry, eventPublisher);
  }

  /**
   * Makes a send fail soon after its first request has timed out. Kafka Streams would let a send to
   * a deleted topic block its thread for ever. An operator's own producer timeouts are kept.
   */
  private static void limitDeliveryTimeout(Map<String, Object> config) {
    boolean configured =
        config.keySet().stream()
            .anyMatch(key ->
                key.endsWith(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG)
                    || key.endsWith(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG)
                    || key.endsWith(ProducerConfig.LINGER_MS_CONFIG));
    if (!configured) {
      config.put(producerPrefix(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG), 35_000);
    }
  }

  private Map<String, Object> buildDefaultConfig() {
    var config = new HashMap<String, Object>(KafkaClientFactory.PRODUCER_DEFAULTS);
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    // In Kafka Streams 4.4.0 a transactional window store can lose writes in a crash (KAFKA-21792).
    config.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, false);
    config.put(
        StreamsConfig.PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG, FailOnSendErrorHandler.class);

    config.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);
    // Kafka logs a warning unless this is enabled, including in the consumer config that its
    // assignor reads.
    config.put(GLOBAL_HANDLER_CONFIG, true);
    config.put(consumerPrefix(GLOBAL_HANDLER_CONFIG), true);

    config.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, SharedRocksDbMemory.class);
    config.put(SharedRocksDbMemory.BYTES_CONFIG, settings.stateCacheSize().toBytes());

    // The first attempt of a transaction is often rejected, because the previous one is still
    // writing its markers.
    config.put(producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG), 5);

    // The partitions of a failed instance are reassigned after this timeout instead of Kafka's
    // default of 45 s.
    config.put(consumerPrefix(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG), 8000);
    config.put(consumerPrefix(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG), 1500);
    config.put(
        consumerPrefix(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG), KafkaClientConfig.GROUP_BACKOFF_MS);
    config.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000L);

    int replicationFactor = topicCreator.getReplicationFactor();
    config.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, replicationFactor);
    config.put(
        StreamsConfig.STATE_CLEANUP_DIR_MAX_AGE_MS_CONFIG, StateDirectory.MAX_AGE.toMillis());
    Map.of(
            TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG,
            TopicCreator.getMinInSyncReplicas(replicationFactor),
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
            TopicCreator.MAX_MESSAGE_BYTES,
            TopicConfig.SEGMENT_BYTES_CONFIG,
            128 << 20,
            TopicConfig.DELETE_RETENTION_MS_CONFIG,
            StateDirectory.TOMBSTONE_RETENTION.toMillis())
        .forEach((key, value) -> config.put(topicPrefix(key), value.toString()));
    return config;
  }
}
