package io.orderflow.engine.frames;

import io.orderflow.engine.workflow.GraphNode;
import io.orderflow.engine.workflow.Join;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tracks whether each inbound edge of a graph node is pending, arrived or dead, and derives the
 * join decision. Updates and decisions take constant time.
 */
final class JoinState {
  enum JoinDecision {
    WAIT,
    START,
    SKIP,
    FAIL
  }

  private final GraphNode node;
  private final Set<Integer> pendingNodes;
  private final Set<Integer> deadNodes = new HashSet<>();
  private final Set<Integer> missingRequiredNodes;
  private boolean requiredNodeDead;
  private boolean predecessorFailed;

  /** Creates the state with all inbound edges pending. */
  JoinState(GraphNode node) {
    this.node = node;
    this.pendingNodes = new HashSet<>(node.inboundNodes());
    this.missingRequiredNodes =
        new HashSet<>(node.join() instanceof Join.Listed listed ? listed.nodes() : List.of());
  }

  void markArrived(int sourceNode) {
    pendingNodes.remove(sourceNode);
    missingRequiredNodes.remove(sourceNode);
  }

  void markDead(int sourceNode, boolean failed) {
    pendingNodes.remove(sourceNode);
    deadNodes.add(sourceNode);
    requiredNodeDead |= missingRequiredNodes.contains(sourceNode);
    predecessorFailed |= failed;
  }

  List<Integer> getPendingNodes() {
    return node.inboundNodes().stream().filter(pendingNodes::contains).toList();
  }

  List<Integer> getDeadNodes() {
    return node.inboundNodes().stream().filter(deadNodes::contains).toList();
  }

  boolean hasFailedPredecessor() {
    return predecessorFailed;
  }

  /** Returns the decision, which does not depend on the order of the updates. */
  JoinDecision getDecision() {
    int arrivedCount = node.inboundNodes().size() - pendingNodes.size() - deadNodes.size();
    if (arrivedCount == 0) {
      // Even an unsatisfiable join waits here, because it is skipped if all remaining edges are
      // dead too.
      return !pendingNodes.isEmpty()
          ? JoinDecision.WAIT
          : deadNodes.isEmpty() ? JoinDecision.START : JoinDecision.SKIP;
    }
    return switch (node.join()) {
      case Join.Count(int count) ->
          toDecision(arrivedCount + pendingNodes.size() < count, arrivedCount >= count);
      case Join.Listed _ -> toDecision(requiredNodeDead, missingRequiredNodes.isEmpty());
      case Join.Active _ -> toDecision(predecessorFailed, pendingNodes.isEmpty());
      case Join.All _ -> toDecision(!deadNodes.isEmpty(), pendingNodes.isEmpty());
    };
  }

  private static JoinDecision toDecision(boolean unsatisfiable, boolean satisfied) {
    return unsatisfiable ? JoinDecision.FAIL : satisfied ? JoinDecision.START : JoinDecision.WAIT;
  }
}
