package io.orderflow.engine.frames;

import io.orderflow.engine.workflow.Action;

/** Runs its child steps concurrently, and ends when all have ended. */
final class ParallelFrame extends BlockFrame<Action.Parallel> {
  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    for (int branchIndex = 0; branchIndex < getAction().children().size(); branchIndex++) {
      startChild(context, branchIndex);
    }
    onContinue(context);
  }
}
