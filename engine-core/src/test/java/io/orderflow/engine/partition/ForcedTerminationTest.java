package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.TransitionType;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Orders whose workflow is unavailable, or whose stored state cannot be decoded. */
class ForcedTerminationTest {
  private static final String EVERY_RESOURCE =
      """
      steps:
        - parallel:
            - {job: asked, queue: questions, timeout: 1d}
            - {id: held, job: stopped}
            - sql: select 1
            - {await: go}
            - {sleep: 1d}
            - {sync: meet, needs: {main: 9}}
            - {call: child}
            - {id: outer, group: key, steps: [{job: inside}]}
            - {foreach: i, in: '[1, 2]', steps: [{id: inner, group: key, steps: [{sleep: 1d}]}], collect: i, into: all}
      """;

  private static TestEngine createEngineWithOpenSteps() {
    return createEngine(EVERY_RESOURCE)
        .deployWorkflow("child", "steps: [{job: work}]")
        .sendEvent(new OrderEvent.StopJob("stopped", null))
        .addOrder("holder", parseJson("{key: 'DE'}").put("large", "x".repeat(2000)))
        .addOrder("waiter", parseJson("{key: 'FR'}"))
        .addOrder("paused", parseJson("{key: 'IT'}"))
        .suspendOrder("paused")
        .sendSignal("holder", "other", null);
  }

  private static void endAllOrders(TestEngine engine) {
    engine
        .cancelOrder("paused")
        .cancelOrder("waiter")
        .sendEvent(new OrderEvent.Delete("holder", null, null, null, null));

    assertThat(Stream.of("paused", "waiter", "holder").map(engine::getOutcome))
        .containsExactly("cancelled", "cancelled", "deleted");
    assertThat(engine.getFinalTransition("holder").variables().has("large")).isTrue();
    assertThat(engine.advanceSeconds(1).getLeakedKeyPrefixes()).isEmpty();
    assertThat(engine.sumCounters()).isZero();
  }

  /** Replaces text in the stored CBOR with text of the same length. */
  private static void replaceInOrders(TestEngine engine, String target, String replacement) {
    Stream.of("holder", "waiter", "paused")
        .forEach(id ->
            engine.rewriteOrder(
                id,
                bytes ->
                    new String(bytes, ISO_8859_1)
                        .replace(target, replacement)
                        .getBytes(ISO_8859_1)));
  }

  @Test
  void orderOfUnavailableWorkflowReleasesEverything() {
    var engine = createEngineWithOpenSteps();
    engine.workflowProvider.unavailable.add(MAIN_WORKFLOW);
    endAllOrders(engine);
  }

  @Test
  void forcedEndCancelsSameStepsAsInterpreter() {
    var forced = createEngineWithOpenSteps();
    forced.workflowProvider.unavailable.add(MAIN_WORKFLOW);

    assertThat(
            forced
                .cancelOrder("holder")
                .getStepTransitions("holder", TransitionType.STEP_CANCELLED))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("seq", "execution.attempt")
        .containsExactlyInAnyOrderElementsOf(
            createEngineWithOpenSteps()
                .forceCancel("holder")
                .getStepTransitions("holder", TransitionType.STEP_CANCELLED));
  }

  @Test
  void forcedEndCancelsSameJobsAsInterpreter() {
    var forced = createEngineWithOpenSteps();
    forced.workflowProvider.unavailable.add(MAIN_WORKFLOW);

    assertThat(forced.cancelOrder("holder").jobCancellations)
        .hasSize(4)
        .containsExactlyInAnyOrderElementsOf(
            createEngineWithOpenSteps().cancelOrder("holder").jobCancellations);
  }

