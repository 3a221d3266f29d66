package io.orderflow.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.TransitionType;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Measures the time from adding an order until a read-committed consumer receives its completion.
 */
public final class LatencyRecorder implements AutoCloseable {
  private static final byte[] ORDER_COMPLETED_HEADER =
      TransitionType.ORDER_COMPLETED.getWireName().getBytes(UTF_8);
  private static final long ROW_POLL_INTERVAL_NANOS = Duration.ofMillis(50).toNanos();

  /**
   * The latencies until the completion transition and until the database row. Both start at the
   * scheduled send time, even if the add was sent late.
   */
  public record Latencies(LatencyHistogram transitionLatency, LatencyHistogram rowLatency) {}

  private final LoadGenerator loadGenerator;
  private final BackgroundConsumer backgroundConsumer;
  private final Map<String, Runnable> completionCallbacks = new ConcurrentHashMap<>();

  public LatencyRecorder(BenchmarkHarness harness, LoadGenerator loadGenerator) {
    this.loadGenerator = loadGenerator;
    KafkaConsumer<String, byte[]> consumer =
        harness.createKafkaConfig().createConsumer(Map.of("max.poll.records", 5000));
    String topic = harness.createKafkaConfig().topics().getTransitionsTopic();
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(partitionInfo -> new TopicPartition(topic, partitionInfo.partition()))
            .toList());
    consumer.endOffsets(consumer.assignment()).forEach(consumer::seek);
    backgroundConsumer =
        new BackgroundConsumer(
            "transitions",
            consumer,
            records ->
                records.forEach(record -> {
                  if (Arrays.equals(
                      record.headers().lastHeader(TopicNames.TYPE_HEADER).value(),
                      ORDER_COMPLETED_HEADER)) {
                    requireNonNull(completionCallbacks.remove(record.key()), record.key()).run();
                  }
                }));
  }

  /** Adds orders for {@code seconds}, each after the previous one has completed. */
  public LatencyHistogram measureSequentially(int seconds) {
    var histogram = new LatencyHistogram();
    for (long endNanos = System.nanoTime() + seconds * 1_000_000_000L;
        System.nanoTime() < endNanos; ) {
      long startNanos = System.nanoTime();
      var completion = new CompletableFuture<Void>();
      completionCallbacks.put(
          loadGenerator.getNextOrderId(),
          () -> {
            histogram.recordElapsedSince(startNanos);
            completion.complete(null);
          });
      loadGenerator.addOrders(1);
      completion.orTimeout(1, TimeUnit.MINUTES).join();
    }
    return histogram;
  }

  /**
   * Adds orders at a fixed rate (open loop). The nth completed row is attributed to the nth order.
   */
  public Latencies measureAtRate(int ordersPerSecond, int seconds) {
    var latencies = new Latencies(new LatencyHistogram(), new LatencyHistogram());
    long initialCount = loadGenerator.getAddedCount();
    long orderCount = (long) ordersPerSecond * seconds;
    long startNanos = System.nanoTime();
    LongUnaryOperator scheduledTime =
        index -> startNanos + index * 1_000_000_000L / ordersPerSecond;
    var rowPoller =
        CompletableFuture.runAsync(() -> {
          for (long recordedCount = 0;
              recordedCount < orderCount;
              LockSupport.parkNanos(ROW_POLL_INTERVAL_NANOS)) {
            for (long storedCount = loadGenerator.queryCompletedCount() - initialCount;
                recordedCount < storedCount;
                recordedCount++) {
              latencies.rowLatency().recordElapsedSince(scheduledTime.applyAsLong(recordedCount));
            }
          }
        });
    for (long index = 0; index < orderCount; index++) {
      long scheduledNanos = scheduledTime.applyAsLong(index);
      while (System.nanoTime() < scheduledNanos) {
        LockSupport.parkNanos(scheduledNanos - System.nanoTime());
      }
      completionCallbacks.put(
          loadGenerator.getNextOrderId(),
          () -> latencies.transitionLatency().recordElapsedSince(scheduledNanos));
      loadGenerator.sendOrder();
    }
    rowPoller.orTimeout(10, TimeUnit.MINUTES).join();
    BenchmarkHarness.waitUntil("the last transitions", completionCallbacks::isEmpty);
    return latencies;
  }

  @Override
  public void close() {
    backgroundConsumer.close();
  }
}
