package io.orderflow.engine.workflow.compiler;

import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.GraphNode;
import io.orderflow.engine.workflow.Join;
import io.orderflow.engine.workflow.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a graph from nodes that refer to each other by name, and validates its edges and joins.
 */
public final class GraphBuilder {
  private static final String NOOP_TARGET = "noop";

  /** An edge whose target name is not yet resolved. */
  public record NamedEdge(
      SourcePosition position,
      GraphNode.Trigger trigger,
      String targetName,
      @Nullable Expression condition) {}

  private record DeclaredNode(Step step, List<NamedEdge> edges) {}

  private record DeclaredJoin(
      SourcePosition position, Join join, List<String> listedNodes, boolean cancelRemaining) {}

  private final WorkflowBuilder builder;
  private final StepIdAssigner idAssigner;
  private final List<String> nodeNames = new ArrayList<>();
  private final List<DeclaredNode> nodes = new ArrayList<>();
  private final Map<String, Integer> indexesByName = new HashMap<>();
  private final Map<String, DeclaredJoin> joinsByName = new HashMap<>();
  private final List<Set<Integer>> inboundNodes = new ArrayList<>();

  GraphBuilder(WorkflowBuilder builder, StepIdAssigner idAssigner) {
    this.builder = builder;
    this.idAssigner = idAssigner;
  }

  public void addNode(String name, Step step, List<NamedEdge> edges) {
    idAssigner.registerGraphNode(step, name);
    indexesByName.put(name, nodes.size());
    nodeNames.add(name);
    nodes.add(new DeclaredNode(step, edges));
    inboundNodes.add(new LinkedHashSet<>());
  }

  /** Sets the join of {@code nodeName} to any kind except {@code Join.Listed}. */
  public void setJoin(
      String nodeName, SourcePosition position, Join join, boolean cancelRemaining) {
    joinsByName.put(nodeName, new DeclaredJoin(position, join, List.of(), cancelRemaining));
  }

  /** Sets the join of {@code nodeName} to wait for {@code listedNodes}. */
  public void setJoin(
      String nodeName, SourcePosition position, List<String> listedNodes, boolean cancelRemaining) {
    joinsByName.put(nodeName, new DeclaredJoin(position, Join.ALL, listedNodes, cancelRemaining));
  }

  public Action.Graph build() {
    List<List<GraphNode.Edge>> edges =
        IntStream.range(0, nodes.size()).mapToObj(this::resolveEdges).toList();
    var graphNodes = new ArrayList<GraphNode>();
    for (int i = 0; i < nodes.size(); i++) {
      DeclaredJoin declaredJoin = joinsByName.get(nodeNames.get(i));
      Join join = resolveJoin(i, declaredJoin);
      graphNodes.add(
          new GraphNode(
              nodes.get(i).step(),
              edges.get(i),
              List.copyOf(inboundNodes.get(i)),
              inboundNodes.get(i).size() > 1 ? join : Join.ALL,
              declaredJoin != null && declaredJoin.cancelRemaining()));
    }
    checkForCycle(graphNodes);
    return new Action.Graph(List.copyOf(graphNodes));
  }

  private List<GraphNode.Edge> resolveEdges(int sourceIndex) {
    var edges = new ArrayList<GraphNode.Edge>();
    for (NamedEdge edge : nodes.get(sourceIndex).edges()) {
      Integer target = indexesByName.get(edge.targetName());
      if (target != null) {
        inboundNodes.get(target).add(sourceIndex);
      } else if (!edge.targetName().equals(NOOP_TARGET) && !builder.isErrorLimitReached()) {
        builder.reportError(
            edge.position(),
            "this graph has no node %s. %s"
                .formatted(
                    Strings.quote(edge.targetName()),
                    SpellingSuggester.formatSuggestion(edge.targetName(), nodeNames, "Nodes")));
      }
      edges.add(new GraphNode.Edge(edge.trigger(), target, edge.condition()));
    }
    return List.copyOf(edges);
  }