  @Test
  void terminatingOrderOfUnavailableWorkflowReleasesEverything() {
    var engine =
        createEngine(
                "steps: [{group: '1', steps: [{parallel: [{job: a, run-timeout: 1h}, {call: child}]}]}]")
            .deployWorkflow("child", "steps: [{job: b}]")
            .addOrder("o");
    engine.sendHeartbeat(engine.getPendingJobRequest("o", "a")).cancelOrder("o");
    engine.workflowProvider.unavailable.add(MAIN_WORKFLOW);

    assertThat(engine.forceCancel("o").getOutcome("o")).isEqualTo("cancelled");
    assertThat(engine.jobCancellations).hasSize(2);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void orderWithUnknownFrameTypeReleasesEverything() {
    var engine = createEngineWithOpenSteps();
    engine.containsFaults = true;
    replaceInOrders(engine, "parallel", "unknown!");
    endAllOrders(engine);
    assertThat(engine.faults).hasSize(3);
  }

  @Test
  void groupFrameOfFirstReleaseReleasesItsGate() {
    var engine =
        createEngine("steps: [{group: key, steps: [{job: a}]}]")
            .addOrder("holder", parseJson("{key: 'DE'}").put("large", 1))
            .addOrder("waiter", parseJson("{key: 'FR'}"))
            .addOrder("paused", parseJson("{key: 'IT'}"))
            .suspendOrder("paused");
    replaceInOrders(engine, "stepId", "absent");
    engine.workflowProvider.unavailable.add(MAIN_WORKFLOW);
    endAllOrders(engine);
  }

  @Test
  void unreadableOrderIsRemovedByCancel() {
    var engine = createEngine("steps: [{job: a}]").addOrder("o");
    engine.containsFaults = true;
    engine.rewriteOrder("o", _ -> new byte[] {-1});

    assertThat(engine.cancelOrder("o").rejections)
        .singleElement()
        .extracting(Rejection::message)
        .asString()
        .contains("was removed");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
    assertThat(engine.sumCounters()).isZero();
  }

  @Test
  void callerIsNotifiedWhenUnavailableChildIsCancelled() {
    var engine =
        createEngine("steps: [{call: child}]")
            .deployWorkflow("child", "steps: [{job: a}]")
            .addOrder("o")
            .addOrder("p");
    engine.workflowProvider.unavailable.add("child");
    engine.cancelOrder(engine.jobRequests.getFirst().orderId()).cancelOrder("p");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: child-cancelled");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void inputsWaitUntilWorkflowIsAvailableAgain() {
    var engine =
        createEngine(
                "steps: [{parallel: [{job: a, timeout: 1m, retry: {attempts: 2, delay: 1h}}, {sleep: 1m}, {await: go}]}]")
            .deployWorkflow("other", "steps: [{job: b}]")
            .addOrder("o");
    engine.workflowProvider.unavailable.add(MAIN_WORKFLOW);
    int transitionCount = engine.getHistory("o").size();
    engine
        .failJob("o", "a")
        .sendSignal("o", "go", parseJson("{x: 1}"))
        .advanceSeconds(120)
        .restart();
    engine.addOrder("bystander", "other", null).completeJob("bystander", "b");
    assertThat(engine.getOutcome("bystander")).isEqualTo("completed");
    assertThat(engine.getHistory("o")).hasSize(transitionCount);

    engine.workflowProvider.unavailable.clear();
    engine
        .sendSignal("o", "late", null)
        .advanceSeconds(1)
        .advanceSeconds(3600)
        .completeJob("o", "a");

    assertThat(engine.getOutcome("o")).isEqualTo("completed");
    assertThat(engine.getFinalTransition("o").variables()).isEqualTo(parseJson("{x: 1}"));
    assertThat(engine.rejections).isEmpty();
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
    assertThat(engine.sumCounters()).isZero();
  }

  @Test
  void deferredEventIsRejectedWhenItsOrderIsCancelled() {
    var engine = createEngine("steps: [{job: a}]").addOrder("o");
    engine.workflowProvider.unavailable.add(MAIN_WORKFLOW);
    engine.completeJob("o", "a").cancelOrder("o");

    assertThat(engine.getOutcome("o")).isEqualTo("cancelled");
    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.STALE_JOB);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }
}
