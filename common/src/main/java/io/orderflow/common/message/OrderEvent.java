package io.orderflow.common.message;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * An input event of the engine. {@link Json#serialize} encodes it and {@link EventDecoder} decodes
 * it.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(value = OrderEvent.Add.class, name = "order.add"),
  @JsonSubTypes.Type(value = OrderEvent.CompleteJob.class, name = "job.complete"),
  @JsonSubTypes.Type(value = OrderEvent.FailJob.class, name = "job.fail"),
  @JsonSubTypes.Type(value = OrderEvent.HeartbeatJob.class, name = "job.heartbeat"),
  @JsonSubTypes.Type(value = OrderEvent.ClaimTask.class, name = "task.claim"),
  @JsonSubTypes.Type(value = OrderEvent.ReleaseTask.class, name = "task.release"),
  @JsonSubTypes.Type(value = OrderEvent.CompleteTask.class, name = "task.complete"),
  @JsonSubTypes.Type(value = OrderEvent.Signal.class, name = "order.signal"),
  @JsonSubTypes.Type(value = OrderEvent.Suspend.class, name = "order.suspend"),
  @JsonSubTypes.Type(value = OrderEvent.Resume.class, name = "order.resume"),
  @JsonSubTypes.Type(value = OrderEvent.Cancel.class, name = "order.cancel"),
  @JsonSubTypes.Type(value = OrderEvent.Delete.class, name = "order.delete"),
  @JsonSubTypes.Type(value = OrderEvent.StopJob.class, name = "job.stop"),
  @JsonSubTypes.Type(value = OrderEvent.UnstopJob.class, name = "job.unstop"),
  @JsonSubTypes.Type(value = OrderEvent.RedeliverQueue.class, name = "queue.redeliver"),
  @JsonSubTypes.Type(value = OrderEvent.AcceptGaps.class, name = "gaps.accept")
})
public sealed interface OrderEvent {
  /** The id that the resulting transition or rejection repeats. */
  @Nullable String eventId();

  /** Returns the Kafka record key that routes the event directly to the partition that owns it. */
  String toRecordKey();

  /** An event for one order. */
  sealed interface ForOrder extends OrderEvent {
    String orderId();

    @Override
    default String toRecordKey() {
      return orderId();
    }
  }

  /** An event that applies to a job in all orders. */
  sealed interface ForJob extends OrderEvent {
    String job();

    @Override
    default String toRecordKey() {
      return job();
    }
  }

  /** A worker's result for a job request. */
  sealed interface JobResult extends ForOrder {
    String jobId();

    @Nullable AttemptReport report();

    JobResult withReport(@Nullable AttemptReport newReport);
  }

  /** A user's action on a task. */
  sealed interface ForTask extends ForOrder {
    String taskId();

    String user();
  }

  record Add(
      String orderId,
      @Nullable String eventId,
      String workflow,
      @Nullable ObjectNode variables,
      @Nullable Instant scheduledFor,
      @Nullable String run)
      implements ForOrder {
    public static Add of(String orderId, String workflow, @Nullable ObjectNode variables) {
      return new Add(orderId, null, workflow, variables, null, null);
    }
  }

  record CompleteJob(
      String orderId,
      @Nullable String eventId,
      String jobId,
      @Nullable ObjectNode variables,
      @JsonUnwrapped @Nullable AttemptReport report)
      implements JobResult {
    public CompleteJob(
        String orderId, @Nullable String eventId, String jobId, @Nullable ObjectNode variables) {
      this(orderId, eventId, jobId, variables, null);
    }

    @Override
    public CompleteJob withReport(@Nullable AttemptReport newReport) {
      return new CompleteJob(orderId, eventId, jobId, variables, newReport);
    }
  }

  record FailJob(
      String orderId,
      @Nullable String eventId,
      String jobId,
      String message,
      @Nullable String code,
      boolean retry,
      @Nullable Duration retryAfter,
      @JsonUnwrapped @Nullable AttemptReport report)
      implements JobResult {
    public FailJob(
        String orderId,
        @Nullable String eventId,
        String jobId,
        String message,
        @Nullable String code,
        boolean retry) {
      this(orderId, eventId, jobId, message, code, retry, null, null);
    }

    @Override
    public FailJob withReport(@Nullable AttemptReport newReport) {
      return new FailJob(orderId, eventId, jobId, message, code, retry, retryAfter, newReport);
    }

    /** Returns this failure with a {@code delay} that replaces the step's next retry delay. */
    public FailJob withRetryAfter(@Nullable Duration delay) {
      return new FailJob(orderId, eventId, jobId, message, code, retry, delay, report);
    }
  }

  /** Says that a job is running. Only the first one of an attempt gives a transition. */
  record HeartbeatJob(
      String orderId,
      @Nullable String eventId,
      String jobId,
      @Nullable String worker,
      @Nullable Instant startedAt)
      implements ForOrder {}

  record ClaimTask(String orderId, @Nullable String eventId, String taskId, String user)
      implements ForTask {}

  record ReleaseTask(String orderId, @Nullable String eventId, String taskId, String user)
      implements ForTask {}

  record CompleteTask(
      String orderId,
      @Nullable String eventId,
      String taskId,
      String user,
      @Nullable ObjectNode variables)
      implements ForTask {}

  record Signal(
      String orderId, @Nullable String eventId, String name, @Nullable ObjectNode variables)
      implements ForOrder {}

  record Suspend(String orderId, @Nullable String eventId) implements ForOrder {}

  record Resume(String orderId, @Nullable String eventId) implements ForOrder {}

  /** With {@code force}, the order ends at once, without waiting for its jobs in flight. */
  record Cancel(
      String orderId,
      @Nullable String eventId,
      @Nullable String reason,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean force)
      implements ForOrder {
    public Cancel(String orderId, @Nullable String eventId, @Nullable String reason) {
      this(orderId, eventId, reason, false);
    }
  }

  record Delete(
      String orderId,
      @Nullable String eventId,
      @Nullable String reason,
      @Nullable String runId,
      @Nullable Long expectedSeq,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean force)
      implements ForOrder {
    public Delete(
        String orderId,
        @Nullable String eventId,
        @Nullable String reason,
        @Nullable String runId,
        @Nullable Long expectedSeq) {
      this(orderId, eventId, reason, runId, expectedSeq, false);
    }
  }

  record StopJob(String job, @Nullable String eventId) implements ForJob {}

  record UnstopJob(String job, @Nullable String eventId) implements ForJob {}

  /**
   * Requests every open job of {@code queue} again.
   *
   * @param partition restricts it to one partition of the queue's topic
   */
  record RedeliverQueue(String queue, @Nullable String eventId, @Nullable Long partition)
      implements OrderEvent {
    @Override
    public String toRecordKey() {
      return queue;
    }
  }

  /** Acknowledges the lost input that the engine's health reports. */
  record AcceptGaps(@Nullable String eventId) implements OrderEvent {
    public static final String KEY = "gaps";

    @Override
    public String toRecordKey() {
      return KEY;
    }
  }
}
