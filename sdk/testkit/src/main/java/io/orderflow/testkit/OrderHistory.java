package io.orderflow.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** The transitions and job requests of one run of an order, and the state that they imply. */
public final class OrderHistory {
  private final String orderId;
  private final String workflow;
  private final @Nullable OrderHistory parent;
  private final Function<String, ObjectNode> variableReader;
  private final Map<Long, Transition.OfStep> openStepsByNumber = new LinkedHashMap<>();
  private final List<JobRequest> jobRequests = new ArrayList<>();
  private final List<Transition.OfStep> taskStarts = new ArrayList<>();
  private Transition.OfOrder stateTransition;

  OrderHistory(
      Transition.OfOrder firstTransition,
      @Nullable OrderHistory parent,
      Function<String, ObjectNode> variableReader) {
    this.orderId = firstTransition.run().orderId();
    this.workflow = firstTransition.run().workflow();
    this.stateTransition = firstTransition;
    this.parent = parent;
    this.variableReader = variableReader;
  }

  public String getOrderId() {
    return orderId;
  }

  public String getWorkflow() {
    return workflow;
  }

  /**
   * Returns {@code scheduled}, {@code running}, {@code suspended}, {@code terminating}, {@code
   * completed}, {@code failed}, {@code cancelled} or {@code deleted}.
   */
  public String getState() {
    return switch (stateTransition.type()) {
      case ORDER_STARTED, ORDER_RESUMED -> "running";
      default -> stateTransition.type().getOutcome();
    };
  }

  /** Returns the failure that ended or suspended the order. */
  public Optional<Failure> findError() {
    return Optional.ofNullable(stateTransition.error());
  }

  /** Returns the current variables, or the final ones if the order has ended. */
  public ObjectNode getVariables() {
    return stateTransition.type().isOrderEnd()
        ? requireNonNullElse(stateTransition.variables(), Json.createObject())
        : variableReader.apply(orderId);
  }

  /** Returns one request for each attempt, including those of child orders, oldest first. */
  public List<JobRequest> getJobRequests() {
    return List.copyOf(jobRequests);
  }

  /** Returns the job names of {@link #getJobRequests}. */
  public List<String> getJobNames() {
    return jobRequests.stream().map(JobRequest::job).toList();
  }

  /**
   * Returns what each request of a job carried, or the {@code data} of each task, oldest first.
   *
   * @param name a job name or a step id
   */
  public List<JsonNode> getInputs(String name) {
    return Stream.concat(
            jobRequests.stream()
                .filter(request -> name.equals(request.job()) || name.equals(request.step()))
                .map(request -> request.input() != null ? request.input() : request.variables()),
            taskStarts.stream()
                .filter(start -> name.equals(start.execution().step()))
                .map(start -> requireNonNull(start.task()).data()))
        .map(input -> Objects.<JsonNode>requireNonNullElse(input, NullNode.getInstance()))
        .toList();
  }

  /** Returns the ids of the innermost open steps. A group is listed while the order is queued. */
  public List<String> getWaitingSteps() {
    return getInnermostSteps().map(Transition.Execution::step).toList();
  }

  boolean isAtStep(String name) {
    return getInnermostSteps()
        .anyMatch(step -> name.equals(step.step()) || name.equals(step.job()));
  }

  /** Returns whether the attempt that began with {@code start} has not ended. */
  boolean isAttemptOpen(Transition.OfStep start) {
    Transition.OfStep latest = openStepsByNumber.get(start.execution().stepNumber());
    return latest != null && latest.seq() == start.seq();
  }

  /** Returns the id of the order that has no parent and started this one, or this order's id. */
  String getRootOrderId() {
    return getSelfAndAncestors().reduce((_, ancestor) -> ancestor).orElseThrow().orderId;
  }

  void addJobRequest(JobRequest request) {
    getSelfAndAncestors().forEach(order -> order.jobRequests.add(request));
  }

  void applyTransition(Transition.OfRun transition) {
    TransitionType type = transition.type();
    if (transition instanceof Transition.OfOrder order && type != TransitionType.ORDER_SIGNALLED) {
      stateTransition = order;
    } else if (transition instanceof Transition.OfStep step) {
      if (type.isStepEnd()) {
        openStepsByNumber.remove(step.execution().stepNumber());
      } else if (type == TransitionType.STEP_STARTED || type == TransitionType.STEP_WAITING) {
        openStepsByNumber.put(step.execution().stepNumber(), step);
      }
      if (type == TransitionType.STEP_STARTED && step.task() != null) {
        getSelfAndAncestors().forEach(order -> order.taskStarts.add(step));
      }
    }
  }

  private Stream<OrderHistory> getSelfAndAncestors() {
    return Stream.iterate(this, Objects::nonNull, order -> order.parent);
  }

  private Stream<Transition.Execution> getInnermostSteps() {
    return openStepsByNumber.values().stream()
        .filter(step ->
            step.type() == TransitionType.STEP_WAITING
                || !StepKind.isBlockKind(step.execution().kind()))
        .map(Transition.OfStep::execution);
  }
}
