package io.orderflow.engine.frames;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Transition;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.variables.CopyOnWriteVariables;
import io.orderflow.engine.variables.JsonSizeValidator;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** Publishes a job request and waits for the worker's response. */
public final class JobFrame extends Frame<Action.Job> {
  /** Bounds the effect of a worker's clock on {@code run-timeout}. */
  private static final Duration MAX_START_REPORT_DELAY = Duration.ofSeconds(10);

  /** The position in the wait queue of the stopped job, or null if the step is not queued. */
  @JsonProperty("place")
  @Nullable Long queuePosition;

  /** Whether the attempt has a request that is neither answered nor cancelled. */
  boolean requested;

  /** Whether the request is held back because its topic is not writable. */
  boolean unsent;

  /**
   * When the request was last sent, relative to {@code sinceMs}. It is usually 0, and not stored.
   */
  long requestDelayMs;

  /** For {@code RawOrder}. Null if the kind is {@code job}. */
  @Nullable String builtinKind;

  /** For {@code RawOrder}. Null if it equals the step id. */
  @Nullable String jobName;

  /** For {@code RawOrder}. Null if the step has its default queue. */
  @Nullable String queue;

  /** Whether the attempt has had a heartbeat. */
  boolean activated;

  TimerService.@Nullable Timer runTimer;

  private transient @Nullable AttemptReport attemptReport;

  @Override
  void onStart(FrameContext context) {
    requested = false;
    activated = false;
    queue =
        getAction().queue().equals(getDefaultQueue(getAction().kind(), getAction().name()))
            ? null
            : getAction().queue();
    builtinKind = getAction().kind() == StepKind.JOB ? null : getAction().kind().getWireName();
    jobName = getAction().name().equals(step.id()) ? null : getAction().name();
    onContinue(context);
  }

  @Override
  void onContinue(FrameContext context) {
    StoppedJobStore stoppedJobStore = context.getStoppedJobs();
    if (!stoppedJobStore.isStopped(getAction().name())) {
      publishRequest(context);
      return;
    }
    // The timeout limits the worker's time, so it does not run while the job is stopped.
    cancelTimer(context);
    queuePosition =
        stoppedJobStore.getWaitQueue(getAction().name()).add(context.createFrameRef(this));
    if (!attemptReported) {
      context
          .getEmitter()
          .emitStepWaiting(
              this, Transition.Wait.of(Transition.Wait.STOPPED_JOB, getAction().name()));
    }
  }

  @Override
  void onWaitEnded(FrameContext context) {
    queuePosition = null;
    context.scheduleFrame(this);
  }

  @Override
  void releaseResources(FrameContext context) {
    cancelRunTimer(context);
    if (queuePosition != null) {
      context.getStoppedJobs().getWaitQueue(getAction().name()).removeIfPresent(queuePosition);
      queuePosition = null;
    }
  }

  @Override
  boolean hasProtectedWork(FrameContext context) {
    return requested
        && findProtectingFrame(context) != null
        && getCancelGrace(context).isPositive();
  }

  @Override
  void cancelWork(FrameContext context, CancelReason reason) {
    if (!requested) {
      return;
    }
    FrameRef frameRef = context.createFrameRef(this);
    context.getCancellations().cancelJob(frameRef, getAction().name(), getAction().queue(), reason);
    if (hasProtectedWork(context)) {
      context
          .getCancellations()
          .awaitJob(frameRef, assignHolder(context, reason), getCancelGrace(context));
    }
    requested = false;
    cancelRunTimer(context);
  }

  @Override
  void onRunTimeout(FrameContext context) {
    if (runTimer != null) {
      runTimer = null;
      failWithTimeout(
          context, Durations.format(requireNonNull(getAction().runTimeout())) + " of its start");
    }
  }

  @Override
  @Nullable AttemptReport takeAttemptReport() {
    AttemptReport report = attemptReport;
    attemptReport = null;
    return report;
  }

  /** Returns the queue of a step that names none. */
  public static String getDefaultQueue(@Nullable StepKind kind, String jobName) {
    return kind == StepKind.SQL
        ? BuiltinJobs.SQL_QUEUE
        : kind == StepKind.EMAIL ? BuiltinJobs.EMAIL_QUEUE : jobName;
  }

  /**
   * Reports the attempt's first heartbeat and starts its {@code run-timeout}. Ignores later ones.
   */
  public void handleHeartbeat(FrameContext context, OrderEvent.HeartbeatJob heartbeat) {
    if (activated) {
      return;
    }
    activated = true;
    attemptReport = AttemptReport.of(heartbeat.startedAt(), heartbeat.worker(), null);
    context.getEmitter().emitStepActivated(this);
    Duration runTimeout = getAction().runTimeout();
    if (requested && runTimeout != null) {
      runTimer =
          context.scheduleNotification(
              this,
              estimateStartTime(context.getNow(), heartbeat.startedAt()).plus(runTimeout),
              FrameNotification.Type.RUN_TIMEOUT);
    }
  }

  /**
   * Ends a step that was cancelled with its order. A result counts, because the work has been done.
   */
  public void handleResponseAfterCancel(FrameContext context, OrderEvent.JobResult response) {
    attemptReport = response.report();
    cancelledWorkCount--;
    boolean completed =
        response instanceof OrderEvent.CompleteJob completion
            && StepFailedException.catchFailure(() -> applyResult(context, completion.variables()))
                == null;
    if (!completed) {
      continuePendingEnd(context);
    }
  }

