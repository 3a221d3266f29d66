package io.orderflow.engine.frames;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.RejectionReason;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.variables.JsonSizeValidator;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.TaskResultValidator;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.workflow.Action;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Waits for a user to complete a task. */
public final class TaskFrame extends Frame<Action.Task> {
  @Nullable String agent;
  @Nullable String claimant;

  @Override
  void onStart(FrameContext context) {
    VariableScope variableScope = context.getVariables().getScope(this);
    Action.Task task = getAction();
    claimant = null;
    String agentName = task.agent() == null ? "" : variableScope.evaluateName(task.agent());
    // No event can have a blank user, so a blank agent leaves the task open to its role.
    agent = agentName.isBlank() ? null : agentName;
    String role = task.role() == null ? null : variableScope.evaluateName(task.role());
    JsonNode data = task.data() == null ? null : variableScope.evaluate(task.data());
    if (data != null) {
      JsonSizeValidator.validateSize(data, "The task's data", context.getLimits());
    }
    String label =
        Strings.truncate(variableScope.evaluateString(task.label()), OrderLimits.MAX_NAME_LENGTH);
    context
        .getEmitter()
        .emitTaskTransition(
            TransitionType.STEP_STARTED,
            this,
            new Transition.Task(
                ExecutionIds.formatId(context.createFrameRef(this)),
                label,
                role,
                agent,
                data,
                task.fields(),
                null));
  }

  /** Applies {@code event}. Returns the rejection reason, or null if the event was applied. */
  public @Nullable RejectionReason applyEvent(FrameContext context, OrderEvent.ForTask event) {
    if (agent != null && agent.isBlank()) {
      // The first release stored blank agents.
      agent = null;
    }
    String owner = agent != null ? agent : claimant;
    if (owner != null && !owner.equals(event.user())) {
      return RejectionCode.NOT_ALLOWED.withMessage(
          "The task is "
              + (agent != null ? "assigned to " : "claimed by ")
              + Strings.quote(owner)
              + ", not "
              + Strings.quote(event.user())
              + ".");
    }
    var taskDetails = Transition.Task.ofUserAction(event.taskId(), event.user());
    return switch (event) {
      case OrderEvent.CompleteTask completion ->
          applyResult(
              context,
              requireNonNullElse(completion.variables(), Json.createObject()),
              taskDetails);
      case OrderEvent.ClaimTask _ -> setClaimant(context, event.user(), taskDetails);
      case OrderEvent.ReleaseTask _ -> setClaimant(context, null, taskDetails);
    };
  }

  /** Claims the task for {@code user}, or releases it if {@code user} is null. */
  private @Nullable RejectionReason setClaimant(
      FrameContext context, @Nullable String user, Transition.Task taskDetails) {
    boolean isClaim = user != null;
    if (!isClaim && claimant == null) {
      return RejectionCode.WRONG_STATE.withMessage(
          "The task is not claimed, so it cannot be released.");
    }
    claimant = user;
    context
        .getEmitter()
        .emitTaskTransition(
            isClaim ? TransitionType.TASK_CLAIMED : TransitionType.TASK_RELEASED,
            this,
            taskDetails);
    return null;
  }

  /**
   * Completes the task. An invalid result is rejected and the task stays open, so that the user can
   * correct it.
   */
  private @Nullable RejectionReason applyResult(
      FrameContext context, ObjectNode submittedResult, Transition.Task taskDetails) {
    Failure failure =
        StepFailedException.catchFailure(() -> {
          JsonSizeValidator.validateSize(submittedResult, "The task's answer", context.getLimits());
          ObjectNode result =
              new TaskResultValidator(getAction().fields()).validateResult(submittedResult);
          context.getVariables().mergeResult(this, result);
          context.recordWait();
          completeStep(context, result, taskDetails);
        });
    return failure == null ? null : StepFailedException.toRejectionReason(failure);
  }
}
