package io.orderflow.testkit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.common.message.Durations;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.partition.VirtualTimeEngine;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.loader.ValidationResult;
import io.orderflow.engine.workflow.loader.WorkflowFileLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The real engine core, in memory and in virtual time. Each action returns when all the work that
 * it causes at the current time is done. A job or task without a stub stays open until the test
 * answers it.
 *
 * <pre>{@code
 * var engine = WorkflowTestEngine.createEngine("steps: [{job: charge}, {sleep: 3d}]");
 * engine.addOrder("a").completeJob("a", "charge").advanceTime(Duration.ofDays(3));
 * assertThat(engine.getOrder("a").getState()).isEqualTo("completed");
 * }</pre>
 *
 * <p>Variables may be a {@code Map}, a record or a Jackson {@code ObjectNode}. An action throws
 * {@link AssertionError} if the engine rejects its event, or if the workflow does not end. An
 * instance is not thread-safe.
 */
public final class WorkflowTestEngine {
  /** The time at which the clock starts, unless the test gives another. It is a Monday. */
  public static final Instant DEFAULT_START_TIME = Instant.parse("2027-03-01T08:00:00Z");

  /** The name of the workflow that {@link #createEngine} deploys. */
  public static final String MAIN_WORKFLOW = "main";

  private static final int MAX_TRANSITIONS = 50_000;
  private static final int MAX_WAITS = 10_000;

  private final Instant startTime;
  private final VirtualTimeEngine engine;
  private final OutputReader outputReader;
  private final StubScheduler stubScheduler = new StubScheduler();
  private final Map<String, Workflow> workflowsByName = new TreeMap<>();
  private boolean schedulesEnabled;
  private int checkedRejectionCount;

  /** Creates an engine with no workflows, whose clock shows {@code startTime}. */
  public WorkflowTestEngine(Instant startTime) {
    if (startTime.isBefore(Instant.EPOCH)) {
      throw new IllegalArgumentException("startTime must not be before 1970, but is " + startTime);
    }
    this.startTime = Instant.ofEpochMilli(startTime.toEpochMilli());
    this.engine = new VirtualTimeEngine(this.startTime, MAX_TRANSITIONS);
    this.outputReader = new OutputReader(engine);
  }

  /** Creates an engine with {@code yaml} deployed as the workflow {@code main}. */
  public static WorkflowTestEngine createEngine(String yaml) {
    return new WorkflowTestEngine(DEFAULT_START_TIME).deployWorkflow(MAIN_WORKFLOW, yaml);
  }

  /** Deploys the workflows under {@code directory}, named as {@code orderflow deploy} does. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine deployDirectory(Path directory) {
    return deployDefinitions(WorkflowFileLoader.loadDirectory(directory));
  }

  /** Deploys {@code yaml} as the newest version of the workflow {@code name}. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine deployWorkflow(String name, String yaml) {
    return deployDefinitions(
        WorkflowFileLoader.compileSource(new WorkflowSource(name, name + ".workflow.yaml", yaml)));
  }

  /** Deploys a compiled workflow. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine deployWorkflow(Workflow workflow) {
    workflowsByName.put(workflow.name(), workflow);
    if (schedulesEnabled) {
      // The engine computes the first due time of a schedule at the first tick after a restart.
      engine.deployWorkflow(workflow).restart();
      return runAction(() -> engine.advanceTo(getCurrentTime()));
    }
    engine.deployWorkflow(
        new Workflow(
            workflow.name(), workflow.version(), workflow.variables(), List.of(), workflow.root()));
    return this;
  }

  /** Lets schedules add orders from now on. Until then, only the test adds orders. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine enableSchedules() {
    schedulesEnabled = true;
    List.copyOf(workflowsByName.values()).forEach(this::deployWorkflow);
    return this;
  }

  /**
   * Answers a job, or a SQL, mail or task step. Each attempt takes the next of {@code stubs}, and
   * the last one repeats. Attempts are counted for each order and each {@code foreach} item.
   *
   * @param name a job name or a step id of a deployed workflow
   */
  @CanIgnoreReturnValue
  public WorkflowTestEngine stubJob(String name, JobStub... stubs) {
    if (stubs.length == 0) {
      throw new IllegalArgumentException("stubs is empty for " + Strings.quote(name) + ".");
    }
    findStubError(name, workflowsByName.values())
        .ifPresent(message -> {
          throw new IllegalArgumentException(message);
        });
    return runAction(() -> stubScheduler.setStubs(name, List.of(stubs), getCurrentTime()));
  }

