package io.orderflow.engine.frames;

import io.orderflow.common.message.Failure;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.VariablePath;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Starts a child order and waits for it. The child is cancelled if the step ends first. */
public final class CallFrame extends Frame<Action.Call> {
  @Nullable String childId;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    childId = context.startChildOrder(this, getAction().workflow(), getAction().variables(), true);
  }

  public void onChildOrderEnded(
      FrameContext context, @Nullable Failure failure, ObjectNode variables) {
    childId = null;
    context.recordWait();
    runOrFail(
        context,
        () -> {
          VariablePath targetPath = getAction().into();
          if (failure == null && targetPath != null) {
            context
                .getVariables()
                .applyUpdates(this, List.of(new VariableUpdate(targetPath, variables)));
          }
          endStep(context, failure);
        });
  }

  @Override
  public void resendMessages(FrameContext context) {
    if (childId != null) {
      context.checkChildOrder(this, childId);
    }
  }

  @Override
  boolean hasProtectedWork(FrameContext context) {
    return childId != null && findProtectingFrame(context) != null;
  }

  @Override
  void cancelWork(FrameContext context, CancelReason reason) {
    if (childId != null) {
      context
          .getCancellations()
          .cancelChildOrder(
              context.createFrameRef(this),
              childId,
              hasProtectedWork(context) ? assignHolder(context, reason) : null);
      childId = null;
    }
  }

  public boolean isWaitingFor(String orderId) {
    return orderId.equals(childId);
  }
}
