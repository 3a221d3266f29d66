package io.orderflow.platform.topic;

import static java.util.stream.Collectors.joining;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.COMPRESSION_TYPE_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Overrides the broker defaults that would delete a record within {@link #MIN_RETENTION}, or store
 * it with a codec that some clients lack. A value that is set on the topic itself is the operator's
 * choice, and is never changed.
 */
final class TopicConfigOverrides {
  private static final Logger LOG = LoggerFactory.getLogger(TopicConfigOverrides.class);
  private static final Duration MIN_RETENTION = Duration.ofDays(30);
  private static final long UNLIMITED = -1;

  /**
   * For the topics that programs in any language read: KafkaJS and kafka-python cannot decode the
   * services' LZ4 without a plugin. The broker decompresses each batch anyway to validate it, so
   * this costs no recompression, and the large topics, which share the producer, keep LZ4.
   */
  static final Map<String, String> UNCOMPRESSED_CONFIG =
      Map.of(COMPRESSION_TYPE_CONFIG, "uncompressed");

  private TopicConfigOverrides() {}

  /** Returns the settings that a topic with the effective {@code config} lacks; empty if none. */
  static Map<String, String> computeOverrides(Config config) {
    var overrides = new TreeMap<String, String>();
    String retentionMs = getInheritedValue(config, RETENTION_MS_CONFIG);
    if (retentionMs != null && isLimitBelow(retentionMs, MIN_RETENTION.toMillis())) {
      overrides.put(RETENTION_MS_CONFIG, String.valueOf(MIN_RETENTION.toMillis()));
    }
    String retentionBytes = getInheritedValue(config, RETENTION_BYTES_CONFIG);
    if (retentionBytes != null && isLimitBelow(retentionBytes, Long.MAX_VALUE)) {
      overrides.put(RETENTION_BYTES_CONFIG, String.valueOf(UNLIMITED));
    }
    String policy = getInheritedValue(config, CLEANUP_POLICY_CONFIG);
    if (policy != null && policy.contains("compact")) {
      overrides.put(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_DELETE);
    }
    return overrides;
  }

  /**
   * Applies {@link #computeOverrides} to existing topics, and {@link #UNCOMPRESSED_CONFIG} to those
   * that match {@code isUncompressed}. A failure is logged and not thrown, because a principal
   * without the AlterConfigs permission must still start.
   */
  static void applyOverrides(
      Admin admin, Collection<String> topicNames, Predicate<String> isUncompressed) {
    List<ConfigResource> topics =
        topicNames.stream().map(it -> new ConfigResource(ConfigResource.Type.TOPIC, it)).toList();
    var changes = new HashMap<ConfigResource, Collection<AlterConfigOp>>();
    admin
        .describeConfigs(topics)
        .values()
        .forEach((topic, config) -> {
          List<AlterConfigOp> operations =
              computeOperations(topic, config, isUncompressed.test(topic.name()));
          if (!operations.isEmpty()) {
            changes.put(topic, operations);
          }
        });
    if (changes.isEmpty()) {
      return;
    }
    var results = admin.incrementalAlterConfigs(changes).values();
    results.forEach(
        (topic, result) -> logResult(topic, changes.getOrDefault(topic, List.of()), result));
  }

  private static List<AlterConfigOp> computeOperations(
      ConfigResource topic, Future<Config> configFuture, boolean uncompressed) {
    try {
      Config config =
          TopicCreator.awaitResult(configFuture, "read the settings of " + topic.name());
      var overrides = new TreeMap<>(computeOverrides(config));
      String codec = getInheritedValue(config, COMPRESSION_TYPE_CONFIG);
      if (uncompressed && codec != null && !Set.of("uncompressed", "gzip").contains(codec)) {
        overrides.putAll(UNCOMPRESSED_CONFIG);
      }
      return overrides.entrySet().stream()
          .map(it -> new ConfigEntry(it.getKey(), it.getValue()))
          .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
          .toList();
    } catch (TopicException e) {
      LOG.warn("{}", e.getMessage());
      return List.of();
    }
  }

  private static void logResult(
      ConfigResource topic, Collection<AlterConfigOp> operations, Future<Void> result) {
    String settings =
        operations.stream()
            .map(it -> it.configEntry().name() + "=" + it.configEntry().value())
            .collect(joining(","));
    try {
      TopicCreator.awaitResult(result, "set " + settings + " on the topic " + topic.name());
      LOG.info("Set {} on the topic {}, overriding the broker default.", settings, topic.name());
    } catch (TopicException e) {
      LOG.warn(
          "{} {} Grant AlterConfigs on the topic, or run: kafka-configs.sh --alter --topic {} --add-config {}",
          e.getMessage(),
          operations.stream()
                  .allMatch(it -> it.configEntry().name().equals(COMPRESSION_TYPE_CONFIG))
              ? "Its consumers need the LZ4 codec."
              : "The broker default can delete unread records within %d days."
                  .formatted(MIN_RETENTION.toDays()),
          topic.name(),
          settings);
    }
  }

  /** Returns null if {@code key} is set on the topic itself, or the broker does not report it. */
  private static @Nullable String getInheritedValue(Config config, String key) {
    ConfigEntry entry = config.get(key);
    return entry == null || entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG
        ? null
        : entry.value();
  }

  private static boolean isLimitBelow(String value, long minimum) {
    long limit = Long.parseLong(value);
    return limit > UNLIMITED && limit < minimum;
  }
}
