package io.orderflow.engine.lock;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.partition.TestEngine;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class GroupTest {
  private static final String CUSTOMS_WORKFLOW =
      """
      steps:
        - group: countryCode
          steps: [{job: customs}]
      """;

  private static ObjectNode withCountry(String countryCode) {
    return Json.createObject().put("countryCode", countryCode);
  }

  @Test
  void differentGroupKeyWaitsUntilGroupIsEmpty() {
    var engine =
        createEngine(CUSTOMS_WORKFLOW)
            .addOrder("a", withCountry("DE"))
            .addOrder("b", withCountry("FR"))
            .addOrder("c", withCountry("DE"));
    assertThat(engine.getOrdersAtStep("customs")).containsExactly("a", "c");

    engine.completeJob("a", "customs").restart().completeJob("c", "customs");
    assertThat(engine.getOrdersAtStep("customs")).containsExactly("b");
    assertThat(engine.getHistory("b"))
        .containsExactly(
            "order.started",
            "step.waiting countryCode",
            "step.started countryCode",
            "step.started customs");
    assertThat(engine.completeJob("b", "customs").getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void lockPassesToAllOrdersWithOldestWaitingKey() {
    var engine =
        createEngine(CUSTOMS_WORKFLOW)
            .addOrder("a", withCountry("DE"))
            .addOrder("b", withCountry(""))
            .addOrder("c", withCountry("IT"))
            .addOrder("d", withCountry(""));

    assertThat(engine.restart().completeJob("a", "customs").getOrdersAtStep("customs"))
        .containsExactly("b", "d");
  }

  @Test
  void endedHolderReleasesLockButCancelledWaiterDoesNot() {
    var engine =
        createEngine(CUSTOMS_WORKFLOW)
            .addOrder("a", withCountry("DE"))
            .addOrder("b", withCountry("FR"))
            .addOrder("c", withCountry("IT"))
            .addOrder("d", withCountry("NO"))
            .addOrder("e", withCountry("SE"));
    assertThat(engine.cancelOrder("b").getOrdersAtStep("customs")).containsExactly("a");
    assertThat(engine.failJob("a", "customs").getOrdersAtStep("customs")).containsExactly("c");
    assertThat(engine.cancelOrder("c").failJob("c", "customs").getPendingJobNames("d"))
        .containsExactly("customs");
    assertThat(
            engine
                .sendEvent(new OrderEvent.Delete("d", null, null, null, null))
                .failJob("d", "customs")
                .getPendingJobNames("e"))
        .containsExactly("customs");
  }

  @Test
  void suspendedHolderKeepsLockAndSuspendedWaiterKeepsPosition() {
    var engine =
        createEngine(CUSTOMS_WORKFLOW)
            .addOrder("a", withCountry("DE"))
            .addOrder("b", withCountry("FR"))
            .addOrder("c", withCountry("IT"))
            .addOrder("d", withCountry("NO"));
    assertThat(
            engine
                .suspendOrder("a")
                .suspendOrder("b")
                .completeJob("a", "customs")
                .getOrdersAtStep("customs"))
        .isEmpty();
    assertThat(engine.resumeOrder("a").getOrdersAtStep("customs")).containsExactly("c");
    assertThat(engine.resumeOrder("b").completeJob("c", "customs").getOrdersAtStep("customs"))
        .containsExactly("b");
  }

  @Test
  void timeoutBeforeLockGrantEmitsNoStepStarted() {
    var engine =
        createEngine("steps: [{group: countryCode, timeout: 5s, steps: [{job: customs}]}]");
    engine
        .pauseProcessing()
        .addOrder("a", withCountry("DE"))
        .suspendOrder("a")
        .resumeProcessing()
        .advanceSeconds(5);

    assertThat(engine.getHistory("a"))
        .containsExactly(
            "order.started",
            "order.suspended",
            "step.waiting countryCode",
            "step.failed countryCode");
  }

  @Test
  void jobCannotChangeGroupKeyVariables() {
    var engine =
        createEngine(CUSTOMS_WORKFLOW)
            .addOrder("same", withCountry("DE"))
            .addOrder("changed", withCountry("DE"));
    engine
        .completeJob("same", "customs", withCountry("DE"))
        .completeJob("changed", "customs", withCountry("FR"));

    assertThat(engine.getOutcome("same")).isEqualTo("completed");
    assertThat(engine.getOutcome("changed")).isEqualTo("failed: immutable-variable");
  }

  @Test
  void parallelBranchDoesNotChangeKeyVariablesWithinGroup() {
    var engine =
        createEngine(
            "steps: [{parallel: [{job: outside}, {group: countryCode, steps: [{job: first}, {job: second}]}]}]");
    engine
        .addOrder("o", withCountry("DE"))
        .completeJob("o", "outside", withCountry("FR"))
        .restart()
        .completeJob("o", "first");

    assertThat(engine.getPendingJobRequest("o", "second").variables()).isEqualTo(withCountry("DE"));
  }

  @Test
  void newOrdersWithCurrentKeyWaitAfterMaxWait() {
    var engine =
        createEngine("steps: [{group: countryCode, max-wait: 1m, steps: [{job: customs}]}]");
    engine
        .addOrder("a", withCountry("DE"))
        .addOrder("b", withCountry("FR"))
        .advanceSeconds(59)
        .addOrder("c", withCountry("DE"))
        .advanceSeconds(1)
        .addOrder("d", withCountry("DE"));
    assertThat(engine.getOrdersAtStep("customs")).containsExactly("a", "c");
    assertThat(
            engine
                .completeJob("a", "customs")
                .completeJob("c", "customs")
                .getOrdersAtStep("customs"))
        .containsExactly("b");
    assertThat(engine.completeJob("b", "customs").getOrdersAtStep("customs")).containsExactly("d");
  }

  @Test
  void ordersBlockedByMaxWaitAcquireLockWhenConflictingWaiterIsCancelled() {
    var engine =
        createEngine("steps: [{group: countryCode, max-wait: 1m, steps: [{job: customs}]}]");
    engine
        .addOrder("a", withCountry("DE"))
        .addOrder("b", withCountry("FR"))
        .advanceSeconds(60)
        .addOrder("c", withCountry("DE"))
        .cancelOrder("b");

    assertThat(engine.getOrdersAtStep("customs")).containsExactly("a", "c");
  }

  @Test
  void simultaneouslyScheduledOrdersAcquireLockOneKeyAtATime() {
    var engine = createEngine(CUSTOMS_WORKFLOW);
    for (int i = 0; i < 3000; i++) {
      engine.sendEvent(
          new OrderEvent.Add(
              "o" + i,
              null,
              MAIN_WORKFLOW,
              withCountry("K" + i % 3),
              TestEngine.START_TIME.plusSeconds(60),
              null));
    }
    for (int remainingKeys = 3; remainingKeys > 0; remainingKeys--) {
      List<JobRequest> holderRequests = engine.advanceSeconds(60).getPendingJobRequests();
      assertThat(holderRequests).hasSize(1000);
      assertThat(holderRequests.stream().map(JobRequest::variables).distinct()).hasSize(1);
      holderRequests.forEach(request ->
          engine.respondToJob(request, jobRequest -> jobRequest.createCompleteEvent(null)));
    }
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void newVersionWithInsertedStepSharesLock() {
    var engine = createEngine(CUSTOMS_WORKFLOW).addOrder("a", withCountry("DE"));
    engine
        .deployWorkflow(
            MAIN_WORKFLOW, CUSTOMS_WORKFLOW.replace("steps:\n", "steps:\n  - noop: {}\n"))
        .addOrder("b", withCountry("FR"));
    assertThat(engine.getOrdersAtStep("customs")).containsExactly("a");

    assertThat(engine.completeJob("a", "customs").getOrdersAtStep("customs")).containsExactly("b");
  }

  @Test
  void eachIterationAcquiresLockWithOwnComputedKey() {
    var engine =
        createEngine(
            """
            variables: {channel: {default: web}}
            steps:
              - foreach: zone
                in: zones
                steps: [{group: "channel + '-' + zone", steps: [{job: ship}]}]
            """);
    engine.addOrder("o", parseJson("{zones: [1, 2, 1]}"));

    assertThat(engine.getPendingJobNames("o")).hasSize(2);
    assertThat(engine.getStepTransitions("o", TransitionType.STEP_WAITING))
        .singleElement()
        .extracting(transition -> transition.execution().groupKey())
        .isEqualTo("web-2");
  }

  @Test
  void numberWithExtremeExponentFailsOnlyItsOwnOrder() {
    var engine = createEngine("steps: [{group: k, steps: [{job: a}]}]");

    engine
        .addOrder("extreme", parseJson("{k: 100e2147483647}"))
        .addOrder("normal", parseJson("{k: 'DE'}"));

    assertThat(engine.getOutcome("extreme")).isEqualTo("failed: expression");
    assertThat(engine.getOrdersAtStep("a")).containsExactly("normal");
  }
}
