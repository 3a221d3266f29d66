package io.orderflow.engine.frames;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.Failure;
import io.orderflow.engine.variables.CopyOnWriteVariables;
import io.orderflow.engine.variables.ReservedVariables;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.compiler.StepValidator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Runs a body, and the handler if the body fails. */
final class TryFrame extends BlockFrame<Action.Try> {
  @JsonProperty("caught")
  @Nullable Failure caughtFailure;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    caughtFailure = null;
    startChild(context, 0);
  }

  @Override
  void onContinue(FrameContext context) {
    if (failure != null && caughtFailure == null) {
      caughtFailure = failure;
      failure = null;
      startChild(context, 1);
    } else {
      endStep(context, failure);
    }
  }

  @Override
  public void overlayVariables(CopyOnWriteVariables workingCopy, boolean forRequest) {
    if (caughtFailure != null) {
      workingCopy.applyUpdate(VariableScope.createErrorUpdate(caughtFailure));
    }
  }

  @Override
  public void validateUpdates(List<VariableUpdate> updates, ObjectNode before) {
    for (VariableUpdate update : updates) {
      if (caughtFailure != null
          && update.path().getVariableName().equals(StepValidator.ERROR_VARIABLE)) {
        ReservedVariables.checkUnchanged(update, before::get);
      }
    }
  }
}
