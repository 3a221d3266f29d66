package io.orderflow.engine.frames;

import io.orderflow.engine.workflow.Action;

/** Runs one of two branches. */
final class IfFrame extends BlockFrame<Action.If> {
  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    startChild(
        context,
        context.getVariables().getScope(this).evaluateCondition(getAction().condition()) ? 0 : 1);
  }
}
