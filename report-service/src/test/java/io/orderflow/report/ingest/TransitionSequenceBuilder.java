package io.orderflow.report.ingest;

import static io.orderflow.common.message.TransitionType.ORDER_COMPLETED;
import static io.orderflow.common.message.TransitionType.ORDER_SCHEDULED;
import static io.orderflow.common.message.TransitionType.ORDER_STARTED;
import static io.orderflow.common.message.TransitionType.STEP_CANCELLED;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static io.orderflow.common.message.TransitionType.STEP_SKIPPED;
import static io.orderflow.common.message.TransitionType.STEP_STARTED;
import static io.orderflow.common.message.TransitionType.STEP_WAITING;
import static io.orderflow.common.message.TransitionType.TASK_CLAIMED;
import static io.orderflow.common.message.TransitionType.TASK_RELEASED;

import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.node.ObjectNode;

/** Builds the transitions of one run as the engine would emit them, on a virtual clock. */
public final class TransitionSequenceBuilder {
  private static final AtomicLong RUN_COUNTER = new AtomicLong();

  private final Transition.Run run;
  private final List<Transition.OfRun> transitions = new ArrayList<>();
  private final Map<String, OpenStep> openSteps = new LinkedHashMap<>();
  private final Map<Long, Integer> attemptsByStepNumber = new LinkedHashMap<>();
  private Instant now;
  private Instant startedAt;
  private LocalDate planDay;
  private ObjectNode variables = Json.createObject();
  private AttemptReport nextReport;
  private int drainedCount;
  private long lastStepNumber;

  private record OpenStep(Transition.Execution execution, Instant startTime) {}

  public TransitionSequenceBuilder(String workflow, String orderId, Instant now) {
    run =
        new Transition.Run(
            orderId, "run-%09d".formatted(RUN_COUNTER.incrementAndGet()), workflow, "v1");
    this.now = now.truncatedTo(ChronoUnit.MILLIS);
  }

  /** Returns the transitions added since the last call. */
  public List<Transition.OfRun> drainTransitions() {
    var newTransitions = List.copyOf(transitions.subList(drainedCount, transitions.size()));
    drainedCount = transitions.size();
    return newTransitions;
  }

  public String getRunId() {
    return run.runId();
  }

  public List<String> getOpenStepIds() {
    return List.copyOf(openSteps.keySet());
  }

  public TransitionSequenceBuilder advanceMillis(long millis) {
    now = now.plusMillis(millis);
    return this;
  }

  public TransitionSequenceBuilder withVariables(ObjectNode variables) {
    this.variables = variables;
    return this;
  }

  public TransitionSequenceBuilder scheduleOrder(Instant scheduledFor) {
    planDay = LocalDate.ofInstant(scheduledFor, ZoneOffset.UTC);
    return addOrderTransition(ORDER_SCHEDULED, scheduledFor, null, null);
  }

  public TransitionSequenceBuilder startOrder() {
    startedAt = now;
    planDay = planDay == null ? LocalDate.ofInstant(now, ZoneOffset.UTC) : planDay;
    return addOrderTransition(ORDER_STARTED, null, null, null);
  }

  /** Adds a suspend, resume or signal transition. */
  public TransitionSequenceBuilder addOrderTransition(TransitionType type, Failure error) {
    return addOrderTransition(type, null, null, error);
  }

  private TransitionSequenceBuilder addOrderTransition(
      TransitionType type, Instant scheduledFor, Long durationMs, Failure error) {
    boolean isStart = type == ORDER_SCHEDULED || type == ORDER_STARTED;
    transitions.add(
        new Transition.OfOrder(
            type,
            run,
            transitions.size() + 1L,
            now,
            null,
            (isStart || type.isOrderEnd()) ? variables : null,
            isStart ? planDay : null,
            scheduledFor,
            durationMs,
            error,
            type == TransitionType.ORDER_TERMINATING ? "not needed" : null,
            null,
            null));
    return this;
  }

