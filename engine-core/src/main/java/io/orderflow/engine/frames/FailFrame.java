package io.orderflow.engine.frames;

import io.orderflow.common.message.Failure;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;

/** Fails with the step's code and message. */
final class FailFrame extends Frame<Action.Fail> {
  @Override
  void onStart(FrameContext context) {
    VariableScope variableScope = context.getVariables().getScope(this);
    Expression code = getAction().code();
    failStep(
        context,
        Failure.of(
            code == null ? "failed" : variableScope.evaluateString(code),
            variableScope.evaluateString(getAction().message())));
  }
}
