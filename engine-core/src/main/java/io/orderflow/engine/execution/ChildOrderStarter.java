package io.orderflow.engine.execution;

import com.google.common.collect.Sets;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.frames.ExecutionIds;
import io.orderflow.engine.frames.Frame;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.variables.InputValidator;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Workflow;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Starts a child order from a step. All validation happens here, while the parent step can still
 * fail.
 */
final class ChildOrderStarter {
  private ChildOrderStarter() {}

  /**
   * Returns the child's order id, or null if the parent was aborted because its recursion exceeded
   * a limit.
   */
  static @Nullable String startChildOrder(
      OrderExecution execution,
      Frame<?> frame,
      Expression workflowExpression,
      @Nullable Expression variablesExpression,
      boolean parentWaits) {
    VariableScope variableScope = execution.variableStore.getScope(frame);
    String name = variableScope.evaluateName(workflowExpression);
    Workflow workflow =
        execution
            .context
            .workflowProvider()
            .findCurrentVersion(name)
            .orElseThrow(() ->
                new StepFailedException(
                    "unknown-workflow", InputValidator.formatUnknownWorkflowMessage(name)));
    ObjectNode providedVariables =
        variablesExpression == null
            ? null
            : (ObjectNode)
                variableScope.evaluate(variablesExpression, JsonNode::isObject, "an object");
    ObjectNode resolvedVariables =
        InputValidator.resolveVariables(workflow, providedVariables, execution.context.limits());
    OrderState parent = execution.order;
    // A chain of ad hoc orders may be unbounded, provided that each order waits at least once.
    boolean startsNewChain = !parentWaits && parent.waitCount > 0;
    int depth = (parent.parentInfo == null || startsNewChain) ? 1 : parent.parentInfo.depth() + 1;
    Set<String> ancestorWorkflows = getAncestorWorkflows(parent);
    boolean isRecursive = ancestorWorkflows.contains(name);
    boolean isRecursionMember = isRecursive || canRecurse(execution, name, ancestorWorkflows);
    Failure recursionFailure =
        isRecursionMember
            ? RecursionCounter.findStopFailure(parent, execution.context.store())
            : null;
    if (recursionFailure != null) {
      // Abort the whole order, because a step failure could be retried or caught indefinitely.
      execution.terminateOrder(Termination.ofFailure(recursionFailure, null));
      return null;
    }
    if (isRecursive) {
      countRecursiveStart(execution, name, depth, startsNewChain);
    }
    int maxDepth = execution.context.limits().maxCallDepth();
    if (depth > maxDepth) {
      throw new StepFailedException(
          StepFailedException.TOO_LARGE,
          "Starting "
              + Strings.quote(name)
              + " would nest orders deeper than the limit of "
              + maxDepth
              + ".");
    }
    FrameRef frameRef = execution.createFrameRef(frame);
    var startMessage =
        new OrderMessage.StartOrder(
            isRecursionMember
                ? addRecursionMember(execution, frameRef)
                : ExecutionIds.formatId(frameRef),
            workflow.name(),
            workflow.version(),
            resolvedVariables,
            null,
            parent.planEpochDay,
            new ParentInfo(
                parent.orderId,
                parentWaits ? frameRef : null,
                depth,
                List.copyOf(ancestorWorkflows),
                isRecursionMember ? parent.recursionId : null),
            createJobSettings(execution, frame, parentWaits));
    execution.context.messageSender().send(startMessage.orderId(), startMessage);
    return startMessage.orderId();
  }

  private static OrderMessage.JobSettings createJobSettings(
      OrderExecution execution, Frame<?> frame, boolean parentWaits) {
    Duration cancelGrace = parentWaits ? frame.findCancelGrace(execution) : null;
    return new OrderMessage.JobSettings(
        execution.createIdempotencyKey(frame),
        parentWaits && frame.findProtectingFrame(execution) != null,
        cancelGrace == null ? null : cancelGrace.toMillis());
  }

  private static Set<String> getAncestorWorkflows(OrderState order) {
    Set<String> names = new LinkedHashSet<>();
    if (order.parentInfo != null && order.parentInfo.ancestorWorkflows() != null) {
      names.addAll(order.parentInfo.ancestorWorkflows());
    }
    names.add(order.workflow);
    return names;
  }

  /**
   * Returns whether the child can lead to a recursive start. Such a child joins its parent's
   * recursion, because otherwise each child would get a separate limit.
   */
  private static boolean canRecurse(
      OrderExecution execution, String name, Set<String> ancestorWorkflows) {
    return CallGraph.canReach(
        execution.context.workflowProvider(),
        name,
        execution.order.recursionId == null
            ? ancestorWorkflows
            : Sets.union(ancestorWorkflows, Set.of(name)));
  }

  private static void countRecursiveStart(
      OrderExecution execution, String name, int depth, boolean startsNewChain) {
    RecursionCounter counter = RecursionCounter.of(execution.order, execution.context.store());
    if (startsNewChain || execution.order.runId.equals(execution.order.recursionId)) {
      counter.startCount = 0;
    }
    counter.countStart(name, depth, execution.context.limits());
    counter.saveCounter(execution.order, execution.context.store());
  }

  /**
   * Increments the recursion's member count, and returns a child order id that this partition owns.
   */
  private static String addRecursionMember(OrderExecution execution, FrameRef frameRef) {
    RecursionCounter counter = RecursionCounter.of(execution.order, execution.context.store());
    counter.memberCount++;
    counter.saveCounter(execution.order, execution.context.store());
    return Stream.iterate(0, suffix -> suffix + 1)
        .map(suffix -> ExecutionIds.formatId(frameRef) + "." + suffix)
        .filter(execution.context.messageSender()::isLocal)
        .findFirst()
        .orElseThrow();
  }
}
