package io.orderflow.engine.frames;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.engine.workflow.Action;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Waits for one signal. */
public final class AwaitFrame extends Frame<Action.Await> {
  @JsonProperty("name")
  @Nullable String signalName;

  @JsonProperty("place")
  long queuePosition;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    String signal = context.getVariables().getScope(this).evaluateName(getAction().signal());
    ObjectNode bufferedVariables = context.getSignals().pollSignal(signal);
    if (bufferedVariables != null) {
      receiveSignal(context, bufferedVariables);
    } else {
      signalName = signal;
      queuePosition = context.getSignals().getWaitQueue(signal).add(context.createFrameRef(this));
    }
  }

  public void receiveSignal(FrameContext context, ObjectNode variables) {
    context.recordWait();
    runOrFail(
        context,
        () -> {
          context.getVariables().mergeResult(this, variables);
          completeStep(context, variables, null);
        });
  }

  @Override
  void releaseResources(FrameContext context) {
    if (signalName != null) {
      context.getSignals().getWaitQueue(signalName).removeIfPresent(queuePosition);
      signalName = null;
    }
  }
}
