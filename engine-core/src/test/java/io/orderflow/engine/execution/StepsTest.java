package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.RejectionCode;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class StepsTest {
  @Test
  void runsStepsSequentiallyAndBranchesConcurrently() {
    var engine =
        createEngine(
            """
            steps:
              - job: a
              - parallel: [{job: b}, {job: c}]
              - job: d
            """);
    engine.addOrder("o").completeJob("o", "a");
    assertThat(engine.getPendingJobNames("o")).containsExactly("b", "c");

    engine.completeJob("o", "c").restart().completeJob("o", "b").completeJob("o", "d");
    assertThat(engine.getHistory("o"))
        .containsExactly(
            "order.started",
            "step.started a",
            "step.completed a",
            "step.started b",
            "step.started c",
            "step.completed c",
            "step.completed b",
            "step.started d",
            "step.completed d",
            "order.completed");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void mergesObjectsByFieldAndPreservesNumberPrecision() {
    var engine = createEngine("steps: [{job: a}]");
    engine
        .addOrder(
            "o",
            parseJson("{customer: {name: 'n', tags: [1, 2]}, price: 19.90, id: 9007199254740993}"))
        .restart();
    engine.completeJob("o", "a", parseJson("{customer: {tags: [3], paid: true}}"));

    assertThat(engine.getFinalTransition("o").variables())
        .hasToString(
            """
            {"customer":{"name":"n","tags":[3],"paid":true},"price":19.90,"id":9007199254740993}\
            """);
  }

  @Test
  void providedVariablesOverrideDefaultsAndRequiredVariablesAreEnforced() {
    var engine =
        createEngine(
            """
            variables: {country: {required: true}, channel: {default: web}, tier: {default: 1}}
            steps: [{noop: {}}]
            """);
    engine
        .addOrder("o", parseJson("{country: 'DE', tier: 2}"))
        .addOrder("bad", parseJson("{country: null}"));

    assertThat(engine.getFinalTransition("o").variables())
        .isEqualTo(parseJson("{country: 'DE', tier: 2, channel: 'web'}"));
    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.INVALID_VARIABLES);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void setsFieldsAndSelectsBranch() {
    var engine =
        createEngine(
            """
            steps:
              - set: {order.cents: '${price * 100}', label: '${orderId} on ${planDay}'}
              - if: order.cents == 1999
                then: [{job: yes, input: '${label}'}]
                else: [{job: no}]
            """);
    engine.addOrder("o", parseJson("{price: 19.99}"));

    assertThat(engine.getPendingJobRequest("o", "yes").input().asString())
        .isEqualTo("o on 2027-03-01");
    assertThat(engine.getPendingJobRequest("o", "yes").variables()).isNull();
  }

  @Test
  void expressionErrorFailsStepAndQuotesExpression() {
    var engine = createEngine("steps: [{if: missing > 1, then: [{job: a}]}]").addOrder("o");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: expression");
    assertThat(engine.getFinalTransition("o").error().message()).contains("missing > 1");
  }

  @Test
  void writingFieldOfStringFailsStep() {
    var engine =
        createEngine("steps: [{set: {order.paid: true}}]")
            .addOrder("o", parseJson("{order: 'A1'}"));

    assertThat(engine.getOutcome("o")).isEqualTo("failed: invalid-variables");
  }

  @Test
  void siblingsFinishBeforeBlockFails() {
    var engine = createEngine("steps: [{parallel: [{job: a}, {job: b}]}, {job: c}]");
    engine.addOrder("o").failJob("o", "a");
    assertThat(engine.getOutcome("o")).isEqualTo("live");

    engine.completeJob("o", "b");
    assertThat(engine.getOutcome("o")).isEqualTo("failed: broken");
    assertThat(engine.getPendingJobNames("o")).isEmpty();
  }

  @Test
  void caughtFailureIsHandledUnlessCatchFails() {
    var engine =
        createEngine(
            """
            steps:
              - try: [{job: a}]
                catch:
                  - set: {why: '${error.code}: ${error.message}'}
                  - {if: again, then: [{fail: gave up, code: final}]}
            """);
    engine
        .addOrder("o", parseJson("{again: false}"))
        .failJob("o", "a")
        .addOrder("p", parseJson("{again: true}"))
        .failJob("p", "a");

    assertThat(engine.getFinalTransition("o").variables())
        .isEqualTo(parseJson("{again: false, why: 'broken: a broke'}"));
    assertThat(engine.getOutcome("o")).isEqualTo("completed");
    assertThat(engine.getOutcome("p")).isEqualTo("failed: final");
  }

  @Test
  void retriesWithBackoffAndSameIdempotencyKey() {
    var engine = createEngine("steps: [{job: a, retry: {attempts: 3, delay: 5s, backoff: 2}}]");
    engine
        .addOrder("o")
        .failJob("o", "a")
        .advanceSeconds(5)
        .failJob("o", "a")
        .restart()
        .advanceSeconds(9);
    assertThat(engine.getPendingJobNames("o")).isEmpty();

    engine.advanceSeconds(1).failJob("o", "a");
    assertThat(engine.getHistory("o"))
        .containsExactly(
            "order.started",
            "step.started a",
            "step.waiting a",
            "step.started a",
            "step.waiting a",
            "step.started a",
            "step.failed a",
            "order.failed");
    assertThat(engine.getJobRequests()).extracting(JobRequest::attempt).containsExactly(1, 2, 3);
    assertThat(engine.getJobRequests()).extracting(JobRequest::jobId).doesNotHaveDuplicates();
    assertThat(engine.getJobRequests().stream().map(JobRequest::idempotencyKey).distinct())
        .hasSize(1);
  }

  @Test
  void nonRetryableJobFailureIsNotRetried() {
    var engine = createEngine("steps: [{job: a, retry: {attempts: 3}}]").addOrder("o");
    engine.respondToAllJobs(request -> request.createFailEvent("declined", "no funds", false));

    assertThat(engine.getOutcome("o")).isEqualTo("failed: declined");
  }

  @Test
  void stepSuspendedOnFailureRerunsOnResume() {
    var engine = createEngine("steps: [{job: a, on-failure: suspend}]");
    engine.addOrder("o").failJob("o", "a").restart().resumeOrder("o").completeJob("o", "a");

    assertThat(engine.getHistory("o"))
        .containsExactly(
            "order.started",
            "step.started a",
            "step.failed a",
            "order.suspended",
            "order.resumed",
            "step.started a",
            "step.completed a",
            "order.completed");
    assertThat(engine.getJobRequests().stream().map(JobRequest::idempotencyKey).distinct())
        .hasSize(1);
  }

  @Test
  void repeatsWhileOrUntilAndFailsAfterMaxIterations() {
    var engine =
        createEngine(
            """
            steps:
              - {repeat: [{set: {n: '${n + 1}'}}], while: n < 3}
              - {repeat: [{job: poll}], until: done, max: 2}
            """);
    engine
        .addOrder("o", parseJson("{n: 0, done: false}"))
        .completeJob("o", "poll")
        .completeJob("o", "poll", parseJson("{done: true}"));
    engine
        .addOrder("p", parseJson("{n: 7, done: false}"))
        .completeJob("p", "poll")
        .completeJob("p", "poll");

    assertThat(engine.getFinalTransition("o").variables())
        .isEqualTo(parseJson("{n: 3, done: true}"));
    assertThat(engine.getOutcome("p")).isEqualTo("failed: max-passes");
    assertThat(engine.getJobRequests())
        .extracting(JobRequest::idempotencyKey)
        .doesNotHaveDuplicates();
  }

  @Test
  void callWaitsForChildAndCancelPropagatesToChild() {
    var engine =
        createEngine("steps: [{call: child, variables: {n: 1}, into: result}]")
            .deployWorkflow("child", "steps: [{job: work}]");
    engine
        .addOrder("o")
        .respondToAllJobs(request -> request.createCompleteEvent(parseJson("{m: 2}")));
    assertThat(engine.getFinalTransition("o").variables())
        .isEqualTo(parseJson("{result: {n: 1, m: 2}}"));

    String childOrderId = engine.addOrder("p").getOrdersAtStep("work").get(0);
    assertThat(engine.cancelOrder("p").getOutcome(childOrderId)).isEqualTo("cancelled");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void cancelledChildFailsCallStep() {
    var engine =
        createEngine("steps: [{call: child}]")
            .deployWorkflow("child", "steps: [{job: work}]")
            .addOrder("o");
    engine.cancelOrder(engine.getOrdersAtStep("work").get(0));

    assertThat(engine.getOutcome("o")).isEqualTo("failed: child-cancelled");
  }

  @Test
  void adHocOrderOutlivesParentAndInheritsPlanDay() {
    var engine =
        createEngine("steps: [{sleep: 1d}, {add-order: child}]")
            .deployWorkflow("child", "steps: [{job: work, input: '${planDay}'}]");
    engine.addOrder("o").advanceTime(Duration.ofDays(1));

    assertThat(engine.getOutcome("o")).isEqualTo("completed");
    assertThat(engine.getPendingJobRequests())
        .singleElement()
        .satisfies(request -> assertThat(request.input().asString()).isEqualTo("2027-03-01"));
  }
}
