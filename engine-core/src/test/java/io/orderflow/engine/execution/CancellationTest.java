package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.partition.TestEngine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A cancelled or timed-out job keeps its group until it has stopped. */
class CancellationTest {
  private static final String CHILD = "steps: [{job: work}]";

  /**
   * Adds the order {@code de}, which enters the group and runs {@code body}, and {@code fr}, which
   * waits.
   */
  private static TestEngine createContendedGroup(String body, String child) {
    return createEngine(
            "steps: [{id: gate, group: key, steps: [{if: key == 'DE', then: [%s], else: [{job: other}]}]}]"
                .formatted(body))
        .deployWorkflow("child", child)
        .deployWorkflow("grandchild", CHILD)
        .addOrder("de", parseJson("{key: 'DE'}"))
        .addOrder("fr", parseJson("{key: 'FR'}"));
  }

  private static TestEngine createContendedGroup(String body) {
    return createContendedGroup(body, CHILD);
  }

  private static void assertGateIsHeld(TestEngine engine) {
    assertThat(engine.getOrdersAtStep("other")).isEmpty();
  }

  private static void assertGateWasReleased(TestEngine engine) {
    assertThat(engine.getOrdersAtStep("other")).containsExactly("fr");
    assertThat(engine.completeJob("fr", "other").getLeakedKeyPrefixes()).isEmpty();
  }

  private static OrderEvent createConfirmation(JobRequest request) {
    return request.createFailEvent(JobCancellation.FAILURE_CODE, "Stopped.", false);
  }

  private static List<String> listReasons(TestEngine engine) {
    return engine.getJobCancellations().stream().map(JobCancellation::reason).toList();
  }

