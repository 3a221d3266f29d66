package io.orderflow.client;

import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * Reads the job cancellations topic from its start, without a group, and reports the cancellations
 * of a worker's queues. Every worker reads all of them, because it may get any partition later.
 */
final class CancellationReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CancellationReader.class);
  private static final Duration POLL_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration CATCH_UP_POLL_TIMEOUT = Duration.ofMillis(50);
  private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);
  private static final Duration UNAUTHORIZED_BACKOFF = Duration.ofMinutes(5);

  private final String topic;
  private final Set<String> queues;
  private final Consumer<JobKey> listener;
  private final KafkaConsumer<String, byte[]> consumer;
  private final CountDownLatch closeLatch = new CountDownLatch(1);
  private volatile boolean caughtUp;
  private volatile @Nullable String warning;

  CancellationReader(KafkaClientConfig kafka, Set<String> queues, Consumer<JobKey> listener) {
    this.topic = kafka.topics().getJobCancellationsTopic();
    this.queues = queues;
    this.listener = listener;
    this.consumer = kafka.createConsumer(Map.of("fetch.max.wait.ms", 2_000));
  }

  void start() {
    Thread.ofPlatform().daemon().name("job-cancellations").start(this::runPollLoop);
  }

  /**
   * Returns whether jobs may start: the cancellations that existed at the start have been reported,
   * or the topic is missing or forbidden.
   */
  boolean isCaughtUp() {
    return caughtUp;
  }

  /** Returns why cancellations are not received, or null if they are. */
  @Nullable String getWarning() {
    return warning;
  }

  @Override
  public void close() {
    closeLatch.countDown();
    consumer.wakeup();
  }

  private void runPollLoop() {
    try {
      Duration backoff = Duration.ZERO;
      while (!closeLatch.await(backoff.toMillis(), TimeUnit.MILLISECONDS)) {
        backoff = readCancellations();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  /** Polls at least once if the topic is readable, and returns the delay before the next call. */
  private Duration readCancellations() {
    try {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      if (partitions.isEmpty()) {
        caughtUp = true;
        return RETRY_BACKOFF;
      }
      if (partitions.size() != consumer.assignment().size()) {
        consumer.assign(partitions);
      }
      if (!caughtUp) {
        readToEnd(partitions);
        caughtUp = true;
      }
      consumer.poll(POLL_TIMEOUT).forEach(this::handleRecord);
      warning = null;
      return Duration.ZERO;
    } catch (WakeupException _) {
      return Duration.ZERO;
    } catch (TopicAuthorizationException _) {
      if (warning == null) {
        warning =
            "The worker's principal has no Read permission on %s, so cancelled jobs are not stopped."
                .formatted(topic);
        LOG.warn("{}", warning);
      }
      caughtUp = true;
      return UNAUTHORIZED_BACKOFF;
    } catch (KafkaException e) {
      LOG.warn("Cannot read {}, and will try again: {}", topic, e.getMessage());
      return RETRY_BACKOFF;
    }
  }

  private void readToEnd(List<TopicPartition> partitions) {
    for (var end : consumer.endOffsets(partitions).entrySet()) {
      while (consumer.position(end.getKey()) < end.getValue()) {
        consumer.poll(CATCH_UP_POLL_TIMEOUT).forEach(this::handleRecord);
      }
    }
  }

  private void handleRecord(ConsumerRecord<String, byte[]> record) {
    try {
      JobCancellation cancellation =
          record.value() == null ? null : Json.deserialize(record.value(), JobCancellation.class);
      if (cancellation != null
          && JobCancellation.TYPE.equals(cancellation.type())
          && queues.contains(cancellation.queue())) {
        listener.accept(new JobKey(cancellation.orderId(), cancellation.jobId()));
      }
    } catch (JacksonException _) {
      LOG.warn(
          "Skipped {}-{} at offset {}: the record is not a job cancellation",
          topic,
          record.partition(),
          record.offset());
    }
  }
}
