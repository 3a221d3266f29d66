package io.orderflow.engine.frames;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.variables.JsonSizeValidator;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.Action;
import java.util.ArrayList;
import java.util.List;

/** Assigns variables atomically: if one assignment fails, none is applied. */
final class AssignFrame extends Frame<Action.Assign> {
  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    VariableScope variableScope = context.getVariables().getScope(this);
    List<VariableUpdate> updates = new ArrayList<>();
    for (Action.Assignment assignment : getAction().assignments()) {
      var update =
          new VariableUpdate(assignment.target(), variableScope.evaluate(assignment.value()));
      JsonSizeValidator.validateSize(
          update.value(),
          "The value of " + Strings.quote(update.path().toString()),
          context.getLimits());
      updates.add(update);
      variableScope = variableScope.withUpdate(update);
    }
    context.getVariables().applyUpdates(this, updates);
    completeStep(context);
  }
}
