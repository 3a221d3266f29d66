package io.orderflow.engine.deployment;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.engine.execution.WorkflowUnavailableException;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.WorkflowProvider;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.loader.GateChangeValidator;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The deployed workflows, read from the workflows topic. Lookups are lock-free. */
public final class WorkflowRepository implements WorkflowProvider, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkflowRepository.class);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(3);

  /**
   * Disables long polling. A fetch that waited for more data would block the next request on its
   * connection, and so delay an order.
   */
  private static final Map<String, Object> CONSUMER_SETTINGS =
      Map.of(
          ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0,
          ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1,
          ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");

  private final WorkflowCache cache = new WorkflowCache();
  private final Consumer<String, byte[]> consumer;
  private final TopicPartition partition;
  private long nextOffset;
  private boolean closed;
  private volatile boolean stopping;

  /**
   * Creates a repository. {@code consumerFactory} is called with the consumer settings that the
   * repository requires.
   */
  public WorkflowRepository(
      Function<Map<String, Object>, Consumer<String, byte[]>> consumerFactory, TopicNames topics) {
    this.consumer = consumerFactory.apply(CONSUMER_SETTINGS);
    this.partition = new TopicPartition(topics.getWorkflowsTopic(), 0);
    consumer.assign(List.of(partition));
    consumer.seek(partition, 0);
  }

  /**
   * Reads the topic up to its current end offset, which takes one round trip if there are no new
   * records. Retries while the broker is unavailable, until the service stops.
   */
  public synchronized void readLatest() {
    for (boolean isFirstAttempt = true; ; isFirstAttempt = false) {
      if (closed) {
        throw new TimeoutException("The workflow repository is closed.");
      }
      try {
        readToEnd();
        return;
      } catch (RetriableException e) {
        if (stopping) {
          throw e;
        }
        if (isFirstAttempt) {
          LOG.warn("Waiting for Kafka to read {}: {}", partition.topic(), e.getMessage());
        }
      }
    }
  }

  private void readToEnd() {
    long endOffset =
        requireNonNull(consumer.endOffsets(List.of(partition), READ_TIMEOUT).get(partition));
    if (endOffset < nextOffset) {
      // The topic was deleted and created again.
      nextOffset = 0;
      consumer.seek(partition, 0);
    }
    while (nextOffset < endOffset) {
      for (ConsumerRecord<String, byte[]> record : consumer.poll(READ_TIMEOUT)) {
        cache.applyRecord(record.key(), record.value());
      }
      long position = consumer.position(partition, READ_TIMEOUT);
      if (position == nextOffset) {
        throw new TimeoutException(
            "Timed out after %d s reading %s: position=%d, endOffset=%d."
                .formatted(READ_TIMEOUT.toSeconds(), partition, position, endOffset));
      }
      nextOffset = position;
    }
    cache.commitCurrentVersions();
  }

  @Override
  public Optional<Workflow> findCurrentVersion(String name) {
    return cache.findCurrent(name);
  }

  @Override
  public Workflow getVersion(String name, String version) {
    return cache
        .findVersion(name, version)
        .or(() -> {
          // The instance that started the order may have read further in the topic than this one.
          if (!cache.containsVersion(name, version)) {
            readLatest();
          }
          return cache.findVersion(name, version);
        })
        .orElseThrow(() -> new WorkflowUnavailableException(name, version));
  }

  @Override
  public Collection<Workflow> getScheduledWorkflows() {
    return cache.getScheduledWorkflows();
  }

  /** Returns the current version of each workflow, by name. */
  public Map<String, String> getCurrentVersions() {
    return cache.getCurrentVersions();
  }

  /** Returns the errors that prevent {@code definition} from replacing the current version. */
  public List<Diagnostic> findUpgradeErrors(WorkflowDefinition definition) {
    return findCurrentVersion(definition.getName())
        .map(currentVersion -> GateChangeValidator.findErrors(currentVersion, definition))
        .orElse(List.of());
  }

  /** Returns the source text of the current version of workflow {@code name}. */
  Optional<String> findCurrentText(String name) {
    return cache.findCurrentText(name);
  }

  Map<String, DirectoryDeploymentRecord> getDirectoryDeployments() {
    return cache.getDirectoryDeployments();
  }

  /** Makes {@link #readLatest} throw instead of retrying, so that it does not block a shutdown. */
  void disableRetries() {
    stopping = true;
  }

  @Override
  public void close() {
    disableRetries();
    synchronized (this) {
      closed = true;
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
