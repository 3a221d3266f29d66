package io.orderflow.engine.frames;

import io.orderflow.common.message.Failure;
import io.orderflow.engine.workflow.Action;
import org.jspecify.annotations.Nullable;

/** A step that runs child steps and records the first failure among them. */
abstract class BlockFrame<A extends Action> extends Frame<A> {
  @Nullable Failure failure;

  @Override
  void onChildEnded(FrameContext context, Frame<?> child, @Nullable Failure childFailure) {
    recordFirstFailure(childFailure);
  }

  @Override
  void onContinue(FrameContext context) {
    if (children.isEmpty()) {
      endStep(context, failure);
    }
  }

  @Override
  void releaseResources(FrameContext context) {
    failure = null;
  }

  final void recordFirstFailure(@Nullable Failure newFailure) {
    if (failure == null) {
      failure = newFailure;
    }
  }
}
