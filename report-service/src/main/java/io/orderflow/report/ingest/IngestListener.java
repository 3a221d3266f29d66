package io.orderflow.report.ingest;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.kafka.PollStrategy;
import io.orderflow.platform.settings.StartupException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.BatchConsumerAwareMessageListener;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Accumulates polled records in a batch and writes it when it is due. Catches every failure,
 * because the container would eventually skip the records. Runs only on the consumer thread.
 */
final class IngestListener
    implements BatchConsumerAwareMessageListener<byte[], byte[]>,
        ConsumerAwareRebalanceListener,
        CommonErrorHandler,
        PollStrategy {
  static final int MAX_POLL_RECORDS = 500;

  /**
   * The write interval as a multiple of the last write's duration, so that batches grow with the
   * load, up to {@code MAX_WRITE_INTERVAL}.
   */
  private static final int WRITE_INTERVAL_FACTOR = 20;

  private static final Duration MAX_WRITE_INTERVAL = Duration.ofMillis(500);

  /** The pause after a partial poll. Without it, every commit of the engine would cause a fetch. */
  private static final Duration CAUGHT_UP_DELAY = Duration.ofMillis(50);

  private static final Duration FAILURE_BACKOFF = Duration.ofSeconds(1);

  private final String transitionsTopic;
  private final OffsetTracker offsetTracker;
  private final BatchWriter writer;
  private final IngestMetrics metrics;

  /** Null until the consumer has been reset to the stored offsets. */
  private @Nullable IngestBatch batch;

  private long nextWriteNanos = System.nanoTime();

  IngestListener(
      TopicNames topics, OffsetTracker offsetTracker, BatchWriter writer, IngestMetrics metrics) {
    this.transitionsTopic = topics.getTransitionsTopic();
    this.offsetTracker = offsetTracker;
    this.writer = writer;
    this.metrics = metrics;
  }

  /**
   * Polls only until a non-empty batch is due, so that the last records of a burst are written on
   * time.
   */
  @Override
  public ConsumerRecords<byte[], byte[]> poll(
      Duration defaultTimeout, Function<Duration, ConsumerRecords<byte[], byte[]>> pollFunction) {
    return pollFunction.apply(
        (batch == null || batch.isEmpty())
            ? defaultTimeout
            : PollStrategy.computeTimeoutUntil(nextWriteNanos));
  }

  @Override
  public void onMessage(
      List<ConsumerRecord<byte[], byte[]>> records, @Nullable Consumer<?, ?> consumer) {
    runCatchingFailures(() -> processRecords(records, requireNonNull(consumer)));
  }

  /** Handles an empty poll, which writes the batch if it is due. */
  void onIdle(Consumer<?, ?> consumer) {
    onMessage(List.of(), consumer);
  }

  @Override
  public void onPartitionsRevokedBeforeCommit(
      Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
    batch = null;
  }

  @Override
  public void onPartitionsLost(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
    batch = null;
  }

  @Override
  public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
    // Sets a provisional position. If PostgreSQL is down, a partition without one would stop the
    // container.
    consumer.seekToEnd(partitions);
    metrics.markJoinedGroup();
    runCatchingFailures(() -> resetToStoredOffsets(consumer));
  }

  @Override
  public void handleOtherException(
      Exception failure,
      Consumer<?, ?> consumer,
      MessageListenerContainer container,
      boolean batchListener) {
    if (failure instanceof OffsetOutOfRangeException outOfRange) {
      offsetTracker.setOutOfRangeOffsets(outOfRange.offsetOutOfRangePartitions());
    }
    handleFailure(failure);
    runCatchingFailures(() -> resetToStoredOffsets(consumer));
  }

  private void processRecords(
      List<ConsumerRecord<byte[], byte[]>> records, Consumer<?, ?> consumer) {
    IngestBatch currentBatch = batch;
    if (currentBatch == null) {
      metrics.setLagRecords(offsetTracker.computeLag(consumer));
      resetToStoredOffsets(consumer);
      return;
    }
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (record.topic().equals(transitionsTopic)) {
        currentBatch.addTransition(record);
      } else {
        currentBatch.addRejection(record);
      }
    }
    long remainingNanos = nextWriteNanos - System.nanoTime();
    if (remainingNanos <= 0 || currentBatch.isFull()) {
      flushBatch(currentBatch, consumer);
    } else if (!records.isEmpty() && records.size() < MAX_POLL_RECORDS) {
      LockSupport.parkNanos(Math.min(remainingNanos, CAUGHT_UP_DELAY.toNanos()));
    }
  }

  private void flushBatch(IngestBatch currentBatch, Consumer<?, ?> consumer) {
    List<OffsetRepository.OffsetUpdate> offsetUpdates = offsetTracker.getOffsetUpdates(consumer);
    if (!offsetUpdates.isEmpty()) {
      long startNanos = System.nanoTime();
      metrics.countSkippedRecords(writer.writeBatch(currentBatch, offsetUpdates));
      batch = new IngestBatch();
      offsetTracker.commitOffsets(consumer, offsetUpdates);
      long elapsedNanos = System.nanoTime() - startNanos;
      nextWriteNanos =
          startNanos + Math.min(WRITE_INTERVAL_FACTOR * elapsedNanos, MAX_WRITE_INTERVAL.toNanos());
      metrics.recordWrite(currentBatch, Duration.ofNanos(elapsedNanos));
    }
    long lag = offsetTracker.computeLag(consumer);
    metrics.setLagRecords(lag);
    if (!offsetUpdates.isEmpty() || lag == 0) {
      metrics.clearFailure();
    }
  }

  private void resetToStoredOffsets(Consumer<?, ?> consumer) {
    batch = null;
    offsetTracker.seekToStoredOffsets(consumer);
    batch = new IngestBatch();
  }

  private void runCatchingFailures(Runnable action) {
    try {
      action.run();
    } catch (WakeupException | InterruptException _) {
      batch = null;
    } catch (RuntimeException e) {
      handleFailure(e);
    }
  }

  private void handleFailure(Exception failure) {
    batch = null;
    metrics.recordFailure(StartupException.describeFailure(failure));
    LockSupport.parkNanos(FAILURE_BACKOFF.toNanos());
  }
}
