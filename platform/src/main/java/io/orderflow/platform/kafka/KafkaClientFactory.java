package io.orderflow.platform.kafka;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.platform.topic.TopicCreator;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaConnectionDetails;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;

/**
 * Creates all Kafka clients of a service, so that {@code spring.kafka.*} applies to each. Keys are
 * strings and values are bytes. The caller must close the clients that it creates.
 */
public final class KafkaClientFactory implements AutoCloseable {
  static final Map<String, Object> PRODUCER_DEFAULTS =
      Map.of(
          ProducerConfig.COMPRESSION_TYPE_CONFIG,
          "lz4",
          ProducerConfig.BATCH_SIZE_CONFIG,
          128 * 1024,
          ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
          TopicCreator.MAX_MESSAGE_BYTES);

  private final KafkaConfigBuilder configBuilder;
  private final KafkaConnectionDetails connectionDetails;
  private final Admin sharedAdmin;

  KafkaClientFactory(KafkaProperties properties, KafkaConnectionDetails connectionDetails) {
    this.configBuilder = KafkaConfigBuilder.of(properties);
    this.connectionDetails = connectionDetails;
    rejectStreamsGroupProtocol(buildStreamsProperties());
    try {
      this.sharedAdmin =
          Admin.create(
              KafkaClientConfig.withoutMetricsPush(buildProperties(configBuilder.admin())));
    } catch (KafkaException e) {
      throw new StartupException(
          "spring.kafka is wrong: " + StartupException.describeFailure(e), e);
    }
  }

  /** Creates an idempotent, non-transactional producer. */
  public KafkaProducer<String, byte[]> createProducer(Map<String, ?> overrides) {
    return new KafkaProducer<>(buildProducerProperties(overrides));
  }

  /**
   * Creates a consumer that reads committed records from the earliest offset, without auto-commit.
   */
  public KafkaConsumer<String, byte[]> createConsumer(Map<String, ?> overrides) {
    return new KafkaConsumer<>(buildConsumerProperties(overrides));
  }

  public Map<String, Object> buildProducerProperties(Map<String, ?> overrides) {
    Map<String, Object> config = buildProperties(configBuilder.producer());
    PRODUCER_DEFAULTS.forEach(config::putIfAbsent);
    return KafkaClientConfig.buildProducerProperties(config, overrides);
  }

  public Map<String, Object> buildConsumerProperties(Map<String, ?> overrides) {
    return KafkaClientConfig.buildConsumerProperties(
        buildProperties(configBuilder.consumer()), overrides);
  }

  /** Creates the configuration for {@code OrderflowClient} and {@code JobWorker}. */
  public KafkaClientConfig createClientConfig(TopicNames topics) {
    return new KafkaClientConfig(
        buildProducerProperties(Map.of()), buildConsumerProperties(Map.of()), topics);
  }

  /**
   * Returns only the operator's settings for Kafka Streams and for all clients, without defaults.
   */
  Map<String, Object> buildStreamsProperties() {
    return buildProperties(configBuilder.streams());
  }

  Admin getSharedAdmin() {
    return sharedAdmin;
  }

  /**
   * Closes the admin client without waiting for pending calls, which would delay shutdown if the
   * broker is down.
   */
  @Override
  public void close() {
    sharedAdmin.close(Duration.ZERO);
  }

  /**
   * Throws if {@code group.protocol} is {@code streams}. Under that protocol Kafka Streams ignores
   * {@link StreamsClientSupplier}, whose consumers load new workflows before the orders that use
   * them.
   */
  private static void rejectStreamsGroupProtocol(Map<String, Object> streamsProperties) {
    Object protocol = streamsProperties.get(ConsumerConfig.GROUP_PROTOCOL_CONFIG);
    if (String.valueOf(protocol).strip().equalsIgnoreCase("streams")) {
      throw new StartupException(
          "group.protocol=streams in spring.kafka is not supported: orders added after a deploy would be rejected with unknown-workflow. Remove the setting, or set it to classic.");
    }
  }

  private Map<String, Object> buildProperties(KafkaConfigBuilder.ConfigBuilder builder) {
    return new HashMap<>(builder.withConnectionDetails(connectionDetails).build());
  }
}
