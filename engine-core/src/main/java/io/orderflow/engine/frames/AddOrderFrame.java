package io.orderflow.engine.frames;

import io.orderflow.engine.workflow.Action;

/** Starts an ad hoc order and completes without waiting for it. */
final class AddOrderFrame extends Frame<Action.AddOrder> {
  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    if (context.startChildOrder(this, getAction().workflow(), getAction().variables(), false)
        != null) {
      completeStep(context);
    }
  }
}
