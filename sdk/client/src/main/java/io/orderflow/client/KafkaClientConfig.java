package io.orderflow.client;

import io.orderflow.common.kafka.TopicNames;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The client properties and topic names of one installation. Creating it opens no connection. */
public record KafkaClientConfig(
    Map<String, Object> producerProperties,
    Map<String, Object> consumerProperties,
    TopicNames topics) {

  /**
   * The {@code retry.backoff.ms} for consumers in a group. It is also the wake-up interval of their
   * heartbeat thread.
   */
  public static final int GROUP_BACKOFF_MS = 500;

  /** Connects without authentication, and uses the default topic prefix. */
  public static KafkaClientConfig of(String bootstrapServers) {
    return of(bootstrapServers, new TopicNames(TopicNames.DEFAULT_PREFIX));
  }

  public static KafkaClientConfig of(String bootstrapServers, TopicNames topics) {
    return of(Map.of("bootstrap.servers", bootstrapServers), topics);
  }

  /**
   * Uses the same {@code properties} (bootstrap servers, SASL, TLS) for producers and consumers.
   */
  public static KafkaClientConfig of(Map<String, Object> properties, TopicNames topics) {
    return new KafkaClientConfig(properties, properties, topics);
  }

  public KafkaProducer<String, byte[]> createProducer(Map<String, ?> overrides) {
    return new KafkaProducer<>(buildProducerProperties(producerProperties, overrides));
  }

  /**
   * Creates a consumer with {@link #buildConsumerProperties}. It has no group unless {@code
   * overrides} sets {@code group.id}.
   */
  public KafkaConsumer<String, byte[]> createConsumer(Map<String, ?> overrides) {
    var baseProperties = new HashMap<>(consumerProperties);
    baseProperties.remove("group.id");
    return new KafkaConsumer<>(buildConsumerProperties(baseProperties, overrides));
  }

  /**
   * Returns {@code baseProperties} with serializers for string keys and byte values, then {@code
   * overrides}.
   */
  public static Map<String, Object> buildProducerProperties(
      Map<String, Object> baseProperties, Map<String, ?> overrides) {
    var properties = withoutMetricsPush(baseProperties);
    properties.put("key.serializer", StringSerializer.class);
    properties.put("value.serializer", ByteArraySerializer.class);
    properties.putAll(overrides);
    return properties;
  }

  /**
   * Returns {@code baseProperties} set to read committed records from the earliest offset without
   * auto-commit, then {@code overrides}.
   */
  public static Map<String, Object> buildConsumerProperties(
      Map<String, Object> baseProperties, Map<String, ?> overrides) {
    var properties = withoutMetricsPush(baseProperties);
    properties.put("isolation.level", "read_committed");
    properties.put("auto.offset.reset", "earliest");
    properties.put("enable.auto.commit", false);
    properties.put("allow.auto.create.topics", false);
    properties.put("key.deserializer", StringDeserializer.class);
    properties.put("value.deserializer", ByteArrayDeserializer.class);
    properties.putAll(overrides);
    return properties;
  }

  /**
   * Returns a copy of {@code baseProperties} in which {@code enable.metrics.push} defaults to
   * false.
   */
  public static Map<String, Object> withoutMetricsPush(Map<String, Object> baseProperties) {
    var properties = new HashMap<>(baseProperties);
    properties.putIfAbsent("enable.metrics.push", false);
    return properties;
  }

  /** Returns only the bootstrap servers, because the other properties may contain a password. */
  @Override
  public String toString() {
    return String.valueOf(producerProperties.get("bootstrap.servers"));
  }
}
