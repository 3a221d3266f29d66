package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.TransitionType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests long and wide workflows, whose frames have transient indexes that a restart discards. */
class LargeWorkflowTest {
  private static final int NODE_COUNT = 1000;

  @Test
  void chainDefinedInReverseRunsInEdgeOrder() {
    var engine =
        createGraphEngine(
            "n0: {job: work}\n"
                + generateLines(i -> "n%d: {job: work, on-success: [n%d]}".formatted(i + 1, i)));

    engine.addOrder("a").respondToAllJobs(request -> request.createCompleteEvent(null));

    assertThat(engine.getJobRequests().stream().map(JobRequest::step))
        .isEqualTo(
            IntStream.rangeClosed(0, NODE_COUNT).mapToObj(i -> "n" + (NODE_COUNT - i)).toList());
    assertThat(engine.getOutcome("a")).isEqualTo("completed");
  }

  @Test
  void chainStateDoesNotGrowWithCompletedNodes() {
    var engine =
        createGraphEngine(
            generateLines(i -> "n%d: {job: work, on-success: [n%d]}".formatted(i, i + 1))
                + "n%d: {job: ship}".formatted(NODE_COUNT));
    int initialBytes = getStoredBytes(engine.addOrder("a"));

    IntStream.range(0, NODE_COUNT).forEach(_ -> engine.completeJob("a", "work"));

    assertThat(engine.getPendingJobNames("a")).containsExactly("ship");
    assertThat(getStoredBytes(engine)).isBetween(initialBytes, initialBytes + 100);
  }

  @Test
  void wideJoinCountsEachPredecessorOnceAcrossRestart() {
    var engine =
        createFanInEngine("{join: " + (NODE_COUNT - 1) + ", cancel-rest: true, job: ship}")
            .addOrder("a");
    List<JobRequest> branches = engine.getPendingJobRequests();

    completeJobs(engine, branches.subList(0, NODE_COUNT / 2));
    completeJobs(engine.restart(), branches.subList(NODE_COUNT / 2, NODE_COUNT - 2));
    assertThat(engine.getOrdersAtStep("ship")).isEmpty();

    completeJobs(engine, branches.subList(NODE_COUNT - 2, NODE_COUNT - 1));
    assertThat(engine.getStepTransitions("a", TransitionType.STEP_CANCELLED)).hasSize(1);
    assertThat(engine.completeJob("a", "ship").getOutcome("a")).isEqualTo("completed");
  }

  @Test
  void wideJoinCancelsBranchesStartedBeforeRestart() {
    var engine = createFanInEngine("{join: one, cancel-rest: true, job: ship}").addOrder("a");

    engine.restart().completeJob("a", "work").completeJob("a", "ship");

    assertThat(engine.getStepTransitions("a", TransitionType.STEP_CANCELLED))
        .hasSize(NODE_COUNT - 1);
    assertThat(engine.getOutcome("a")).isEqualTo("completed");
  }

  @Test
  void wideParallelAcceptsEachResponseOnce() {
    var engine =
        createEngine("steps:\n  - parallel:\n" + generateLines(i -> "- job: work" + i).indent(6))
            .addOrder("a");
    List<JobRequest> branches = engine.getPendingJobRequests();

    completeJobs(engine, branches.subList(NODE_COUNT / 2, NODE_COUNT));
    completeJobs(engine, branches.subList(NODE_COUNT - 1, NODE_COUNT));
    completeJobs(engine.restart(), branches.subList(0, NODE_COUNT / 2));

    assertThat(engine.getRejections()).hasSize(1);
    assertThat(engine.getOutcome("a")).isEqualTo("completed");
  }

  /** Creates a graph in which each node has two edges to the join. */
  private static TestEngine createFanInEngine(String join) {
    return createGraphEngine(
        generateLines(i -> "n" + i + ": {job: work, on-success: [end], on-complete: [end]}")
            + "end: "
            + join);
  }

  private static TestEngine createGraphEngine(String nodes) {
    return createEngine("steps:\n  - graph:\n" + nodes.indent(6));
  }

  private static String generateLines(IntFunction<String> lineGenerator) {
    return IntStream.range(0, NODE_COUNT)
        .mapToObj(lineGenerator)
        .collect(Collectors.joining("\n", "", "\n"));
  }

  private static int getStoredBytes(TestEngine engine) {
    return engine.restart().partitionContexts.stream()
        .flatMap(partitionContext -> partitionContext.state.values().stream())
        .mapToInt(value -> value.length)
        .sum();
  }

  private static void completeJobs(TestEngine engine, List<JobRequest> requests) {
    requests.forEach(request ->
        engine.respondToJob(request, jobRequest -> jobRequest.createCompleteEvent(null)));
  }
}
