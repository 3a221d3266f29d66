package io.orderflow.report.console.svg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.WorkflowOutline.Edge;
import io.orderflow.common.message.WorkflowOutline.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Lays out a graph in layers, with each node below all its predecessors. An edge that crosses a
 * layer gets a dummy node in it, so that no edge runs through a step.
 */
final class LayeredGraphLayout implements LayoutNode {
  private static final int LAYER_GAP = 64;
  private static final int MARGIN = 24;
  private static final int PORT_GAP = 24;

  /** A node in a layer: a step, or the dummy node of an edge. */
  private static final class LayerNode {
    final LayoutNode content;
    final List<LayerNode> predecessors = new ArrayList<>();
    final List<LayerNode> successors = new ArrayList<>();
    int layerIndex;
    int x;
    int y;

    LayerNode(LayoutNode content) {
      this.content = content;
    }

    double computeBarycenter() {
      return predecessors.stream().mapToInt(predecessor -> predecessor.x).average().orElse(0);
    }

    /**
     * Returns the x-coordinate at which the edge to or from {@code neighbor} attaches. Ports are
     * ordered like the {@code neighbors}.
     */
    int getPortX(List<LayerNode> neighbors, LayerNode neighbor) {
      long portIndex = neighbors.stream().filter(other -> other.x < neighbor.x).count();
      int gap = Math.min(PORT_GAP, content.width() / neighbors.size());
      return x + (int) (gap * (2 * portIndex - neighbors.size() + 1) / 2);
    }
  }

  /** The path that all edges between the same two nodes share. */
  private record EdgeRoute(List<Edge> edges, List<LayerNode> nodes) {}

  private final List<List<LayerNode>> layers = new ArrayList<>();
  private final List<EdgeRoute> routes = new ArrayList<>();
  private int width;
  private int height = MARGIN;

  LayeredGraphLayout(Node graph) {
    var nodesById = new LinkedHashMap<String, LayerNode>();
    graph
        .branches()
        .get(0)
        .steps()
        .forEach(element -> nodesById.put(element.id(), new LayerNode(LayoutNode.of(element))));
    List<Edge> edges =
        graph.edges().stream()
            .filter(element ->
                nodesById.containsKey(element.from()) && nodesById.containsKey(element.to()))
            .toList();
    assignLayers(nodesById, edges);
    nodesById.values().forEach(this::addToLayer);
    var edgesByEndpoints = new LinkedHashMap<List<String>, List<Edge>>();
    edges.forEach(element ->
        edgesByEndpoints
            .computeIfAbsent(List.of(element.from(), element.to()), _ -> new ArrayList<>())
            .add(element));
    edgesByEndpoints.forEach((endpoints, parallelEdges) ->
        addRoute(
            parallelEdges,
            requireNonNull(nodesById.get(endpoints.get(0))),
            requireNonNull(nodesById.get(endpoints.get(1)))));
    layers.forEach(this::positionLayer);
    height += MARGIN - LAYER_GAP;
  }

  @Override
  public int width() {
    return width;
  }

  @Override
  public int height() {
    return height;
  }

  @Override
  public void draw(Canvas canvas, int centerX, int top) {
    routes.forEach(route -> canvas.links().add(createLink(route, centerX, top)));
    for (List<LayerNode> layer : layers) {
      layer.forEach(node -> node.content.draw(canvas, centerX + node.x, top + node.y));
    }
  }

  /** Sets each node's layer to the length of the longest path to it, using Kahn's algorithm. */
  private static void assignLayers(Map<String, LayerNode> nodesById, List<Edge> edges) {
    Map<String, List<Edge>> edgesBySource =
        edges.stream().collect(Collectors.groupingBy(Edge::from));
    var inDegrees = new HashMap<String, Integer>();
    edges.forEach(edge -> inDegrees.merge(edge.to(), 1, Integer::sum));
    var readyIds = new ArrayDeque<>(nodesById.keySet());
    readyIds.removeIf(inDegrees::containsKey);
    while (!readyIds.isEmpty()) {
      String id = readyIds.remove();
      for (Edge edge : edgesBySource.getOrDefault(id, List.of())) {
        LayerNode target = requireNonNull(nodesById.get(edge.to()));
        target.layerIndex =
            Math.max(target.layerIndex, requireNonNull(nodesById.get(id)).layerIndex + 1);
        if (inDegrees.merge(edge.to(), -1, Integer::sum) == 0) {
          readyIds.add(edge.to());
        }
      }
    }
  }

  private void addToLayer(LayerNode node) {
    while (layers.size() <= node.layerIndex) {
      layers.add(new ArrayList<>());
    }
    layers.get(node.layerIndex).add(node);
  }

  private void addRoute(List<Edge> edges, LayerNode from, LayerNode to) {
    var nodes = new ArrayList<>(List.of(from));
    for (int layerIndex = from.layerIndex + 1; layerIndex < to.layerIndex; layerIndex++) {
      var dummyNode = new LayerNode(SequenceLayout.of(List.of()));
      dummyNode.layerIndex = layerIndex;
      addToLayer(dummyNode);
      nodes.add(dummyNode);
    }
    nodes.add(to);
    for (int i = 1; i < nodes.size(); i++) {
      nodes.get(i - 1).successors.add(nodes.get(i));
      nodes.get(i).predecessors.add(nodes.get(i - 1));
    }
    routes.add(new EdgeRoute(edges, nodes));
  }

  /**
   * Positions the nodes of {@code layer}, sorted by the barycenter of their predecessors to reduce
   * edge crossings.
   */
  private void positionLayer(List<LayerNode> layer) {
    layer.sort(Comparator.comparingDouble(LayerNode::computeBarycenter));
    int layerWidth = LayoutNode.getRowWidth(layer.stream().map(member -> member.content).toList());
    int left = -layerWidth / 2;
    for (LayerNode node : layer) {
      node.x = left + node.content.width() / 2;
      node.y = height;
      left += node.content.width() + GAP;
    }
    width = Math.max(width, layerWidth);
    height +=
        layer.stream().mapToInt(member -> member.content.height()).max().orElse(0) + LAYER_GAP;
  }

  private static Diagram.Link createLink(EdgeRoute route, int centerX, int top) {
    var path = new StringBuilder();
    Diagram.Label label = null;
    for (int i = 1; i < route.nodes().size(); i++) {
      LayerNode from = route.nodes().get(i - 1);
      LayerNode to = route.nodes().get(i);
      int fromX = centerX + from.getPortX(from.successors, to);
      int toX = centerX + to.getPortX(to.predecessors, from);
      int toY = top + to.y;
      if (i == 1) {
        path.append('M').append(fromX).append(' ').append(top + from.y + from.content.height());
        label =
            Canvas.createLabel(formatLabel(route.edges()), (fromX + toX) / 2, toY - LAYER_GAP / 2);
      }
      path.append('V').append(toY - LAYER_GAP);
      path.append(Canvas.formatCurve(fromX, toY - LAYER_GAP, toX, toY - 8)).append('V').append(toY);
    }
    boolean onSuccess = route.edges().stream().anyMatch(edge -> edge.on().equals("success"));
    String style = onSuccess ? Canvas.FLOW_STYLE : route.edges().get(0).on();
    return new Diagram.Link(path.toString(), style, true, label);
  }

  /** Joins the conditions of {@code edges}. A single unconditional success edge gets no label. */
  private static String formatLabel(List<Edge> edges) {
    String text =
        edges.stream()
            .map(edge -> requireNonNullElse(edge.condition(), "on " + edge.on()))
            .collect(Collectors.joining(" or "));
    return text.equals("on success") ? "" : text;
  }
}
