package io.orderflow.engine.frames;

import io.orderflow.common.message.Transition;
import io.orderflow.engine.barrier.BarrierCheck;
import io.orderflow.engine.barrier.BarrierMessage;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import org.jspecify.annotations.Nullable;

/** Waits at a barrier for orders of other workflows. */
final class SyncFrame extends Frame<Action.Sync> {
  /** Null unless the step is registered at the barrier. */
  @Nullable String session;

  @Override
  void onStart(FrameContext context) {
    Expression expression = getAction().session();
    session =
        expression == null
            ? context.getPlanDay().toString()
            : context.getVariables().getScope(this).evaluateName(expression);
    context
        .getEmitter()
        .emitStepWaiting(
            this,
            new Transition.Wait(
                Transition.Wait.SYNC, getAction().name(), session, getAction().needs()));
    sendToBarrier(context, BarrierMessage.Operation.ARRIVE);
  }

  /**
   * Schedules the step's completion. A match is final, so an order that was suspended in the
   * meantime completes the step on resume.
   */
  @Override
  void onWaitEnded(FrameContext context) {
    session = null;
    cancelTimer(context);
    context.recordWait();
    context.scheduleFrame(this);
  }

  @Override
  void onContinue(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    completeStep(context);
  }

  @Override
  public void onSuspend(FrameContext context) {
    sendToBarrier(context, BarrierMessage.Operation.SUSPEND);
  }

  @Override
  public void onResume(FrameContext context) {
    sendToBarrier(context, BarrierMessage.Operation.RESUME);
  }

  @Override
  public void resendMessages(FrameContext context) {
    if (session != null) {
      sendToBarrier(
          context,
          context.isSuspended()
              ? BarrierMessage.Operation.SUSPEND
              : BarrierMessage.Operation.RESUME);
      context.sendMessage(
          BarrierMessage.formatAddress(getAction().name(), session),
          new BarrierCheck(context.createFrameRef(this)));
    }
  }

  /** Arrives again. A match that was not lost has cleared {@code session} before this reply. */
  @Override
  void onNotRegistered(FrameContext context) {
    epoch++;
    sendToBarrier(context, BarrierMessage.Operation.ARRIVE);
    if (context.isSuspended()) {
      onSuspend(context);
    }
  }

  @Override
  void releaseResources(FrameContext context) {
    sendToBarrier(context, BarrierMessage.Operation.LEAVE);
    session = null;
  }

  private void sendToBarrier(FrameContext context, BarrierMessage.Operation operation) {
    if (session != null) {
      var message =
          new BarrierMessage(
              operation,
              getAction().name(),
              session,
              context.getRun().workflow(),
              getAction().needs(),
              context.createFrameRef(this));
      context.sendMessage(message.toAddress(), message);
    }
  }
}
