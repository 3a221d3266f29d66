package io.orderflow.engine.frames;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Builds the transitions of steps. */
public final class StepEmitter {
  /** The transitions of one order. */
  public interface Sink {
    long nextStepNumber();

    /**
     * Publishes the transition that {@code factory} creates from the next sequence number and the
     * pending event id.
     */
    void emitStepTransition(TransitionFactory factory);
  }

  /** Creates a step's transition from the fields that its order supplies. */
  @FunctionalInterface
  public interface TransitionFactory {
    Transition.OfStep createTransition(Transition.Run run, long seq, @Nullable String eventId);
  }

  private final Sink sink;
  private final Instant now;

  public StepEmitter(Sink sink, Instant now) {
    this.sink = sink;
    this.now = now;
  }

  void emitStepWaiting(Frame<?> frame, Transition.Wait wait) {
    emitStepTransition(TransitionType.STEP_WAITING, frame, null, wait, null, null);
  }

  void emitStepRetrying(Frame<?> frame, Failure failure, Instant nextAttemptTime) {
    emitStepTransition(
        TransitionType.STEP_WAITING,
        frame,
        failure,
        Transition.Wait.of(Transition.Wait.RETRY, nextAttemptTime.toString()),
        null,
        null);
  }

  void emitStepStarted(Frame<?> frame) {
    emitStepTransition(TransitionType.STEP_STARTED, frame, null, null, null, null);
  }

  void emitStepActivated(Frame<?> frame) {
    emitStepTransition(TransitionType.STEP_ACTIVATED, frame, null, null, null, null);
  }

  void emitTaskTransition(TransitionType type, Frame<?> frame, Transition.Task task) {
    emitStepTransition(type, frame, null, null, task, null);
  }

  void emitStepCompleted(
      Frame<?> frame, @Nullable ObjectNode result, Transition.@Nullable Task task) {
    emitStepTransition(
        TransitionType.STEP_COMPLETED,
        frame,
        null,
        null,
        task,
        (result == null || result.isEmpty()) ? null : result);
  }

  void emitStepFailed(Frame<?> frame, Failure failure) {
    emitStepTransition(TransitionType.STEP_FAILED, frame, failure, null, null, null);
  }

  /** Emits {@code STEP_CANCELLED}, unless the step has had no transition. */
  void emitStepCancelled(Frame<?> frame) {
    if (frame.stepNumber != 0) {
      emitStepTransition(TransitionType.STEP_CANCELLED, frame, null, null, null, null);
    }
  }

  void emitStepSkipped(Frame<?> frame) {
    emitStepTransition(TransitionType.STEP_SKIPPED, frame, null, null, null, null);
  }

  private void emitStepTransition(
      TransitionType type,
      Frame<?> frame,
      @Nullable Failure error,
      Transition.@Nullable Wait wait,
      Transition.@Nullable Task task,
      @Nullable ObjectNode result) {
    if (!frame.step.reported()) {
      return;
    }
    boolean betweenAttempts = type == TransitionType.STEP_CANCELLED && !frame.attemptReported;
    frame.attemptReported = true;
    if (frame.stepNumber == 0) {
      frame.stepNumber = sink.nextStepNumber();
      frame.sinceMs = now.toEpochMilli();
      frame.stepId = frame.step.id();
    }
    boolean wasExecuted = type != TransitionType.STEP_SKIPPED;
    boolean reportsAttempt =
        wasExecuted && (frame.getJobName() != null || frame.step.retryPolicy().maxAttempts() > 1);
    int attempt = frame.failedAttempts + (betweenAttempts ? 0 : 1);
    var execution =
        new Transition.Execution(
            frame.step.id(),
            frame.step.action().kind().getWireName(),
            frame.stepNumber,
            frame.getJobName(),
            reportsAttempt ? attempt : null,
            findIterationIndex(frame),
            frame.getGroupKey());
    Long durationMs =
        (wasExecuted && type.isStepEnd()) ? computeElapsedMs(frame.sinceMs, now) : null;
    sink.emitStepTransition((run, seq, eventId) ->
        new Transition.OfStep(
            type,
            run,
            seq,
            now,
            eventId,
            execution,
            durationMs,
            error,
            wait,
            task,
            result,
            frame.takeAttemptReport()));
  }

  private static @Nullable Integer findIterationIndex(Frame<?> frame) {
    for (Frame<?> ancestor = frame;
        ancestor != null && ancestor.scopeId != 0;
        ancestor = ancestor.parent) {
      if (ancestor.isIterationRoot()) {
        return ancestor.childIndex;
      }
    }
    return null;
  }

  /**
   * Returns the time since {@code startMs}, or 0 if the order has moved to an instance whose clock
   * is behind.
   */
  public static long computeElapsedMs(long startMs, Instant now) {
    return Math.max(0, now.toEpochMilli() - startMs);
  }
}
