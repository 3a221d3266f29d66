package io.orderflow.report.console.svg;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.WorkflowOutline;
import io.orderflow.common.message.WorkflowOutline.Branch;
import io.orderflow.common.message.WorkflowOutline.Edge;
import io.orderflow.common.message.WorkflowOutline.Node;
import java.awt.geom.Rectangle2D;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DiagramTest {
  private int stepCount;

  @Test
  void stepsAreDisjointInsideContainerAndBelowPredecessors() {
    for (int seed = 0; seed < 300; seed++) {
      stepCount = 0;
      List<Node> nodes = createRandomNodes(new Random(seed), 3);
      Diagram diagram = Diagram.of(new WorkflowOutline("w", "1", nodes));

      Map<String, Rectangle2D> boundsById =
          diagram.boxes().stream()
              .collect(
                  Collectors.toMap(
                      box -> box.step().id(),
                      box -> new Rectangle2D.Double(box.x(), box.y(), box.width(), box.height())));
      assertThat(boundsById).as("seed %d", seed).hasSize(stepCount);
      assertValidLayout(
          nodes, new Rectangle2D.Double(0, 0, diagram.width(), diagram.height()), boundsById, seed);
    }
  }

  @Test
  void edgesShowConditionAndErrorEdgesHaveErrorStyle() {
    var graph =
        new Node(
            "graph-1",
            "graph",
            "",
            List.of(
                new Branch(
                    "",
                    List.of(
                        createJobNode("check"), createJobNode("review"), createJobNode("ship")))),
            List.of(
                new Edge("check", "ship", "success", "score < 50"),
                new Edge("check", "review", "error", null),
                new Edge("review", "ship", "success", null),
                new Edge("review", "ship", "error", null),
                new Edge("ship", "noop", "error", null)));

    assertThat(Diagram.of(new WorkflowOutline("w", "1", List.of(graph))).links())
        .filteredOn(link -> link.label() != null)
        .extracting(link -> link.style() + ": " + link.label().text())
        .containsExactly("flow: score < 50", "error: on error", "flow: on success or on error");
  }

  private static void assertValidLayout(
      List<Node> siblings,
      Rectangle2D containerBounds,
      Map<String, Rectangle2D> boundsById,
      int seed) {
    for (Node node : siblings) {
      Rectangle2D bounds = boundsById.get(node.id());
      assertThat(containerBounds.contains(bounds))
          .as("seed %d: %s is inside", seed, node.id())
          .isTrue();
      assertThat(siblings)
          .as("seed %d", seed)
          .filteredOn(other -> boundsById.get(other.id()).intersects(bounds))
          .hasSize(1);
      for (Edge edge : node.edges()) {
        assertThat(boundsById.get(edge.to()).getMinY())
            .as("seed %d", seed)
            .isGreaterThan(boundsById.get(edge.from()).getMaxY());
      }
      assertValidLayout(
          node.branches().stream().flatMap(other -> other.steps().stream()).toList(),
          bounds,
          boundsById,
          seed);
    }
  }

  private List<Node> createRandomNodes(Random random, int depth) {
    return Stream.generate(() -> createRandomNode(random, depth))
        .limit(1 + random.nextInt(4))
        .toList();
  }

  private Node createRandomNode(Random random, int depth) {
    String id = "step-" + stepCount++;
    int kind = depth == 0 ? 0 : random.nextInt(4);
    if (kind < 2) {
      return createJobNode(id);
    }
    if (kind == 2) {
      var branches = Stream.generate(() -> new Branch("", createRandomNodes(random, depth - 1)));
      return new Node(id, "if", "", branches.limit(1 + random.nextInt(2)).toList(), List.of());
    }
    var children = new ArrayList<>(createRandomNodes(random, depth - 1));
    var edges = new ArrayList<Edge>();
    for (int to = 1; to < children.size(); to++) {
      for (int from = random.nextInt(to + 1); from < to; from++) {
        edges.add(new Edge(children.get(from).id(), children.get(to).id(), "success", null));
      }
    }
    Collections.shuffle(children, random);
    return new Node(id, "graph", "", List.of(new Branch("", children)), edges);
  }

  private static Node createJobNode(String id) {
    return new Node(id, "job", id, List.of(), List.of());
  }
}
