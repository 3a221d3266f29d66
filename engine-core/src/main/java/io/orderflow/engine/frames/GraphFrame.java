package io.orderflow.engine.frames;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.variables.StepFailedException;
import io.orderflow.engine.variables.VariableScope;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.GraphNode;
import io.orderflow.engine.workflow.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs the nodes of a graph as their joins allow. Each node is started, skipped or failed once. */
final class GraphFrame extends BlockFrame<Action.Graph> {
  private static final String JOIN_UNSATISFIABLE = "join-unsatisfiable";

  private static final byte UNDECIDED = 0;
  private static final byte RUNNING = 1;
  private static final byte ENDED = 2;

  /**
   * The node failed and no edge handled the failure, or it was skipped because of such a failure.
   */
  private static final byte FAILED = 3;

  @JsonProperty("states")
  byte[] nodeStates = {};

  /** The edges taken to undecided nodes, encoded by {@link #encodeEdge}. */
  @JsonProperty("taken")
  TreeSet<Long> takenEdges = new TreeSet<>();

  /** The nodes whose inbound edges have changed since they were last evaluated. */
  private final transient TreeSet<Integer> dirtyNodes = new TreeSet<>();

  /** The incrementally updated state of each join whose decision was {@code WAIT}. */
  private final transient Map<Integer, JoinState> waitingJoins = new HashMap<>();

  private final transient Map<Integer, Frame<?>> runningFrames = new HashMap<>();

  /** False after decoding, until the three fields above are rebuilt from the stored fields. */
  private transient boolean indexed;

  @Override
  void onStart(FrameContext context) {
    context.getEmitter().emitStepStarted(this);
    nodeStates = new byte[getNodes().size()];
    takenEdges.clear();
    indexed = false;
    onContinue(context);
  }

  /** Evaluates the dirty nodes in definition order, and repeats until none is left. */
  @Override
  void onContinue(FrameContext context) {
    if (!indexed) {
      rebuildIndexes();
    }
    int nodeIndex = -1;
    while (!dirtyNodes.isEmpty()) {
      nodeIndex = requireNonNullElseGet(dirtyNodes.higher(nodeIndex), dirtyNodes::first);
      dirtyNodes.remove(nodeIndex);
      if (nodeStates[nodeIndex] == UNDECIDED) {
        evaluateJoin(context, nodeIndex);
      }
    }
    super.onContinue(context);
  }

  @Override
  void onChildEnded(FrameContext context, Frame<?> child, @Nullable Failure nodeFailure) {
    List<GraphNode.Edge> edges = new ArrayList<>();
    Failure conditionFailure =
        StepFailedException.catchFailure(
            () -> edges.addAll(getTakenEdges(context, child.childIndex, nodeFailure)));
    boolean handled = edges.stream().anyMatch(edge -> edge.trigger() == GraphNode.Trigger.ERROR);
    Failure unhandledFailure =
        conditionFailure != null ? conditionFailure : handled ? null : nodeFailure;
    // Prefer a node's own failure to a join failure, which is only a consequence of the path taken.
    if (unhandledFailure != null
        && !isJoinFailure(unhandledFailure)
        && failure != null
        && isJoinFailure(failure)) {
      failure = null;
    }
    recordFirstFailure(unhandledFailure);
    for (GraphNode.Edge edge : edges) {
      if (edge.target() != null && nodeStates[edge.target()] == UNDECIDED) {
        takenEdges.add(encodeEdge(child.childIndex, edge.target()));
      }
    }
    markNodeEnded(child.childIndex, unhandledFailure == null ? ENDED : FAILED);
  }

  @Override
  public Step getChildStep(int nodeIndex) {
    return getNodes().get(nodeIndex).step();
  }

  private List<GraphNode.Edge> getTakenEdges(
      FrameContext context, int nodeIndex, @Nullable Failure nodeFailure) {
    VariableScope baseScope = context.getVariables().getScope(this);
    VariableScope variableScope =
        nodeFailure == null ? baseScope : baseScope.withError(nodeFailure);
    GraphNode.Trigger excludedTrigger =
        nodeFailure == null ? GraphNode.Trigger.ERROR : GraphNode.Trigger.SUCCESS;
    return getNodes().get(nodeIndex).edges().stream()
        .filter(edge ->
            edge.trigger() != excludedTrigger
                && (edge.condition() == null || variableScope.evaluateCondition(edge.condition())))
        .toList();
  }

  private void rebuildIndexes() {
    waitingJoins.clear();
    runningFrames.clear();
    children.forEach(child -> runningFrames.put(child.childIndex, child));
    IntStream.range(0, nodeStates.length)
        .filter(nodeIndex -> nodeStates[nodeIndex] == UNDECIDED)
        .forEach(dirtyNodes::add);
    indexed = true;
  }

