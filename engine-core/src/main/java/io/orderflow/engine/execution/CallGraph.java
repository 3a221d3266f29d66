package io.orderflow.engine.execution;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Iterables;
import com.google.common.graph.Traverser;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.WorkflowProvider;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The static call graph of workflows, built from the literal workflow names in {@code call} and
 * {@code add-order} steps.
 */
final class CallGraph {
  /**
   * Caches the callees of each workflow version, because they are needed whenever a child order
   * starts.
   */
  private static final LoadingCache<Workflow, List<String>> CALLEE_CACHE =
      CacheBuilder.newBuilder()
          .weakKeys()
          .build(
              CacheLoader.from(workflow ->
                  workflow.root().flatten().flatMap(CallGraph::getCallees).distinct().toList()));

  private CallGraph() {}

  /**
   * Returns whether an order of {@code workflow} can start, directly or transitively, an order of
   * one of {@code targets}.
   */
  static boolean canReach(WorkflowProvider workflowProvider, String workflow, Set<String> targets) {
    Traverser<String> graph = Traverser.forGraph(name -> getCallees(workflowProvider, name));
    return Iterables.any(
        graph.breadthFirst(getCallees(workflowProvider, workflow)), targets::contains);
  }

  private static List<String> getCallees(WorkflowProvider workflowProvider, String name) {
    return workflowProvider
        .findCurrentVersion(name)
        .map(CALLEE_CACHE::getUnchecked)
        .orElse(List.of());
  }

  private static Stream<String> getCallees(Step step) {
    if (step.action() instanceof Action.Call call) {
      return Stream.of(call.workflow().source());
    }
    return step.action() instanceof Action.AddOrder addOrder
        ? Stream.of(addOrder.workflow().source())
        : Stream.empty();
  }
}
