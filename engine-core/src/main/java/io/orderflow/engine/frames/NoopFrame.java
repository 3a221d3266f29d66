package io.orderflow.engine.frames;

import io.orderflow.engine.workflow.Action;

/** Does nothing. */
final class NoopFrame extends Frame<Action.Noop> {
  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    completeStep(context);
  }
}
