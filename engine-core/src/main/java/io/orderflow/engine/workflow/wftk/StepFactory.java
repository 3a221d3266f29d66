package io.orderflow.engine.workflow.wftk;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.RetryPolicy;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates the steps of one wftk file. */
final class StepFactory {

  private final WorkflowBuilder builder;
  private final Map<String, Integer> nameCounts = new HashMap<>();

  StepFactory(WorkflowBuilder builder) {
    this.builder = builder;
  }

  /** Creates the step for {@code element}, with its {@code id} attribute if it has one. */
  Step createElementStep(XmlElement element, Action action) {
    return createStep(
        element.position(),
        element.getStrippedAttribute("id").isEmpty() ? null : element.getStrippedAttribute("id"),
        action);
  }

  /**
   * Creates a step whose id consists of {@code verb} and {@code path}, such as {@code read order}.
   */
  Step createNamedStep(SourcePosition position, String verb, VariablePath path, Action action) {
    String name = verb + " " + Strings.truncate(path.toString(), 200);
    int count = nameCounts.merge(name, 1, Integer::sum);
    return createStep(position, count == 1 ? name : name + " #" + count, action);
  }

  /** Creates an internal step that emits no transitions. */
  static Step createUnreportedStep(Action action) {
    return new Step("", false, action, null, RetryPolicy.NONE, false);
  }

  static List<Step> appendStep(List<Step> steps, Step lastStep) {
    return Stream.concat(steps.stream(), Stream.of(lastStep)).toList();
  }

  static Action createAssignAction(VariablePath target, Expression value) {
    return new Action.Assign(List.of(new Action.Assignment(target, value)));
  }

  private Step createStep(SourcePosition position, @Nullable String id, Action action) {

    RetryPolicy retryPolicy =
        action instanceof Action.Job ? BuiltinJobs.DEFAULT_RETRY_POLICY : RetryPolicy.NONE;
    return builder.createStep(position, id, action, null, retryPolicy, false, null);
  }
}
