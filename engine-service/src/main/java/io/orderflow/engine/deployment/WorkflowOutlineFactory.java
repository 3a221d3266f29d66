package io.orderflow.engine.deployment;

import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.WorkflowOutline;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.GraphNode;
import io.orderflow.engine.workflow.Join;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.Workflow;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates the outline that the console uses to draw a workflow. */
final class WorkflowOutlineFactory {
  private static final int MAX_DETAIL_LENGTH = 120;
  private static final Map<StepKind, List<String>> BRANCH_LABELS =
      Map.of(StepKind.IF, List.of("then", "else"), StepKind.TRY, List.of("", "catch"));

  private WorkflowOutlineFactory() {}

  static WorkflowOutline of(Workflow workflow) {
    return new WorkflowOutline(workflow.name(), workflow.version(), toNodes(workflow.root()));
  }

  /**
   * Returns the node for {@code step}, or the nodes of its children if it is a block without an id.
   */
  private static List<WorkflowOutline.Node> toNodes(Step step) {
    return step.id().isEmpty()
        ? toNodeSequence(step.action().children())
        : List.of(toNode(step, ""));
  }

  private static List<WorkflowOutline.Node> toNodeSequence(List<Step> steps) {
    return steps.stream().flatMap(step -> toNodes(step).stream()).toList();
  }

  private static WorkflowOutline.Node toNode(Step step, String joinLabel) {
    Action action = step.action();
    String detail =
        Stream.of(joinLabel, action.formatDetail())
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("; "));
    return new WorkflowOutline.Node(
        step.id(),
        action.kind().getWireName(),
        Strings.truncate(detail, MAX_DETAIL_LENGTH),
        toBranches(action),
        action instanceof Action.Graph graph ? toEdges(graph) : List.of());
  }

  private static List<WorkflowOutline.Branch> toBranches(Action action) {
    List<Step> children = action.children();
    if (action instanceof Action.Graph graph) {
      return List.of(
          new WorkflowOutline.Branch(
              "",
              graph.nodes().stream()
                  .map(graphNode -> toNode(graphNode.step(), formatJoin(graphNode, graph)))
                  .toList()));
    }
    if (action instanceof Action.Sequence) {
      return List.of(new WorkflowOutline.Branch("", toNodeSequence(children)));
    }
    List<String> labels =
        BRANCH_LABELS.getOrDefault(action.kind(), Collections.nCopies(children.size(), ""));
    return IntStream.range(0, children.size())
        .mapToObj(i -> new WorkflowOutline.Branch(labels.get(i), toNodes(children.get(i))))
        .toList();
  }

  private static List<WorkflowOutline.Edge> toEdges(Action.Graph graph) {
    var edges = new LinkedHashSet<WorkflowOutline.Edge>();
    for (GraphNode node : graph.nodes()) {
      for (GraphNode.Edge edge : node.edges()) {
        if (edge.target() != null) {
          edges.add(
              new WorkflowOutline.Edge(
                  node.step().id(),
                  getStepId(edge.target(), graph),
                  edge.trigger().name().toLowerCase(Locale.ROOT),
                  edge.condition() == null
                      ? null
                      : Strings.truncate(edge.condition().source(), MAX_DETAIL_LENGTH)));
        }
      }
    }
    return List.copyOf(edges);
  }

  private static String getStepId(int nodeIndex, Action.Graph graph) {
    return graph.nodes().get(nodeIndex).step().id();
  }

  private static String formatJoin(GraphNode node, Action.Graph graph) {
    return switch (node.join()) {
      case Join.Count(int count) -> "join " + (count == 1 ? "one" : String.valueOf(count));
      case Join.Listed(var nodes) ->
          "join " + nodes.stream().map(nodeIndex -> getStepId(nodeIndex, graph)).toList();
      case Join.All _, Join.Active _ when node.inboundNodes().size() < 2 -> "";
      case Join.All _ -> "join all";
      case Join.Active _ -> "join active";
    };
  }
}
