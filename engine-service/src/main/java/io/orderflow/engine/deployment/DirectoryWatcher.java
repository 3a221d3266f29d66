package io.orderflow.engine.deployment;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.platform.topic.TopicCreator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.TriggerContext;

/** Loads the live directory, then polls it for changes until the service stops. */
final class DirectoryWatcher implements HealthIndicator, AutoCloseable {
  private static final Duration MIN_POLL_DELAY = Duration.ofMillis(500);
  private static final Duration MAX_POLL_DELAY = Duration.ofSeconds(2);
  private static final int DELAY_TO_RUNTIME_RATIO = 200;

  private final Producer<String, byte[]> producer;
  private final DirectoryDeployer directoryDeployer;

  DirectoryWatcher(
      Path root,
      WorkflowRepository workflowRepository,
      TopicCreator topicCreator,
      KafkaClientFactory clientFactory,
      TopicNames topics,
      TaskScheduler scheduler) {
    if (!Files.isDirectory(root)) {
      throw new StartupException(
          "orderflow.engine.live is " + root.toAbsolutePath() + ", which is not a directory.");
    }
    this.producer = clientFactory.createProducer(Map.of());
    this.directoryDeployer =
        new DirectoryDeployer(
            root, workflowRepository, new WorkflowDeployer(topicCreator, producer, topics));
    try {
      directoryDeployer.deployInitialFiles(Instant.now());
    } catch (RuntimeException e) {
      producer.close(Duration.ZERO);
      throw e;
    }
    var _ =
        scheduler.schedule(
            () -> directoryDeployer.deployChanges(Instant.now()),
            DirectoryWatcher::getNextPollTime);
  }

  /**
   * Lengthens the delay with the last poll's runtime, to limit the CPU usage of a large directory.
   */
  private static Instant getNextPollTime(TriggerContext context) {
    Instant start = context.lastActualExecution();
    Instant end = context.lastCompletion();
    long runtimeNanos = (start == null || end == null) ? 0 : Duration.between(start, end).toNanos();
    return Instant.now()
        .plusNanos(
            Math.clamp(
                runtimeNanos * DELAY_TO_RUNTIME_RATIO,
                MIN_POLL_DELAY.toNanos(),
                MAX_POLL_DELAY.toNanos()));
  }

  int getInvalidFileCount() {
    return directoryDeployer.getErrorsByWorkflow().size();
  }

  /**
   * Always reports up, with invalid files as a detail, because they do not affect other workflows.
   */
  @Override
  public Health health() {
    return Health.up()
        .withDetail("notLoaded", directoryDeployer.getErrorsByWorkflow().keySet())
        .build();
  }

  @Override
  public void close() {

    producer.close(Duration.ZERO);
  }
}
