package io.orderflow.engine.frames;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.Durations;
import io.orderflow.engine.messaging.FrameNotification;
import io.orderflow.engine.timer.TimerService;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.workflow.Action;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.StringNode;

/** Waits for a duration. */
final class SleepFrame extends Frame<Action.Sleep> {
  @JsonProperty("wakeUp")
  TimerService.@Nullable Timer sleepTimer;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    String durationText =
        context.getVariables().getScope(this).evaluateString(getAction().duration());
    Duration duration =
        Durations.parse(durationText)
            .orElseThrow(() ->
                VariableScope.createInvalidValueException(
                    getAction().duration(),
                    "a duration like " + Durations.FORMAT_DESCRIPTION,
                    StringNode.valueOf(durationText)));
    sleepTimer =
        context.scheduleNotification(
            this, context.getNow().plus(duration), FrameNotification.Type.WAIT_ENDED);
  }

  @Override
  void onWaitEnded(FrameContext context) {
    sleepTimer = null;
    context.recordWait();
    completeStep(context);
  }

  @Override
  void releaseResources(FrameContext context) {
    context.cancelTimer(sleepTimer);
    sleepTimer = null;
  }
}
