package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.TransitionType;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForEachTest {
  private static final String COLLECT_WORKFLOW =
      """
      steps:
        - foreach: line
          in: order.lines
          steps: [{job: price}]
          collect: line * factor
          into: totals
      """;

  @Test
  void collectsInItemOrderAndIsolatesIterationUpdates() {
    var engine =
        createEngine(COLLECT_WORKFLOW)
            .addOrder("o", parseJson("{order: {lines: [1, 2, 3], id: 7}}"));
    List<JobRequest> requests = engine.getPendingJobRequests();
    assertThat(requests.get(1).variables()).isEqualTo(parseJson("{order: {id: 7}, line: 2}"));

    for (int index : new int[] {2, 0, 1}) {
      engine
          .restart()
          .respondToJob(
              requests.get(index),
              request -> request.createCompleteEvent(parseJson("{factor: 10, order: {id: 8}}")));
    }
    assertThat(engine.getFinalTransition("o").variables())
        .isEqualTo(parseJson("{order: {lines: [1, 2, 3], id: 7}, totals: [10, 20, 30]}"));
    assertThat(engine.getStepTransitions("o", TransitionType.STEP_COMPLETED))
        .extracting(transition -> transition.execution().index())
        .containsExactly(2, 0, 1);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void emptyListCompletesImmediately() {
    var engine = createEngine(COLLECT_WORKFLOW).addOrder("o", parseJson("{order: {lines: []}}"));

    assertThat(engine.getFinalTransition("o").variables().get("totals")).isEmpty();
    assertThat(engine.getHistory("o")).containsExactly("order.started", "order.completed");
  }

  @Test
  void respectsConcurrencyAndStartsNoIterationAfterFailure() {
    var engine =
        createEngine("steps: [{foreach: i, in: '[1, 2, 3, 4]', concurrency: 2, steps: [{job: a}]}]")
            .addOrder("o");
    assertThat(engine.completeJob("o", "a").getPendingJobNames("o")).hasSize(2);
    assertThat(engine.failJob("o", "a").getPendingJobNames("o")).hasSize(1);

    assertThat(engine.completeJob("o", "a").getOutcome("o")).isEqualTo("failed: broken");
    assertThat(engine.getJobRequests()).hasSize(3);
  }

  @Test
  void cancelEndsAllIterationsOfNestedLoops() {
    var engine =
        createEngine(
            """
            steps:
              - foreach: row
                in: '[[1, 2], [3]]'
                steps: [{foreach: cell, in: row, steps: [{job: a, timeout: 1m}]}]
            """);
    engine.addOrder("o").restart().cancelOrder("o");

    assertThat(engine.getStepTransitions("o", TransitionType.STEP_CANCELLED)).hasSize(3);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }
}
