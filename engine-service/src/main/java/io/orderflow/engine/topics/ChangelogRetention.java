package io.orderflow.engine.topics;

import static io.orderflow.engine.topics.TopicInspector.awaitResult;
import static java.util.Objects.requireNonNull;

import io.orderflow.platform.settings.StartupException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Adjusts the retention of a window store's changelog, which Kafka Streams sets only once. */
public final class ChangelogRetention {
  private ChangelogRetention() {}

  /**
   * Raises {@code retention.ms} of {@code topic} to {@code retention}, if the topic exists with a
   * lower value.
   *
   * @throws StartupException if Kafka rejects the change
   */
  public static void raiseRetention(Admin admin, String topic, Duration retention) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var entry =
        new ConfigEntry(TopicConfig.RETENTION_MS_CONFIG, String.valueOf(retention.toMillis()));
    try {
      Config config =
          requireNonNull(awaitResult(admin.describeConfigs(List.of(resource)).all()).get(resource));
      long currentMs = Long.parseLong(config.get(entry.name()).value());
      if (currentMs >= 0 && currentMs < retention.toMillis()) {
        var change = new AlterConfigOp(entry, AlterConfigOp.OpType.SET);
        awaitResult(admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all());
      }
    } catch (UnknownTopicOrPartitionException _) {
      // Kafka Streams creates the topic with the configured retention.
    } catch (KafkaException e) {
      throw new StartupException(
          "orderflow.engine.duplicate-window needs retention.ms=%s on %s. Set it, or grant the engine AlterConfigs on that topic. Cause: %s"
              .formatted(entry.value(), topic, e.getMessage()),
          e);
    }
  }
}
