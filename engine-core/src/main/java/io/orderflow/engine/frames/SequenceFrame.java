package io.orderflow.engine.frames;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.engine.workflow.Action;

/** Runs its child steps sequentially, and stops at the first failure. */
final class SequenceFrame extends BlockFrame<Action.Sequence> {
  @JsonProperty("next")
  int nextIndex;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    nextIndex = 0;
    onContinue(context);
  }

  @Override
  void onContinue(FrameContext context) {
    if (failure == null && nextIndex < getAction().children().size()) {
      startChild(context, nextIndex++);
    } else {
      endStep(context, failure);
    }
  }
}