  /** Returns the error message if no job or task of {@code workflows} is called {@code name}. */
  public static Optional<String> findStubError(String name, Collection<Workflow> workflows) {
    var names = new TreeSet<String>();
    workflows.stream()
        .flatMap(workflow -> workflow.root().flatten())
        .forEach(step -> {
          if (step.action() instanceof Action.Job job) {
            names.addAll(List.of(job.name(), step.id()));
          } else if (step.action() instanceof Action.Task) {
            names.add(step.id());
          }
        });
    return names.contains(name)
        ? Optional.empty()
        : Optional.of(
            "the workflow has no job or task %s. %s"
                .formatted(
                    Strings.quote(name),
                    SpellingSuggester.formatSuggestion(name, names, "It has")));
  }

  /** Completes each job that has no stub at once, with no variables. Tasks stay open. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine completeOtherJobs() {
    return runAction(() -> stubScheduler.completeOtherJobs(getCurrentTime()));
  }

  /** Adds an order of the workflow {@code main}, with no variables. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine addOrder(String orderId) {
    return addOrder(orderId, Map.of());
  }

  /** Adds an order of the workflow {@code main}. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine addOrder(String orderId, Object variables) {
    return addOrder(orderId, MAIN_WORKFLOW, variables);
  }

  /** Adds an order of {@code workflow}. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine addOrder(String orderId, String workflow, Object variables) {
    return sendEvent(OrderEvent.Add.of(orderId, workflow, Variables.toObject(variables)));
  }

  /** Completes the oldest open job called {@code name} of the order or its child orders. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine completeJob(String orderId, String name) {
    return completeJob(orderId, name, Map.of());
  }

  /** Completes the oldest open job called {@code name} with {@code variables}. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine completeJob(String orderId, String name, Object variables) {
    return answerAttempt(orderId, name, JobStub.complete(variables).response);
  }

  /** Fails the oldest open job called {@code name} with {@code code}, and allows a retry. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine failJob(String orderId, String name, String code) {
    return answerAttempt(orderId, name, JobStub.fail(code).response);
  }

  /** Completes the oldest open task with the step id {@code step}, as its agent if it has one. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine completeTask(String orderId, String step, Object variables) {
    return completeJob(orderId, step, variables);
  }

  /** Sends {@code order.signal}. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine sendSignal(String orderId, String name, Object variables) {
    return sendEvent(new OrderEvent.Signal(orderId, null, name, Variables.toObject(variables)));
  }

  /** Sends {@code order.cancel}. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine cancelOrder(String orderId) {
    return sendEvent(new OrderEvent.Cancel(orderId, null, null));
  }

  /** Sends any event. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine sendEvent(OrderEvent event) {
    return runAction(() -> engine.sendEvent(event));
  }

  /** Sends {@code event}, and returns its rejection instead of throwing it. */
  public Optional<Rejection> trySendEvent(OrderEvent event) {
    var rejections = new ArrayList<Rejection>();
    runAction(() -> sendIgnoringRejection(event).ifPresent(rejections::add));
    return rejections.stream().findFirst();
  }

  /** Discards the engine's in-memory state, as a restart of the service does. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine restart() {
    return runAction(engine::restart);
  }

  /** Advances the clock. Each timer, schedule and delayed stub acts at its own due time. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine advanceTime(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException("duration is negative: " + duration);
    }
    Instant endTime = getCurrentTime().plusMillis(duration.toMillis());
    while (getCurrentTime().isBefore(endTime)) {
      Instant nextTime = findNextDueTime().filter(endTime::isAfter).orElse(endTime);
      runAction(() -> engine.advanceTo(nextTime));
    }
    return this;
  }

  /** Advances the clock until no timer or delayed stub is left. */
  @CanIgnoreReturnValue
  public WorkflowTestEngine runUntilIdle() {
    for (int waitCount = 0; waitCount < MAX_WAITS; waitCount++) {
      Optional<Instant> dueTime = findNextDueTime();
      if (dueTime.isEmpty()) {
        return this;
      }
      runAction(() -> engine.advanceTo(dueTime.get()));
    }
    throw createEndlessRunError(MAX_WAITS + " waits");
  }

  /** Returns the virtual time. */
  public Instant getCurrentTime() {
    return engine.getCurrentTime();
  }

  /** Returns the latest run of each order, including child orders, by order id, oldest first. */
  public Map<String, OrderHistory> getOrders() {
    return Collections.unmodifiableMap(outputReader.getOrders());
  }

  /** Returns the latest run of {@code orderId}, and throws if there is none. */
  public OrderHistory getOrder(String orderId) {
    OrderHistory order = getOrders().get(orderId);
    if (order == null) {
      throw new AssertionError(
          "There is no order %s. Orders: %s."
              .formatted(
                  Strings.quote(orderId), SpellingSuggester.formatList(getOrders().keySet())));
    }
    return order;
  }