  private void evaluateJoin(FrameContext context, int nodeIndex) {
    JoinState joinState =
        requireNonNullElseGet(waitingJoins.get(nodeIndex), () -> createJoinState(nodeIndex));
    switch (joinState.getDecision()) {
      case WAIT -> {
        if (getNodes().get(nodeIndex).inboundNodes().size() > 1) {
          waitingJoins.put(nodeIndex, joinState);
        }
      }
      case SKIP -> skipNode(context, nodeIndex, joinState.hasFailedPredecessor() ? FAILED : ENDED);
      case FAIL ->
          startChild(context, nodeIndex)
              .failWithoutRetry(context, createUnsatisfiableFailure(nodeIndex, joinState));
      case START -> {
        if (getNodes().get(nodeIndex).cancelRemaining()) {
          cancelPredecessors(context, joinState.getPendingNodes());
        }
        setNodeState(nodeIndex, RUNNING);
        runningFrames.put(nodeIndex, startChild(context, nodeIndex));
      }
    }
  }

  private JoinState createJoinState(int nodeIndex) {
    var joinState = new JoinState(getNodes().get(nodeIndex));
    for (int from : getNodes().get(nodeIndex).inboundNodes()) {
      if (nodeStates[from] >= ENDED) {
        recordInboundEdge(joinState, from, nodeIndex);
      }
    }
    return joinState;
  }

  private void recordInboundEdge(JoinState joinState, int from, int to) {
    if (takenEdges.contains(encodeEdge(from, to))) {
      joinState.markArrived(from);
    } else {
      joinState.markDead(from, nodeStates[from] == FAILED);
    }
  }

  private void markNodeEnded(int nodeIndex, byte state) {
    setNodeState(nodeIndex, state);
    runningFrames.remove(nodeIndex);
    for (GraphNode.Edge edge : getNodes().get(nodeIndex).edges()) {
      Integer target = edge.target();
      if (target != null) {
        dirtyNodes.add(target);
        JoinState joinState = waitingJoins.get(target);
        if (joinState != null) {
          recordInboundEdge(joinState, nodeIndex, target);
        }
      }
    }
  }

  private void setNodeState(int nodeIndex, byte state) {
    if (nodeStates[nodeIndex] == UNDECIDED) {
      waitingJoins.remove(nodeIndex);
      getNodes()
          .get(nodeIndex)
          .inboundNodes()
          .forEach(from -> takenEdges.remove(encodeEdge(from, nodeIndex)));
    }
    nodeStates[nodeIndex] = state;
  }

  /** Cancels or skips {@code pendingNodes} and all their unfinished predecessors. */
  private void cancelPredecessors(FrameContext context, List<Integer> pendingNodes) {
    Deque<Integer> remainingNodes = new ArrayDeque<>(pendingNodes);
    while (!remainingNodes.isEmpty()) {
      int nodeIndex = remainingNodes.pop();
      if (nodeStates[nodeIndex] >= ENDED) {
        continue;
      }
      Frame<?> child = runningFrames.get(nodeIndex);
      if (child != null) {
        child.cancelStep(context, CancelReason.CANCEL_REST);
      }
      if (child != null && child.stepNumber != 0) {
        markNodeEnded(nodeIndex, ENDED);
      } else {
        skipNode(context, nodeIndex, ENDED);
      }
      remainingNodes.addAll(getNodes().get(nodeIndex).inboundNodes());
    }
  }

  private void skipNode(FrameContext context, int nodeIndex, byte state) {
    markNodeEnded(nodeIndex, state);
    context
        .getEmitter()
        .emitStepSkipped(
            FrameFactory.createFrame(
                getChildStep(nodeIndex), context.allocateFrameIds(1), nodeIndex, this, scopeId));
  }

  private Failure createUnsatisfiableFailure(int nodeIndex, JoinState joinState) {
    String deadNodeIds =
        joinState.getDeadNodes().stream()
            .map(from -> getChildStep(from).id())
            .collect(Collectors.joining(", "));
    return Failure.of(
        JOIN_UNSATISFIABLE,
        "The join at "
            + Strings.quote(getChildStep(nodeIndex).id())
            + " can no longer start. Dead routes: "
            + deadNodeIds
            + ".");
  }

  private static boolean isJoinFailure(Failure failure) {
    return failure.code().equals(JOIN_UNSATISFIABLE);
  }

  private long encodeEdge(int from, int to) {
    return (long) from * nodeStates.length + to;
  }

  private List<GraphNode> getNodes() {
    return getAction().nodes();
  }
}
