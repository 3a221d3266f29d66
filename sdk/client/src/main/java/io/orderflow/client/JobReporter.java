package io.orderflow.client;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the heartbeats and results of jobs. A result is resent until Kafka has stored it. */
final class JobReporter implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(JobReporter.class);
  private static final Duration FIRST_HEARTBEAT_DELAY = Duration.ofSeconds(1);
  private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(10);
  private static final Duration HEARTBEAT_CHECK_INTERVAL = Duration.ofMillis(250);
  private static final Duration RESEND_BACKOFF = Duration.ofSeconds(5);

  /** Slightly below the maximum record size of the order events topic. */
  private static final int MAX_RESULT_BYTES = 1_000_000;

  /** The heartbeats of one running job. Its lock keeps them ahead of the job's result. */
  private static final class HeartbeatState {
    final Stopwatch sinceHeartbeat = new Stopwatch();
    volatile Duration delay = FIRST_HEARTBEAT_DELAY;
    volatile boolean inFlight;
    boolean stopped;
  }

  private final String eventsTopic;
  private final String workerName;
  private final Producer<String, byte[]> producer;
  private final Map<Job, HeartbeatState> heartbeats = new ConcurrentHashMap<>();

  /** A platform thread, because handlers that compute can occupy all carrier threads. */
  private final ScheduledExecutorService scheduler =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().daemon().name("job-heartbeats").factory());

  private volatile @Nullable String sendError;

  JobReporter(KafkaClientConfig kafka, String workerName) {
    this.eventsTopic = kafka.topics().getOrderEventsTopic();
    this.workerName = workerName;
    this.producer =
        kafka.createProducer(
            Map.of(
                "acks",
                "all",
                "linger.ms",
                0,
                "batch.size",
                128 * 1024,
                "compression.type",
                "lz4",
                "delivery.timeout.ms",
                Integer.MAX_VALUE));
    long intervalMs = HEARTBEAT_CHECK_INTERVAL.toMillis();
    var _ =
        scheduler.scheduleWithFixedDelay(
            () -> heartbeats.forEach(this::sendHeartbeatIfDue),
            intervalMs,
            intervalMs,
            TimeUnit.MILLISECONDS);
  }

  /** Returns why the last result was not stored, or null if it was. */
  @Nullable String getSendError() {
    return sendError;
  }

  void startHeartbeats(Job job) {
    heartbeats.put(job, new HeartbeatState());
  }

  /** Stops the heartbeats of {@code job}, and returns whether it has had any. */
  boolean stopHeartbeats(Job job) {
    HeartbeatState state = Objects.requireNonNull(heartbeats.remove(job));
    synchronized (state) {
      state.stopped = true;
      return state.delay.equals(HEARTBEAT_INTERVAL);
    }
  }

  /**
   * Sends {@code result}, or a failure if it cannot be a record, and then runs {@code onStored}.
   */
  void sendResult(Job job, OrderEvent.JobResult result, Runnable onStored) {
    byte[] value;
    try {
      value = Json.serialize(result);
    } catch (RuntimeException | StackOverflowError e) {
      sendResult(job, job.createInvalidOutputEvent(e).withReport(result.report()), onStored);
      return;
    }
    if (value.length > MAX_RESULT_BYTES) {
      String message =
          "The result has %d bytes, and the limit is %d.".formatted(value.length, MAX_RESULT_BYTES);
      sendResult(job, createTooLargeEvent(job, message).withReport(result.report()), onStored);
      return;
    }
    sendRecord(
        job,
        value,
        (_, failure) -> {
          if (failure == null) {
            sendError = null;
            onStored.run();
          } else if (failure instanceof RecordTooLargeException) {
            String message =
                "Kafka rejected the result of %d bytes as too large.".formatted(value.length);
            scheduleSend(job, createTooLargeEvent(job, message), onStored, Duration.ZERO);
          } else if (!scheduler.isShutdown()) {
            sendError = "Cannot write to %s: %s".formatted(eventsTopic, failure.getMessage());
            LOG.warn("{} Resending the result for order {} in 5 s.", sendError, job.key.orderId());
            scheduleSend(job, result, onStored, RESEND_BACKOFF);
          }
        });
  }

  /** Closes the producer without waiting: the offsets of unstored results are not committed. */
  @Override
  public void close() {
    scheduler.shutdownNow();
    producer.close(Duration.ZERO);
  }

  private static OrderEvent.FailJob createTooLargeEvent(Job job, String message) {
    return job.context.getRequest().createFailEvent("too-large", message, false);
  }

  private void scheduleSend(
      Job job, OrderEvent.JobResult result, Runnable onStored, Duration delay) {
    CompletableFuture.delayedExecutor(
            delay.toMillis(), TimeUnit.MILLISECONDS, Thread::startVirtualThread)
        .execute(() -> sendResult(job, result, onStored));
  }

  private void sendHeartbeatIfDue(Job job, HeartbeatState state) {
    // While Kafka is unreachable, one buffered heartbeat for each job is enough.
    if (state.inFlight || !state.sinceHeartbeat.restartIfElapsed(state.delay)) {
      return;
    }
    synchronized (state) {
      if (!state.stopped) {
        state.delay = HEARTBEAT_INTERVAL;
        state.inFlight = true;
        var heartbeat =
            new OrderEvent.HeartbeatJob(
                job.key.orderId(), null, job.key.jobId(), workerName, job.getStartedAt());
        sendRecord(job, Json.serialize(heartbeat), (_, _) -> state.inFlight = false);
      }
    }
  }

  private void sendRecord(Job job, byte[] value, Callback callback) {
    try {
      var _ = producer.send(new ProducerRecord<>(eventsTopic, job.key.orderId(), value), callback);
    } catch (KafkaException | IllegalStateException e) {
      callback.onCompletion(null, e);
    }
  }
}
