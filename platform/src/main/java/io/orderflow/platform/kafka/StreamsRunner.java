package io.orderflow.platform.kafka;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.kafka.KafkaStreamsMetrics;
import io.orderflow.platform.settings.StartupException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;

/**
 * Runs a topology for the lifetime of the service. The service is ready while all its partitions
 * are being processed. A failed stream thread is replaced. After {@code MAX_THREAD_FAILURES}
 * non-retriable failures within {@code FAILURE_WINDOW}, or a JVM error, processing stops and
 * liveness becomes {@code BROKEN}.
 */
public final class StreamsRunner implements SmartLifecycle, HealthIndicator {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsRunner.class);
  private static final int MAX_THREAD_FAILURES = 5;
  private static final Duration FAILURE_WINDOW = Duration.ofMinutes(10);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

  private final KafkaStreams streams;
  private final KafkaStreamsMetrics metrics;
  private final MeterRegistry meterRegistry;
  private final Deque<Instant> threadFailureTimes = new ArrayDeque<>();
  private volatile boolean running;

  StreamsRunner(
      Topology topology,
      StreamsConfig config,
      PollStrategy pollStrategy,
      MeterRegistry meterRegistry,
      ApplicationEventPublisher eventPublisher) {
    try {
      this.streams = new KafkaStreams(topology, config, new StreamsClientSupplier(pollStrategy));
    } catch (StreamsException e) {
      throw new StartupException(
          "Kafka Streams cannot start (each instance needs an orderflow.state-dir of its own): "
              + e.getMessage(),
          e);
    }
    this.metrics = new KafkaStreamsMetrics(streams);
    this.meterRegistry = meterRegistry;
    streams.setUncaughtExceptionHandler(this::handleThreadFailure);
    streams.setStateListener((state, _) -> {
      if (state == KafkaStreams.State.PENDING_ERROR) {
        AvailabilityChangeEvent.publish(eventPublisher, this, LivenessState.BROKEN);
      }
    });
  }

  /** Returns the instance for state queries. Callers must not start or close it. */
  public KafkaStreams getStreams() {
    return streams;
  }

  @Override
  public void start() {
    streams.start();
    metrics.bindTo(meterRegistry);
    running = true;
  }

  /** Commits and leaves the group, so that other instances take over immediately. */
  @Override
  public void stop() {
    running = false;
    metrics.close();
    streams.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(CLOSE_TIMEOUT));
  }

  /**
   * Releases an instance that was never started. Spring calls this even if startup fails before
   * {@link #start}.
   */
  public void close() {
    if (streams.state() == KafkaStreams.State.CREATED) {
      stop();
    }
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public Health health() {
    KafkaStreams.State state = streams.state();
    Health.Builder health =
        switch (state) {
          case RUNNING -> Health.up();
          case PENDING_ERROR, ERROR -> Health.down();
          case CREATED, REBALANCING, PENDING_SHUTDOWN, NOT_RUNNING -> Health.outOfService();
        };
    String stateDescription =
        state == KafkaStreams.State.REBALANCING ? "REBALANCING or restoring" : state.name();
    return health.withDetail("state", stateDescription).build();
  }

  private synchronized StreamThreadExceptionResponse handleThreadFailure(Throwable failure) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
    Instant now = Instant.now();
    threadFailureTimes.removeIf(failureTime -> failureTime.isBefore(now.minus(FAILURE_WINDOW)));
    if (!isOutage(cause)) {
      threadFailureTimes.add(now);
    }
    if (cause instanceof VirtualMachineError || threadFailureTimes.size() >= MAX_THREAD_FAILURES) {
      LOG.error("Processing has stopped, and this instance must be restarted.", failure);
      return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
    }
    return StreamThreadExceptionResponse.REPLACE_THREAD;
  }

  /** Whether {@code cause} ends when Kafka, a deleted topic or a permission is back. */
  private static boolean isOutage(Throwable cause) {
    return cause instanceof RetriableException
        || cause instanceof MissingSourceTopicException
        || cause instanceof TopicAuthorizationException;
  }
}
