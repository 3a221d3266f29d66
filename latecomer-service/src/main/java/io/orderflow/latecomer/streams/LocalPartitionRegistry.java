package io.orderflow.latecomer.streams;

import io.orderflow.latecomer.detector.LatecomerDetector;
import io.orderflow.latecomer.rule.EngineClock;
import io.orderflow.platform.kafka.PollStrategy;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/**
 * The partitions that this instance processes. Only its stream thread accesses a detector, so other
 * threads submit queries to a queue.
 */
public final class LocalPartitionRegistry implements PollStrategy {
  /** The pending queries of one partition, and the values that other threads may read. */
  static final class QueryQueue {
    private record PendingQuery<T>(
        Function<LatecomerDetector, T> query, CompletableFuture<T> result) {
      void execute(LatecomerDetector detector) {
        if (!result.isDone()) {
          result.complete(query.apply(detector));
        }
      }
    }

    private final Queue<PendingQuery<?>> pendingQueries = new ConcurrentLinkedQueue<>();
    private volatile EngineClock clock = EngineClock.UNSET;
    private volatile long openRunCount;

    /**
     * Runs at most one query, so that commits can occur between queries. Call it on the stream
     * thread.
     */
    void processNextQuery(LatecomerDetector detector) {
      PendingQuery<?> pendingQuery = pendingQueries.poll();
      if (pendingQuery != null) {
        pendingQuery.execute(detector);
      }
      clock = detector.getClock();
      openRunCount = detector.getOpenRunCount();
    }
  }

  private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);

  private final Map<Integer, QueryQueue> queuesByPartition = new ConcurrentHashMap<>();
  private final Set<Thread> parkedThreads = ConcurrentHashMap.newKeySet();

  QueryQueue registerPartition(int partition) {
    var queue = new QueryQueue();
    queuesByPartition.put(partition, queue);
    return queue;
  }

  void unregisterPartition(int partition, QueryQueue queue) {
    queuesByPartition.remove(partition, queue);
    queue.pendingQueries.forEach(pendingQuery -> pendingQuery.result().cancel(false));
  }

  /**
   * Polls briefly, then parks for the remaining timeout if there are no records. A query can unpark
   * the thread, but cannot end a poll early.
   */
  @Override
  public ConsumerRecords<byte[], byte[]> poll(
      Duration defaultTimeout, Function<Duration, ConsumerRecords<byte[], byte[]>> pollFunction) {
    ConsumerRecords<byte[], byte[]> records =
        pollFunction.apply(defaultTimeout.isZero() ? defaultTimeout : POLL_TIMEOUT);
    if (records.isEmpty() && records.nextOffsets().isEmpty() && !queuesByPartition.isEmpty()) {
      awaitQuery(defaultTimeout.minus(POLL_TIMEOUT));
    }
    return records;
  }

  /**
   * Runs {@code query} on each local partition and returns the results by partition. A partition
   * that exceeds {@code QUERY_TIMEOUT} or is reassigned is omitted.
   */
  public <T> Map<Integer, T> queryPartitions(Function<LatecomerDetector, T> query) {
    var futures = new TreeMap<Integer, CompletableFuture<T>>();
    queuesByPartition.forEach((partition, queue) -> {
      var future = new CompletableFuture<T>();
      queue.pendingQueries.add(new QueryQueue.PendingQuery<>(query, future));
      futures.put(partition, future.orTimeout(QUERY_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS));
    });
    parkedThreads.forEach(LockSupport::unpark);
    var results = new TreeMap<Integer, T>();
    futures.forEach((partition, future) ->
        future
            .handle((value, _) -> Optional.ofNullable(value))
            .join()
            .ifPresent(value -> results.put(partition, value)));
    return results;
  }

  /** Returns the clock with the lowest watermark, or empty if this instance has no partition. */
  public Optional<EngineClock> findOldestClock() {
    return queuesByPartition.values().stream()
        .map(queue -> queue.clock)
        .min(Comparator.comparingLong(EngineClock::watermarkMs));
  }

  public long getOpenRunCount() {
    return queuesByPartition.values().stream().mapToLong(queue -> queue.openRunCount).sum();
  }

  private void awaitQuery(Duration timeout) {
    parkedThreads.add(Thread.currentThread());
    if (queuesByPartition.values().stream().allMatch(queue -> queue.pendingQueries.isEmpty())) {
      LockSupport.parkNanos(timeout.toNanos());
    }
    parkedThreads.remove(Thread.currentThread());
  }
}