  @Test
  void unprotectedOrderEndsAtOnceAndCancelsItsJob() {
    var engine = createEngine("steps: [{job: a, queue: q}]").addOrder("o").cancelOrder("o");

    assertThat(engine.getHistory("o"))
        .containsExactly("order.started", "step.started a", "step.cancelled a", "order.cancelled");
    assertThat(engine.getJobCancellations())
        .containsExactly(
            new JobCancellation(
                "job.cancelled",
                "o",
                engine.getJobRequests().getFirst().jobId(),
                "a",
                "q",
                "cancel"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{await: go}", "{job: work, cancel-grace: 0s}"})
  void groupWithoutAwaitedJobEndsAtOnce(String body) {
    var engine = createContendedGroup(body).cancelOrder("de");

    assertThat(engine.getHistory("de"))
        .doesNotContain("order.terminating")
        .endsWith("order.cancelled");
    assertGateWasReleased(engine);
  }

  @Test
  void answeredOrStoppedJobIsNotCancelled() {
    var engine =
        createEngine(
                "steps: [{parallel: [{job: a, retry: {attempts: 2, delay: 1h}}, {job: b}, {job: c}]}]")
            .sendEvent(new OrderEvent.StopJob("c", null))
            .addOrder("o")
            .failJob("o", "a")
            .completeJob("o", "b")
            .cancelOrder("o");

    assertThat(engine.getJobCancellations()).isEmpty();
  }

  @Test
  void cancelledOrderTerminatesUntilItsJobAnswers() {
    var engine =
        createContendedGroup("{parallel: [{job: work}, {await: go}]}")
            .sendEvent(new OrderEvent.Cancel("de", "e1", "Not needed."))
            .restart();
    assertThat(engine.getHistory("de")).endsWith("order.terminating", "step.cancelled go");
    assertGateIsHeld(engine);

    JobRequest request = engine.getPendingJobRequest("de", "work");
    engine.sendEvent(
        new OrderEvent.FailJob("de", "e2", request.jobId(), "Stopped.", "cancelled", true)
            .withReport(AttemptReport.of(null, null, "bye")));

    assertThat(engine.getHistory("de"))
        .endsWith("step.cancelled work", "step.cancelled gate", "order.cancelled");
    assertThat(engine.getTransitions())
        .filteredOn(transition -> transition.eventId() != null)
        .extracting(Transition::type)
        .containsExactly(TransitionType.ORDER_TERMINATING, TransitionType.STEP_CANCELLED);
    assertThat(engine.getStepTransitions("de", TransitionType.STEP_CANCELLED).get(1).report().log())
        .isEqualTo("bye");
    assertThat(engine.getFinalTransition("de").reason()).isEqualTo("Not needed.");
    assertGateWasReleased(engine);
  }

  @Test
  void resultWithinGraceCountsButStartsNothing() {
    var engine =
        createContendedGroup("{job: work}, {job: next}")
            .cancelOrder("de")
            .completeJob("de", "work", parseJson("{receipt: 1}"));

    assertThat(engine.getHistory("de"))
        .endsWith(
            "order.terminating", "step.completed work", "step.cancelled gate", "order.cancelled");
    assertThat(engine.getFinalTransition("de").variables().has("receipt")).isTrue();
    assertGateWasReleased(engine);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {job: work}                                | 30
          {job: work, cancel-grace: 5s}              | 5
          {steps: [{job: work}], cancel-grace: 2m}   | 120
          {call: child, cancel-grace: 5s}            | 5
          """)
  void graceCountsFromTheLastHeartbeat(String body, int graceSeconds) {
    var engine =
        createContendedGroup(body)
            .suspendOrder("de")
            .cancelOrder("de")
            .advanceSeconds(graceSeconds - 1);
    engine
        .sendHeartbeat(engine.getJobRequests().getFirst())
        .restart()
        .advanceSeconds(graceSeconds - 1);
    assertGateIsHeld(engine);

    assertThat(engine.advanceSeconds(2).getOutcome("de")).isEqualTo("cancelled");
    assertGateWasReleased(engine);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {job: work}                                      | false
          {job: work}                                      | true
          {call: child}                                    | false
          {call: child}                                    | true
          {foreach: i, in: '[1, 2]', steps: [{job: work}]} | true
          """)
  void forceEndsTheOrderAndItsChildrenAtOnce(String body, boolean terminating) {
    var engine = createContendedGroup(body);
    if (terminating) {
      engine.cancelOrder("de");
    }

    assertThat(engine.forceCancel("de").getOutcome("de")).isEqualTo("cancelled");
    assertThat(engine.getJobCancellations()).hasSameSizeAs(engine.getOrdersAtStep("work"));
    assertGateWasReleased(engine);
  }

  @Test
  void terminatingOrderAcceptsOnlyItsFirstDelete() {
    var engine = createContendedGroup("{job: work}").cancelOrder("de");
    var delete = new OrderEvent.Delete("de", null, null, null, null);
    engine
        .cancelOrder("de")
        .suspendOrder("de")
        .resumeOrder("de")
        .sendSignal("de", "go", null)
        .sendEvent(delete)
        .sendEvent(delete);
    assertThat(engine.getRejectionCodes()).hasSize(5).containsOnly(RejectionCode.WRONG_STATE);
    assertGateIsHeld(engine);

    assertThat(engine.advanceSeconds(31).getOutcome("de")).isEqualTo("deleted");
    assertThat(listReasons(engine)).containsExactly("cancel");
  }

  @Test
  void conditionalDeleteYieldsToAJobThatHasStarted() {
    var engine = createContendedGroup("{job: work}");
    JobRequest request = engine.getJobRequests().getFirst();
    long seq = engine.getHistory("de").size();
    engine
        .sendHeartbeat(request)
        .sendEvent(new OrderEvent.Delete("de", null, null, null, seq))
        .advanceSeconds(1);
    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.WRONG_STATE);

    engine
        .sendHeartbeat(request)
        .sendEvent(new OrderEvent.Delete("de", null, null, null, seq + 1))
        .advanceSeconds(1);
    assertThat(listReasons(engine)).containsExactly("delete");
    assertGateIsHeld(engine);
    assertThat(engine.respondToJob(request, CancellationTest::createConfirmation).getOutcome("de"))
        .isEqualTo("deleted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {job: work, timeout: 5s}                                       | {job: work}              | failed: timeout
          {try: [{job: work, timeout: 5s}], catch: [{noop: {}}]}         | {job: work}              | completed
          {try: [{call: child, timeout: 5s}], catch: [{noop: {}}]}       | {call: grandchild}       | completed
          {try: [{call: child}], catch: [{noop: {}}]}                    | {job: work, timeout: 5s} | completed
          {foreach: i, in: '[1]', steps: [{job: work}], timeout: 5s}     | {job: work}              | failed: timeout
          {group: '1', steps: [{job: work}], timeout: 5s}                | {job: work}              | failed: timeout
          {graph: {a: {job: work, on-success: [j]}, b: {sleep: 5s, on-success: [j]}, j: {join: one, cancel-rest: true, noop: {}}}} | {job: work} | completed
          """)
  void droppedJobKeepsTheGroupUntilItAnswers(String body, String childStep, String outcome) {
    var engine =
        createContendedGroup(body, "steps: [" + childStep + "]")
            .advanceSeconds(6)
            .restart()
            .advanceSeconds(20);
    assertThat(engine.getJobCancellations()).hasSize(1);
    assertGateIsHeld(engine);

    engine.respondToJob(
        engine.getJobRequests().getFirst(),
        request -> request.createCompleteEvent(parseJson("{late: 1}")));

    assertThat(engine.getOutcome("de")).isEqualTo(outcome);
    assertThat(engine.getFinalTransition("de").variables().has("late")).isFalse();
    assertGateWasReleased(engine);
  }

  @Test
  void retryStartsAtOnceWhileTheEarlierAttemptKeepsTheGroup() {
    var engine =
        createContendedGroup("{job: work, timeout: 5s, retry: 2}, {job: next}").advanceSeconds(6);
    engine
        .respondToJob(engine.getJobRequests().get(1), request -> request.createCompleteEvent(null))
        .completeJob("de", "next");
    assertThat(listReasons(engine)).containsExactly("timeout");
    assertGateIsHeld(engine);

    engine.respondToJob(engine.getJobRequests().getFirst(), CancellationTest::createConfirmation);

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.STALE_JOB);
    assertThat(engine.getOutcome("de")).isEqualTo("completed");
    assertGateWasReleased(engine);
  }

  @Test
  void joinStartsWhileItsCancelledRouteKeepsAGroup() {
    var engine =
        createEngine(
                """
                steps:
                  - graph:
                      slow: {group: '1', steps: [{job: a}], on-success: [j]}
                      fast: {job: b, on-success: [j]}
                      j: {join: one, cancel-rest: true, job: c}
                """)
            .addOrder("o")
            .completeJob("o", "b")
            .completeJob("o", "c");
    assertThat(listReasons(engine)).containsExactly("cancel-rest");
    assertThat(engine.getOutcome("o")).isEqualTo("live");

    assertThat(engine.restart().advanceSeconds(31).getHistory("o"))
        .endsWith("step.cancelled slow", "order.completed");
  }
}
