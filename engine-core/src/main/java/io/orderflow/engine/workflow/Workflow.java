package io.orderflow.engine.workflow;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One compiled version of a workflow.
 *
 * @param root an unreported {@code Action.Sequence}
 */
public record Workflow(
    String name, String version, List<Variable> variables, List<Schedule> schedules, Step root) {

  /** A declared variable. A value in the order overrides {@code defaultValue}. */
  public record Variable(String name, boolean required, @Nullable JsonNode defaultValue) {}
}