  private Join resolveJoin(int nodeIndex, @Nullable DeclaredJoin declaredJoin) {
    Set<Integer> sources = inboundNodes.get(nodeIndex);
    String quotedName = Strings.quote(nodeNames.get(nodeIndex));
    if (declaredJoin == null) {
      if (sources.size() > 1) {
        builder.reportError(
            builder.getPosition(nodes.get(nodeIndex).step()),
            "%s has several inbound nodes, so it needs 'join': all, one, active, a number or a list. %s"
                .formatted(quotedName, describeInboundNodes(nodeIndex)));
      }
      return Join.ALL;
    }
    if (declaredJoin.join() instanceof Join.Count countJoin && countJoin.count() > sources.size()) {
      builder.reportError(
          declaredJoin.position(),
          "join waits for %d, but only %d can arrive at %s. %s"
              .formatted(
                  countJoin.count(), sources.size(), quotedName, describeInboundNodes(nodeIndex)));
    }
    var listedNodes = new LinkedHashSet<Integer>();
    for (String sourceName : declaredJoin.listedNodes()) {
      Integer sourceIndex = indexesByName.get(sourceName);
      if (sourceIndex != null && sources.contains(sourceIndex)) {
        listedNodes.add(sourceIndex);
      } else if (!builder.isErrorLimitReached()) {
        builder.reportError(
            declaredJoin.position(),
            "join lists %1$s, but no edge leads from %1$s to %2$s. %3$s"
                .formatted(Strings.quote(sourceName), quotedName, describeInboundNodes(nodeIndex)));
      }
    }
    return listedNodes.isEmpty() ? declaredJoin.join() : new Join.Listed(List.copyOf(listedNodes));
  }

  private String describeInboundNodes(int nodeIndex) {
    return "Inbound nodes: "
        + SpellingSuggester.formatList(
            inboundNodes.get(nodeIndex).stream().map(nodeNames::get).toList())
        + ".";
  }

  /**
   * Reports a cycle using Kahn's algorithm: it repeatedly removes nodes without inbound edges, and
   * any that remain are in or downstream of a cycle. Modifies {@code inboundNodes}.
   */
  private void checkForCycle(List<GraphNode> graph) {
    var rootNodes = new ArrayDeque<Integer>();
    IntStream.range(0, graph.size())
        .filter(i -> inboundNodes.get(i).isEmpty())
        .forEach(rootNodes::add);
    while (!rootNodes.isEmpty()) {
      Integer nodeIndex = rootNodes.remove();
      for (GraphNode.Edge edge : graph.get(nodeIndex).edges()) {
        Integer target = edge.target();
        if (target != null
            && inboundNodes.get(target).remove(nodeIndex)
            && inboundNodes.get(target).isEmpty()) {
          rootNodes.add(target);
        }
      }
    }
    IntStream.range(0, graph.size())
        .filter(i -> !inboundNodes.get(i).isEmpty())
        .findFirst()
        .ifPresent(this::reportCycleUpstreamOf);
  }

  private void reportCycleUpstreamOf(int startIndex) {
    var visitedNodes = new LinkedHashSet<Integer>();
    int nodeIndex = startIndex;
    while (visitedNodes.add(nodeIndex)) {
      nodeIndex = inboundNodes.get(nodeIndex).iterator().next();
    }
    var reversePath = new ArrayList<>(visitedNodes);
    List<Integer> cycle = reversePath.subList(reversePath.indexOf(nodeIndex), reversePath.size());
    Collections.reverse(cycle);
    cycle.add(0, nodeIndex);
    String cyclePath = cycle.stream().map(nodeNames::get).collect(Collectors.joining(" -> "));
    builder.reportError(
        builder.getPosition(nodes.get(nodeIndex).step()),
        "the edges form a cycle: %s. To run steps again, put them in a 'repeat'."
            .formatted(Strings.truncate(cyclePath, 400)));
  }
}
