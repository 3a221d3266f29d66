package io.orderflow.engine.workflow;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A step in a graph. Nodes refer to each other by their index in the graph.
 *
 * @param inboundNodes the distinct nodes that have an edge to this one
 * @param join {@link Join#ALL} if there is at most one inbound node
 */
public record GraphNode(
    Step step, List<Edge> edges, List<Integer> inboundNodes, Join join, boolean cancelRemaining) {

  /** The outcome of a node for which an edge is evaluated. */
  public enum Trigger {
    SUCCESS,
    ERROR,
    COMPLETE
  }

  /**
   * An outbound edge. A null {@code target} stands for {@code noop}, which only marks a failure as
   * handled.
   */
  public record Edge(Trigger trigger, @Nullable Integer target, @Nullable Expression condition) {}

  GraphNode withStep(Step newStep) {
    return new GraphNode(newStep, edges, inboundNodes, join, cancelRemaining);
  }
}
