package io.orderflow.engine.messaging;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;

/** A notification for a running step. It is ignored if the step has ended. */
@JsonTypeName("notice")
public record FrameNotification(
    @JsonProperty("ticket") FrameRef frameRef, @JsonProperty("cue") Type type)
    implements InternalMessage {

  /** The event that the step is notified of. */
  public enum Type {
    /** The lock request was queued, so the step has to wait. */
    QUEUED,
    /**
     * The wait has ended: a lock was granted, a barrier matched, a job was unstopped or a sleep
     * elapsed.
     */
    @JsonProperty("GO")
    WAIT_ENDED,
    /** Continues a step that was deferred when its time slice expired. */
    CONTINUE,
    /** The next attempt, or the start of a scheduled order, is due. */
    @JsonProperty("BEGIN")
    START_ATTEMPT,
    TIMEOUT,
    /** A job has run for longer than its {@code run-timeout}. */
    RUN_TIMEOUT,
    /** The barrier does not have the waiter, because an internal message was lost. */
    NOT_REGISTERED
  }
}
