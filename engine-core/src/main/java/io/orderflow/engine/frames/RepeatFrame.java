package io.orderflow.engine.frames;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Step;

/**
 * Runs its body in a loop. Each iteration is a new frame, so it has no state from the previous one.
 */
final class RepeatFrame extends BlockFrame<Action.Repeat> {
  @JsonProperty("passes")
  int iterationCount;

  @JsonProperty("idlePasses")
  int idleIterationCount;

  @JsonProperty("waitsSeen")
  long lastWaitCount;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    iterationCount = 0;
    idleIterationCount = 0;
    onContinue(context);
  }

  @Override
  void onContinue(FrameContext context) {
    if (failure != null || !shouldRepeat(context)) {
      endStep(context, failure);
      return;
    }
    idleIterationCount = context.getWaitCount() == lastWaitCount ? idleIterationCount + 1 : 0;
    lastWaitCount = context.getWaitCount();
    String quotedCondition = Strings.quote(getAction().condition().source());
    Integer maxIterations = getAction().maxIterations();
    if (maxIterations != null && iterationCount >= maxIterations) {
      throw new StepFailedException(
          "max-passes",
          "The repeat has made its "
              + maxIterations
              + " passes, and "
              + quotedCondition
              + " is still "
              + !getAction().until()
              + ".");
    }
    if (maxIterations == null && idleIterationCount > OrderLimits.MAX_IDLE_ITERATIONS) {
      throw new StepFailedException(
          "endless-loop",
          "The repeat on "
              + quotedCondition
              + " made "
              + OrderLimits.MAX_IDLE_ITERATIONS
              + " consecutive passes without waiting. If that is intended, set 'max'.");
    }
    startChild(context, iterationCount++);
  }

  @Override
  public Step getChildStep(int iterationIndex) {
    return getAction().body();
  }

  private boolean shouldRepeat(FrameContext context) {
    if (getAction().until() && iterationCount == 0) {
      return true;
    }
    return context.getVariables().getScope(this).evaluateCondition(getAction().condition())
        != getAction().until();
  }
}
