package io.orderflow.engine.frames;

import io.orderflow.engine.variables.ResultBudget;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.variables.VariableUpdate;
import io.orderflow.engine.workflow.VariablePath;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Reads and writes the variables that are visible to a step. */
public interface StepVariables {
  VariableScope getScope(Frame<?> frame);

  /**
   * Returns the variables visible to {@code frame}, except the lists that enclosing loops iterate
   * over.
   */
  ObjectNode getRequestVariables(Frame<?> frame);

  /** Merges the {@code result} of a job, a task or a signal into the variables. */
  void mergeResult(Frame<?> frame, @Nullable ObjectNode result);

  /** Applies all {@code updates}, or throws {@code StepFailedException} and applies none. */
  void applyUpdates(Frame<?> frame, List<VariableUpdate> updates);

  /** Returns the largest value that {@code frame} can store at {@code into}. */
  ResultBudget computeResultBudget(Frame<?> frame, VariablePath into);
}
