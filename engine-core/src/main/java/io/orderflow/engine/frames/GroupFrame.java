package io.orderflow.engine.frames;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.Transition;
import io.orderflow.engine.lock.GroupLockMessage;
import io.orderflow.engine.variables.CopyOnWriteVariables;
import io.orderflow.engine.variables.JsonSizeValidator;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.VariablePath;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs its body after acquiring the group lock. The variables of the group key are immutable within
 * the body.
 */
final class GroupFrame extends BlockFrame<Action.Group> {
  private static final Comparator<JsonNode> VALUE_COMPARATOR =
      (left, right) ->
          (left.isNumber() && right.isNumber())
              ? left.decimalValue().compareTo(right.decimalValue())
              : left.equals(right) ? 0 : 1;

  /** Null until the lock has been requested. */
  @Nullable String key;

  @JsonProperty("inside")
  boolean acquired;

  /**
   * A snapshot of the variables in the key expression. Nested steps see these values even if a
   * parallel branch changes them.
   */
  @JsonProperty("pinned")
  List<VariableUpdate> keyVariables = List.of();

  @Override
  void onStart(FrameContext context) {
    key = null;
    acquired = false;
    stepId = step.id();
    VariableScope variableScope = context.getVariables().getScope(this);
    List<VariableUpdate> values = new ArrayList<>();
    for (VariablePath path : getAction().key().referencedPaths()) {
      JsonNode value = path.findValue(variableScope.variables()::get);
      if (value != null) {
        values.add(new VariableUpdate(path, value));
      }
    }
    JsonSizeValidator.validateSize(
        new CopyOnWriteVariables(Json.createObject()).applyUpdate(values).getVariables(),
        "The variables of the group's key",
        context.getLimits());
    keyVariables = values;
    key = variableScope.evaluateName(getAction().key());
    requestLock(context);
  }

  @Override
  void onQueued(FrameContext context) {
    if (!attemptReported) {
      context
          .getEmitter()
          .emitStepWaiting(this, Transition.Wait.of(Transition.Wait.GROUP, requireNonNull(key)));
    }
  }

  /**
   * Reports the step as waiting if the lock has been requested, because a started transition would
   * imply that it was acquired.
   */
  @Override
  void reportAttempt(FrameContext context) {
    if (key == null) {
      super.reportAttempt(context);
    } else {
      onQueued(context);
    }
  }

  @Override
  void onWaitEnded(FrameContext context) {
    if (acquired) {
      // Recovery repeats a grant that may have been lost.
      return;
    }
    acquired = true;
    context.getEmitter().emitStepStarted(this);
    startChild(context, 0);
  }

  @Override
  public void onSuspend(FrameContext context) {
    if (!acquired) {
      epoch++;
      context.markDirty(this);
      sendToLock(
          context,
          new GroupLockMessage.Suspend(getLockName(context), context.createFrameRef(this)));
    }
  }

  @Override
  public void onResume(FrameContext context) {
    if (!acquired) {
      requestLock(context);
    }
  }

  @Override
  public void resendMessages(FrameContext context) {
    if (context.isSuspended()) {
      onSuspend(context);
    } else {
      onResume(context);
    }
  }

  @Override
  void releaseResources(FrameContext context) {
    super.releaseResources(context);
    if (key != null) {
      sendToLock(
          context,
          new GroupLockMessage.Release(getLockName(context), context.createFrameRef(this)));
    }
  }

  @Override
  public void overlayVariables(CopyOnWriteVariables workingCopy, boolean forRequest) {
    workingCopy.applyUpdate(keyVariables);
  }

  @Override
  public void validateUpdates(List<VariableUpdate> updates, ObjectNode previousVariables) {
    for (VariablePath path : getAction().key().referencedPaths()) {
      List<VariableUpdate> overlappingUpdates =
          updates.stream().filter(update -> update.path().overlaps(path)).toList();
      JsonNode oldValue = path.findValue(previousVariables::get);
      JsonNode newValue =
          path.findValue(
              new CopyOnWriteVariables(previousVariables)
                      .applyUpdate(overlappingUpdates)
                      .getVariables()
                  ::get);
      if ((oldValue == null || newValue == null)
          ? !Objects.equals(oldValue, newValue)
          : !oldValue.equals(VALUE_COMPARATOR, newValue)) {
        throw new StepFailedException(
            "immutable-variable",
            Strings.quote(path.toString())
                + " cannot change inside the group "
                + Strings.quote(step.id())
                + ", whose key is made from it.");
      }
    }
  }

  @Override
  boolean protectsJobs() {
    return acquired;
  }

  @Override
  @Nullable String getGroupKey() {
    return key;
  }

  private void requestLock(FrameContext context) {
    Duration maxWait = getAction().maxWait();
    sendToLock(
        context,
        new GroupLockMessage.Acquire(
            getLockName(context),
            context.createFrameRef(this),
            requireNonNull(key),
            maxWait == null ? null : maxWait.toMillis()));
  }

  /**
   * Returns the lock name. It omits the version and the step's position, so that all versions of a
   * workflow share the lock.
   */
  private String getLockName(FrameContext context) {
    return GroupLockMessage.formatLockName(context.getRun().workflow(), step.id());
  }

  private static void sendToLock(FrameContext context, GroupLockMessage message) {
    context.sendMessage(message.lockName(), message);
  }
}
