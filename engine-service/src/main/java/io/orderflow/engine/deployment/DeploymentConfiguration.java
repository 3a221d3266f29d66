package io.orderflow.engine.deployment;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.platform.topic.TopicCreator;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Configures the workflow repository and the live directory. Both are loaded before any order is
 * processed.
 */
@Configuration(proxyBeanMethods = false)
public class DeploymentConfiguration {
  private static final Logger LOG = LoggerFactory.getLogger(DeploymentConfiguration.class);
  private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(10);

  @Bean
  WorkflowRepository workflowRepository(
      KafkaClientFactory clientFactory,
      TopicNames topics,
      MeterRegistry meterRegistry,
      TaskScheduler scheduler) {
    var workflowRepository = new WorkflowRepository(clientFactory::createConsumer, topics);
    workflowRepository.readLatest();
    Gauge.builder("orderflow.workflows", () -> workflowRepository.getCurrentVersions().size())
        .description("Workflows that take new orders")
        .register(meterRegistry);
    // Orders and schedules refresh it too, but an instance may have neither.
    var _ =
        scheduler.scheduleWithFixedDelay(
            workflowRepository::readLatest, Instant.now().plus(REFRESH_INTERVAL), REFRESH_INTERVAL);
    return workflowRepository;
  }

  /** Has one thread each for the repository refresh, the live directory and the topic monitor. */
  @Bean
  ThreadPoolTaskScheduler taskScheduler() {
    var scheduler = new ThreadPoolTaskScheduler();
    scheduler.setPoolSize(3);
    scheduler.setVirtualThreads(true);
    scheduler.setThreadNamePrefix("engine-task-");
    scheduler.setErrorHandler(failure -> {
      if (!scheduler.getScheduledExecutor().isShutdown()) {
        LOG.warn("A periodic task failed, and will run again: {}", failure.toString());
      }
    });
    return scheduler;
  }

  /** Interrupts the periodic tasks first, because they block while the broker is down. */
  @Bean
  ApplicationListener<ContextClosedEvent> repositoryShutdownListener(
      WorkflowRepository workflowRepository, ThreadPoolTaskScheduler scheduler) {
    return _ -> {
      scheduler.shutdown();
      workflowRepository.disableRetries();
    };
  }

  @Bean
  @ConditionalOnExpression(
      "!T(org.springframework.util.ObjectUtils).isEmpty(environment['orderflow.engine.live'])")
  DirectoryWatcher liveDirectory(
      @Value("${orderflow.engine.live}") String liveDirectoryPath,
      WorkflowRepository workflowRepository,
      TopicCreator topicCreator,
      KafkaClientFactory clientFactory,
      TopicNames topics,
      MeterRegistry meterRegistry,
      TaskScheduler scheduler) {
    var watcher =
        new DirectoryWatcher(
            Path.of(liveDirectoryPath),
            workflowRepository,
            topicCreator,
            clientFactory,
            topics,
            scheduler);
    Gauge.builder("orderflow.workflows.broken", watcher::getInvalidFileCount)
        .description("Workflows in the live directory that cannot be loaded")
        .register(meterRegistry);
    return watcher;
  }
}
