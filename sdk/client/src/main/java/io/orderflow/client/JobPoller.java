package io.orderflow.client;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The poll loop of a worker: feeds requests to the executor, and runs the shutdown sequence. */
final class JobPoller implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(JobPoller.class);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(250);

  /** The poll timeout while there is nothing to commit. It delays only a shutdown. */
  private static final Duration IDLE_POLL_TIMEOUT = Duration.ofMillis(750);

  /** The poll timeout while the worker starts or stops, when another thread ends the wait. */
  private static final Duration SHORT_POLL_TIMEOUT = Duration.ofMillis(50);

  private static final Duration RETRY_BACKOFF = Duration.ofSeconds(2);

  /** How long a stopping worker keeps its partitions for jobs that are about to end. */
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(1);

  /** How long interrupted jobs may take to stop, and their results to be stored. */
  private static final Duration INTERRUPT_TIMEOUT = Duration.ofSeconds(5);

  private static final Duration FINAL_COMMIT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration DISCONNECTED_TIMEOUT = Duration.ofSeconds(15);

  /** The least number of finished offsets that is worth a seek, which discards a fetch. */
  private static final int MIN_SEEK_DISTANCE = 1000;

  private final String groupName;
  private final String bootstrapServers;
  private final JobReporter reporter;
  private final JobExecutor executor;
  private final CancellationReader cancellationReader;
  private final PartitionCoordinator coordinator;
  private final Consumer<String, byte[]> consumer;
  private final Metric heartbeatAgeMetric;
  private final Stopwatch sinceStart = new Stopwatch();
  private final Stopwatch sincePollError = new Stopwatch();
  private volatile @Nullable String pollError;
  private volatile @Nullable Duration gracePeriod;

  JobPoller(
      KafkaClientConfig kafka,
      String groupName,
      String workerName,
      Set<String> queues,
      int concurrency,
      JobHandler handler) {
    this.groupName = groupName;
    this.bootstrapServers = kafka.toString();
    reporter = new JobReporter(kafka, workerName);
    executor = new JobExecutor(groupName, workerName, concurrency, handler, reporter);
    try {
      coordinator = new PartitionCoordinator(kafka, groupName, queues, executor);
    } catch (RuntimeException e) {
      reporter.close();
      throw e;
    }
    cancellationReader = new CancellationReader(kafka, queues, executor::cancelJob);
    consumer = coordinator.getConsumer();
    heartbeatAgeMetric =
        consumer.metrics().values().stream()
            .filter(metric -> metric.metricName().name().equals("last-heartbeat-seconds-ago"))
            .findFirst()
            .orElseThrow();
  }

  void requestStop(Duration newGracePeriod) {
    executor.stopStartingJobs();
    gracePeriod = newGracePeriod;
  }

  WorkerStatus getStatus() {
    return new WorkerStatus(
        executor.getRunningCount(),
        executor.getQueuedCount(),
        findError(),
        cancellationReader.getWarning());
  }

  @Override
  public void run() {
    try (reporter;
        cancellationReader) {
      cancellationReader.start();
      while (gracePeriod == null) {
        pollWhileRunning();
      }
      drainJobs();
      awaitFinalCommit();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } finally {
      executor.stopStartingJobs();
      executor.interruptActiveJobs();
      closeConsumer();
    }
  }

  private @Nullable String findError() {
    if (pollError != null && !sincePollError.hasElapsed(RETRY_BACKOFF.multipliedBy(3))) {
      return pollError;
    }
    // The metric is negative before the first heartbeat.
    double heartbeatAgeSeconds = (Double) heartbeatAgeMetric.metricValue();
    if (heartbeatAgeSeconds < 0
        ? sinceStart.hasElapsed(DISCONNECTED_TIMEOUT)
        : heartbeatAgeSeconds > DISCONNECTED_TIMEOUT.toSeconds()) {
      return "No contact with the group coordinator at %s for more than %d s."
          .formatted(bootstrapServers, DISCONNECTED_TIMEOUT.toSeconds());
    }
    return reporter.getSendError();
  }

  private void pollWhileRunning() throws InterruptedException {
    boolean succeeded;
    if (!cancellationReader.isCaughtUp()) {
      succeeded = pollOnce(false, SHORT_POLL_TIMEOUT);
    } else if (!executor.awaitCapacity(POLL_TIMEOUT)) {
      succeeded = pollOnce(false, Duration.ZERO);
    } else {
      boolean idle = executor.awaitIdle(Duration.ZERO) && coordinator.isFullyCommitted();
      succeeded = pollOnce(true, idle ? IDLE_POLL_TIMEOUT : POLL_TIMEOUT);
    }
    if (!succeeded) {
      Thread.sleep(RETRY_BACKOFF);
    }
  }

  /** Waits for the active jobs to end, and interrupts them after the grace period. */
  private void drainJobs() throws InterruptedException {
    var sinceStop = new Stopwatch();
    while (!sinceStop.hasElapsed(Objects.requireNonNull(gracePeriod))) {
      if (awaitIdleAndPoll()) {
        return;
      }
      if (sinceStop.hasElapsed(DRAIN_TIMEOUT)) {
        coordinator.releaseAllPartitions();
      }
    }
    executor.interruptActiveJobs();
    var sinceInterrupt = new Stopwatch();
    while (!awaitIdleAndPoll()) {
      if (sinceInterrupt.hasElapsed(INTERRUPT_TIMEOUT)) {
        LOG.warn(
            "Worker {} stops with jobs that have ignored the interrupt or whose result Kafka has"
                + " not stored. They stay in their queue.",
            groupName);
        return;
      }
    }
  }

  private boolean awaitIdleAndPoll() throws InterruptedException {
    boolean idle = executor.awaitIdle(POLL_TIMEOUT);
    if (!idle) {
      pollOnce(false, Duration.ZERO);
    }
    return idle;
  }

  private void awaitFinalCommit() throws InterruptedException {
    var stopwatch = new Stopwatch();
    while (!coordinator.isFullyCommitted()) {
      if (stopwatch.hasElapsed(FINAL_COMMIT_TIMEOUT)) {
        LOG.warn("Worker {} cannot commit its offsets, so finished jobs may run again.", groupName);
        return;
      }
      if (!pollOnce(false, SHORT_POLL_TIMEOUT)) {
        Thread.sleep(POLL_TIMEOUT);
      }
    }
  }

  /**
   * Polls, commits, and returns false after an error. Unless {@code fetch} is set, all partitions
   * are paused: a consumer that stops polling is removed from its group.
   */
  private boolean pollOnce(boolean fetch, Duration timeout) throws InterruptedException {
    try {
      coordinator.restoreAssignedPartitions();
      if (fetch) {
        consumer.resume(consumer.paused());
      } else {
        consumer.pause(consumer.assignment());
      }
      submitRequests(timeout);
      coordinator.commitProgressIfDue();
      coordinator.advanceHandover();
      return true;
    } catch (RuntimeException e) {
      pollError = "Cannot read job requests: " + e.getMessage();
      sincePollError.restart();
      LOG.warn("Worker {} will try again. {}", groupName, pollError);
      return false;
    }
  }

  private void submitRequests(Duration timeout) {
    var records = consumer.poll(timeout);
    for (TopicPartition partition : records.partitions()) {
      PartitionProgress progress = coordinator.getProgress(partition);
      for (var record : records.records(partition)) {
        progress.markRead(record.offset());
        if (coordinator.getOffsetRecovery().isSuperseded(partition, record)) {
          progress.markFinished(record.offset());
        } else {
          executor.submitRequest(record, progress);
        }
      }
    }
    records.nextOffsets().forEach((partition, next) -> advancePosition(partition, next.offset()));
  }

  /** Skips a long finished range, such as all that ended while one job ran for hours. */
  private void advancePosition(TopicPartition partition, long position) {
    PartitionProgress progress = coordinator.getProgress(partition);
    progress.advancePosition(position);
    long nextUnfinished = progress.findNextUnfinished(position);
    if (nextUnfinished - position >= MIN_SEEK_DISTANCE) {
      consumer.seek(partition, nextUnfinished);
    }
  }

  /** Leaves the group, and closes the consumer without waiting for the last fetch. */
  private void closeConsumer() {
    try {
      consumer.unsubscribe();
    } finally {
      consumer.close(CloseOptions.timeout(POLL_TIMEOUT));
    }
  }
}