  @Override
  String getJobName() {
    return getAction().name();
  }

  public void handleResponse(FrameContext context, OrderEvent.JobResult response) {
    context.recordWait();
    requested = false;
    attemptReport = response.report();
    switch (response) {
      case OrderEvent.CompleteJob completion -> {
        Failure failure =
            StepFailedException.catchFailure(() -> applyResult(context, completion.variables()));
        if (failure != null) {
          // The job has succeeded, so a retry would repeat its effects.
          failStep(context, failure, false, null);
        }
      }
      case OrderEvent.FailJob jobFailure ->
          failStep(
              context,
              Failure.of(requireNonNullElse(jobFailure.code(), "job-failed"), jobFailure.message()),
              jobFailure.retry(),
              jobFailure.retryAfter());
    }
  }

  private void applyResult(FrameContext context, @Nullable ObjectNode result) {
    VariablePath targetPath = getAction().into();
    if (targetPath == null) {
      context.getVariables().mergeResult(this, result);
      completeStep(context, result, null);
      return;
    }
    JsonNode value = result == null ? null : result.get(Action.Job.RESULT_VARIABLE);
    List<VariableUpdate> updates =
        List.of(new VariableUpdate(targetPath, requireNonNullElse(value, NullNode.getInstance())));
    context.getVariables().applyUpdates(this, updates);
    completeStep(
        context,
        new CopyOnWriteVariables(Json.createObject()).applyUpdate(updates).getVariables(),
        null);
  }

  /** Releases a step that waits at a job whose {@code job.unstop} was applied only in part. */
  @Override
  public void resendMessages(FrameContext context) {
    if (queuePosition != null && !context.getStoppedJobs().isStopped(getAction().name())) {
      releaseResources(context);
      context.scheduleFrame(this);
    }
  }

  /**
   * Sends the open request again, under the same job id, if no worker will answer it. Returns
   * whether it has.
   *
   * @param gapEndMs the result of a request that was sent before this time may be lost
   */
  public boolean resendLostRequest(FrameContext context, long gapEndMs) {
    long requestedMs = sinceMs + requestDelayMs;
    boolean lost =
        requested
            && (unsent
                || requestedMs < gapEndMs
                || context
                    .getJobQueues()
                    .isRequestLost(
                        getAction().queue(),
                        context.getRun().orderId(),
                        requestedMs,
                        context.getNow()));
    if (lost) {
      context.markDirty(this);
      runOrFail(context, () -> sendRequest(context, createPayload(context)));
    }
    return lost;
  }

  private void publishRequest(FrameContext context) {
    JsonNode payload = createPayload(context);
    if (timer == null) {
      scheduleTimeout(context);
    }
    requested = true;
    context.getEmitter().emitStepStarted(this);
    sendRequest(context, payload);
  }

  /** Returns the step's evaluated {@code input}, or without one, the variables that it sees. */
  private JsonNode createPayload(FrameContext context) {
    Expression input = getAction().input();
    JsonNode payload =
        input == null
            ? context.getVariables().getRequestVariables(this)
            : context.getVariables().getScope(this).evaluate(input);
    // The size of the order's variables was validated when they were written.
    if (input != null || scopeId != 0) {
      JsonSizeValidator.validateSize(payload, "The job's request", context.getLimits());
    }
    VariablePath targetPath = getAction().into();
    if (targetPath != null
        && getAction().kind() == StepKind.SQL
        && payload instanceof ObjectNode fields) {
      return context.getVariables().computeResultBudget(this, targetPath).addToInput(fields);
    }
    return payload;
  }

  private void sendRequest(FrameContext context, JsonNode payload) {
    requestDelayMs = context.getNow().toEpochMilli() - sinceMs;
    unsent = !context.getJobQueues().prepareRequest(getAction().queue(), context.getNow());
    if (unsent) {
      return;
    }
    Transition.Run run = context.getRun();
    boolean hasInput = getAction().input() != null;
    context.publishJobRequest(
        getAction().queue(),
        new JobRequest(
            JobRequest.TYPE,
            ExecutionIds.formatId(context.createFrameRef(this)),
            context.createIdempotencyKey(this),
            run.orderId(),
            run.runId(),
            run.workflow(),
            step.id(),
            getAction().name(),
            failedAttempts + 1,
            timer == null ? null : Instant.ofEpochMilli(timer.dueMs()),
            hasInput ? null : (ObjectNode) payload,
            hasInput ? payload : null));
  }

  /** Whether the step has a request that a worker can answer. */
  public boolean isRequested() {
    return requested;
  }

  private Duration getCancelGrace(FrameContext context) {
    return requireNonNullElse(findCancelGrace(context), Step.DEFAULT_CANCEL_GRACE);
  }

  private void cancelRunTimer(FrameContext context) {
    context.cancelTimer(runTimer);
    runTimer = null;
  }

  /**
   * Clamps {@code reportedStart}, which is by the worker's clock, to the times that are plausible.
   */
  private Instant estimateStartTime(Instant now, @Nullable Instant reportedStart) {
    if (reportedStart == null || reportedStart.isAfter(now)) {
      return now;
    }
    return Collections.max(
        List.of(
            reportedStart,
            now.minus(MAX_START_REPORT_DELAY),
            Instant.ofEpochMilli(sinceMs + requestDelayMs)));
  }
}