  public TransitionSequenceBuilder endOrder(TransitionType type, Failure error) {
    getOpenStepIds().forEach(step -> endStep(step, STEP_CANCELLED, null));
    return addOrderTransition(
        type, null, startedAt == null ? 0 : Duration.between(startedAt, now).toMillis(), error);
  }

  public TransitionSequenceBuilder completeOrder() {
    return endOrder(ORDER_COMPLETED, null);
  }

  /** Adds a job step that completes after {@code durationMs}. */
  public TransitionSequenceBuilder runJob(String step, long durationMs) {
    return startStep(step, "job").advanceMillis(durationMs).endStep(step, STEP_COMPLETED, null);
  }

  public TransitionSequenceBuilder startStep(String step, String kind) {
    OpenStep openStep = getOrOpenStep(step, kind);
    var task =
        kind.equals("task")
            ? new Transition.Task(
                getTaskId(openStep), step, "clerk", null, variables, List.of(), null)
            : null;
    return addStepTransition(STEP_STARTED, openStep, null, null, task);
  }

  public TransitionSequenceBuilder waitAtStep(
      String step, String kind, String reason, String waitingOn, Failure error) {
    return addStepTransition(
        STEP_WAITING,
        getOrOpenStep(step, kind),
        error,
        Transition.Wait.of(reason, waitingOn),
        null);
  }

  /** Claims the task for {@code user}, or releases it if {@code user} is null. */
  public TransitionSequenceBuilder claimTask(String step, String user) {
    OpenStep openStep = openSteps.get(step);
    var task = Transition.Task.ofUserAction(getTaskId(openStep), user == null ? "anyone" : user);
    return addStepTransition(
        user == null ? TASK_RELEASED : TASK_CLAIMED, openStep, null, null, task);
  }

  /** Sets the report of the next step transition. It starts now, by the worker's clock. */
  public TransitionSequenceBuilder withReport(String worker, String log) {
    nextReport = new AttemptReport(now, worker, log);
    return this;
  }

  public TransitionSequenceBuilder activateStep(String step, String worker) {
    nextReport = new AttemptReport(null, worker, null);
    return addStepTransition(TransitionType.STEP_ACTIVATED, openSteps.get(step), null, null, null);
  }

  /** Omits the transitions that would end the open steps. */
  public TransitionSequenceBuilder dropOpenSteps() {
    openSteps.clear();
    return this;
  }

  public TransitionSequenceBuilder skipStep(String step, String kind) {
    getOrOpenStep(step, kind);
    return endStep(step, STEP_SKIPPED, null);
  }

  public TransitionSequenceBuilder endStep(String step, TransitionType type, Failure error) {
    return addStepTransition(type, openSteps.remove(step), error, null, null);
  }

  private OpenStep getOrOpenStep(String step, String kind) {
    String job = kind.equals("job") ? step : null;
    return openSteps.computeIfAbsent(
        step,
        _ ->
            new OpenStep(
                new Transition.Execution(step, kind, ++lastStepNumber, job, null, null, null),
                now));
  }

  private String getTaskId(OpenStep task) {
    return run.runId() + ":" + task.execution.stepNumber();
  }

  private TransitionSequenceBuilder addStepTransition(
      TransitionType type,
      OpenStep step,
      Failure error,
      Transition.Wait wait,
      Transition.Task task) {
    Transition.Execution baseExecution = step.execution;
    Integer attempt =
        type == STEP_STARTED
            ? attemptsByStepNumber.merge(baseExecution.stepNumber(), 1, Integer::sum)
            : null;
    var execution =
        new Transition.Execution(
            baseExecution.step(),
            baseExecution.kind(),
            baseExecution.stepNumber(),
            baseExecution.job(),
            attempt,
            null,
            null);
    Long durationMs = type.isStepEnd() ? Duration.between(step.startTime, now).toMillis() : null;
    transitions.add(
        new Transition.OfStep(
            type,
            run,
            transitions.size() + 1L,
            now,
            null,
            execution,
            durationMs,
            error,
            wait,
            task,
            null,
            nextReport));
    nextReport = null;
    return this;
  }
}