  /** Returns the sorted ids of the orders that wait at the job name or step id {@code name}. */
  public List<String> getOrdersAtStep(String name) {
    return getOrders().values().stream()
        .filter(order -> order.isAtStep(name))
        .map(OrderHistory::getOrderId)
        .sorted()
        .toList();
  }

  /** Returns all transitions, oldest first. */
  public List<Transition> getTransitions() {
    return List.copyOf(engine.getTransitions());
  }

  /** Returns the steps that ran, one transition on each line. */
  public String formatTrace() {
    return TraceFormatter.formatTrace(engine.getTransitions(), startTime);
  }

  private WorkflowTestEngine deployDefinitions(ValidationResult result) {
    if (!result.isValid()) {
      throw new IllegalArgumentException(
          result.diagnostics().stream()
              .map(Diagnostic::toString)
              .collect(Collectors.joining("\n")));
    }
    result.definitions().forEach(definition -> deployWorkflow(definition.workflow()));
    return this;
  }

  private WorkflowTestEngine answerAttempt(String orderId, String name, JobStub.Response response) {
    Attempt attempt =
        stubScheduler
            .takeUnansweredAttempt(orderId, name)
            .orElseThrow(() ->
                new AssertionError(
                    "Order %s has no unanswered job or task %s. It is %s, and waits at: %s."
                        .formatted(
                            Strings.quote(orderId),
                            Strings.quote(name),
                            getOrder(orderId).getState(),
                            SpellingSuggester.formatList(getOrder(orderId).getWaitingSteps()))));
    return runAction(() -> sendResponse(attempt, response));
  }

  private Optional<Instant> findNextDueTime() {
    return Stream.concat(
            engine.findNextDueTime().stream(), stubScheduler.findNextDueTime().stream())
        .min(Comparator.naturalOrder());
  }

  /** Runs {@code action}, and then the stubs and timers that are due, until none is left. */
  @CanIgnoreReturnValue
  private WorkflowTestEngine runAction(Runnable action) {
    try {
      action.run();
      boolean hasWork = true;
      while (hasWork) {
        readOutput();
        hasWork = engine.fireDueTimers() || sendDueResponse();
      }
      return this;
    } catch (VirtualTimeEngine.TransitionLimitException _) {
      throw createEndlessRunError(MAX_TRANSITIONS + " transitions");
    }
  }

  private void readOutput() {
    var slowRequests = new ArrayList<JobRequest>();
    for (Attempt attempt : outputReader.readNewAttempts()) {
      if (stubScheduler.scheduleResponse(attempt, getCurrentTime()).isPositive()
          && attempt.request() != null) {
        slowRequests.add(attempt.request());
      }
    }
    if (checkedRejectionCount < engine.getRejections().size()) {
      Rejection rejection = engine.getRejections().get(checkedRejectionCount);
      checkedRejectionCount = engine.getRejections().size();
      throw new AssertionError(
          "The engine rejected an event with %s: %s The event: %s"
              .formatted(
                  rejection.code().getWireName(),
                  rejection.message(),
                  Strings.truncate(String.valueOf(rejection.original()), 300)));
    }
    // A worker reports the start of a job that takes time, and run-timeout counts from there.
    for (JobRequest request : slowRequests) {
      sendIgnoringRejection(
          new OrderEvent.HeartbeatJob(request.orderId(), null, request.jobId(), null, null));
    }
  }

  private boolean sendDueResponse() {
    Optional<StubScheduler.PendingResponse> due = stubScheduler.takeDueResponse(getCurrentTime());
    due.ifPresent(pending -> sendResponse(pending.attempt(), pending.response()));
    return due.isPresent();
  }

  /** The engine may reject a response to an attempt that has ended, which is no test failure. */
  private void sendResponse(Attempt attempt, JobStub.Response response) {
    attempt
        .createEvent(response)
        .ifPresent(attempt.isOpen() ? engine::sendEvent : this::sendIgnoringRejection);
  }

  @CanIgnoreReturnValue
  private Optional<Rejection> sendIgnoringRejection(OrderEvent event) {
    int rejectionCount = engine.getRejections().size();
    engine.sendEvent(event);
    checkedRejectionCount = engine.getRejections().size();
    return engine.getRejections().subList(rejectionCount, checkedRejectionCount).stream()
        .findFirst();
  }

  private AssertionError createEndlessRunError(String limit) {
    return new AssertionError(
        ("The workflow has not ended after %s and %s of virtual time. If it is meant to run without"
                + " end, check it after a fixed time.")
            .formatted(limit, Durations.format(Duration.between(startTime, getCurrentTime()))));
  }
}
