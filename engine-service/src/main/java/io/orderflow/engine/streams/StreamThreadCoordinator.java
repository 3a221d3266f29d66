package io.orderflow.engine.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.orderflow.platform.kafka.PollStrategy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Coordinates the poll timeouts and commits of all tasks on one stream thread. */
final class StreamThreadCoordinator {
  /** A stream task on this thread. */
  interface Task {
    /**
     * Writes in-memory state and pending messages. It also works outside a Kafka Streams callback
     * for this task.
     */
    void flush();

    /** Requests a commit, which covers all tasks of the thread. */
    void requestCommit();

    Duration getTimeUntilTick();

    /**
     * Returns whether the task is idle, in which case its commit can wait for the ticks of the
     * other tasks.
     */
    boolean isIdle();
  }

  /**
   * Dirty values have no known size, so their heap usage is bounded by flushing at this interval.
   */
  private static final long MAX_FLUSH_INTERVAL_NANOS =
      CommitPolicy.MAX_COMMIT_INTERVAL.plus(CommitPolicy.DEFAULT_COMMIT_INTERVAL).toNanos();

  private static final ThreadLocal<StreamThreadCoordinator> CURRENT =
      ThreadLocal.withInitial(StreamThreadCoordinator::new);

  private final Map<Integer, Task> tasks = new HashMap<>();
  private final CommitPolicy commitPolicy = new CommitPolicy(System.nanoTime());

  /** The last polled offset of each input partition that still has unprocessed records. */
  private final Map<TopicPartition, Long> lastPolledOffsets = new HashMap<>();

  /** The task that ran most recently, or null if all work is committed. */
  private @Nullable Task uncommittedTask;

  private long commitDeadlineNanos;
  private long lastFlushNanos = System.nanoTime();
  private boolean polledSinceLastAction = true;
  private @Nullable Consumer<?, ?> mainConsumer;

  private StreamThreadCoordinator() {}

  static StreamThreadCoordinator getCurrent() {
    return CURRENT.get();
  }

  /** Returns the consumer of the input topics. A thread polls it before it gets any task. */
  Consumer<?, ?> getConsumer() {
    return requireNonNull(mainConsumer);
  }

  void setConsumer(Consumer<?, ?> pollFunction) {
    mainConsumer = pollFunction;
  }

  void registerTask(int partitionId, Task task) {
    tasks.put(partitionId, task);
  }

  /** Removes the task for {@code partitionId}. Its polled records will not be processed. */
  void unregisterTask(int partitionId) {
    if (Objects.equals(tasks.remove(partitionId), uncommittedTask)) {
      uncommittedTask = null;
    }
    lastPolledOffsets
        .keySet()
        .removeIf(topicPartition -> topicPartition.partition() == partitionId);
  }

  /** Polls for records, waiting at most until a commit or a tick is due. */
  ConsumerRecords<byte[], byte[]> poll(
      Duration defaultTimeout, Function<Duration, ConsumerRecords<byte[], byte[]>> pollFunction) {
    boolean isIdle = !defaultTimeout.isZero() && !tasks.isEmpty() && lastPolledOffsets.isEmpty();
    ConsumerRecords<byte[], byte[]> records =
        pollFunction.apply(isIdle ? computePollTimeout() : defaultTimeout);
    if (records.isEmpty()) {
      commitIfDue();
      return records;
    }
    polledSinceLastAction = true;
    commitPolicy.recordPoll(records.count(), System.nanoTime());
    for (TopicPartition topicPartition : records.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> partitionRecords = records.records(topicPartition);
      lastPolledOffsets.put(topicPartition, partitionRecords.getLast().offset());
    }
    return records;
  }

  /** Runs {@code action} at most once for each non-empty poll. */
  void runOncePerPoll(Runnable action) {
    if (polledSinceLastAction) {
      action.run();
      polledSinceLastAction = false;
    }
  }

  void onRecordProcessed(Task task, RecordMetadata metadata, long recordAgeMs) {
    lastPolledOffsets.remove(
        new TopicPartition(metadata.topic(), metadata.partition()), metadata.offset());
    long nowNanos = System.nanoTime();
    if (uncommittedTask == null) {
      lastFlushNanos = nowNanos;
    } else if (nowNanos - lastFlushNanos > MAX_FLUSH_INTERVAL_NANOS) {
      flushAllTasks();
    }
    uncommittedTask = task;
    commitDeadlineNanos =
        commitPolicy.getCommitDeadlineNanos(
            lastPolledOffsets.isEmpty() && !task.isIdle(), recordAgeMs);
    commitIfDue();
  }

  /**
   * Requests a commit after a tick, unless records are pending, in which case the commit policy
   * decides after them.
   */
  void onTickProcessed(Task task) {
    if (lastPolledOffsets.isEmpty()) {
      uncommittedTask = task;
      requestTaskCommit(task);
    }
  }

  /**
   * Flushes all tasks before the first one commits. Otherwise the commit would wait for the broker
   * once for each task.
   */
  void flushBeforeCommit(Task task) {
    if (uncommittedTask == null) {
      task.flush();
    } else {
      uncommittedTask = null;
      commitPolicy.recordCommit(System.nanoTime());
      flushAllTasks();
    }
  }

  private void commitIfDue() {
    if (uncommittedTask != null && System.nanoTime() - commitDeadlineNanos >= 0) {
      requestTaskCommit(uncommittedTask);
    }
  }

  /**
   * Requests a commit and sets a retry deadline, because Kafka Streams postpones commits during a
   * rebalance.
   */
  private void requestTaskCommit(Task task) {
    task.requestCommit();
    commitDeadlineNanos = System.nanoTime() + CommitPolicy.DEFAULT_COMMIT_INTERVAL.toNanos();
  }

  private Duration computePollTimeout() {
    Duration timeout =
        uncommittedTask == null
            ? PollStrategy.MAX_POLL_TIMEOUT
            : PollStrategy.computeTimeoutUntil(commitDeadlineNanos);
    for (Task task : tasks.values()) {
      timeout = Comparators.min(timeout, task.getTimeUntilTick());
    }
    return timeout;
  }

  private void flushAllTasks() {
    lastFlushNanos = System.nanoTime();
    tasks.values().forEach(Task::flush);
  }
}
