package io.orderflow.engine.streams;

import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.engine.deployment.WorkflowRepository;
import io.orderflow.engine.topics.ChangelogRetention;
import io.orderflow.engine.topics.TopicMonitor;
import io.orderflow.platform.kafka.StreamsFactory;
import io.orderflow.platform.kafka.StreamsRunner;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.platform.topic.TopicCreator;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.streams.StreamsConfig;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.TaskScheduler;

/** Runs the engine's partitions on Kafka Streams. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(EngineSettings.class)
@Import(StreamsFactory.class)
public class StreamsConfiguration {
  @Bean
  EngineMonitor watermark(MeterRegistry meterRegistry) {
    return new EngineMonitor(meterRegistry);
  }

  @Bean
  InputGapHealthIndicator inputGaps(EngineMonitor monitor) {
    return new InputGapHealthIndicator(monitor::getInputGaps);
  }

  @Bean
  TopicMonitor jobTopics(
      Admin admin, TopicCreator creator, TopicNames topics, TaskScheduler scheduler) {
    var monitor = new TopicMonitor(admin, creator, topics);
    var _ = scheduler.scheduleWithFixedDelay(monitor::checkTopics, TopicMonitor.CHECK_INTERVAL);
    return monitor;
  }

  @Bean
  StreamsRunner streams(
      StreamsFactory factory,
      OrderflowSettings commonSettings,
      EngineSettings settings,
      TopicNames topics,
      WorkflowRepository workflowRepository,
      EngineMonitor monitor,
      TopicMonitor topicMonitor,
      Admin admin) {
    var engineContext =
        new EngineContext(
            topics,
            commonSettings.partitions(),
            settings.toPartitionConfig(commonSettings.planDay()),
            workflowRepository,
            monitor,
            topicMonitor);
    Duration retention = EngineTopology.getEndedRunsRetention(engineContext.partitionConfig());
    ChangelogRetention.raiseRetention(
        admin,
        topics.prefix() + "engine-" + EngineTopology.DEDUPLICATION_STORE + "-changelog",
        retention);
    return factory.createRunner(
        "engine",
        EngineTopology.of(engineContext),
        // The window store derives the ids of its segments from the retention.
        " " + retention,
        Map.of(
            StreamsConfig.NUM_STREAM_THREADS_CONFIG,
            Math.max(
                1,
                Math.min(
                    commonSettings.partitions(), Runtime.getRuntime().availableProcessors() / 2)),
            StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
            CommitPolicy.MAX_COMMIT_INTERVAL.toMillis(),
            StreamsConfig.POLL_MS_CONFIG,
            CommitPolicy.DEFAULT_COMMIT_INTERVAL.toMillis()),
        new EnginePollStrategy());
  }
}
