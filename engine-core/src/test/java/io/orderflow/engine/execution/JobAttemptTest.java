package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.AttemptReport;
import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.partition.TestEngine;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Heartbeats, {@code run-timeout}, retry delays and attempt reports. */
class JobAttemptTest {
  private static Duration getRetryDelay(TestEngine engine, String orderId) {
    Transition.OfStep retry =
        engine.getStepTransitions(orderId, TransitionType.STEP_WAITING).getLast();
    return Duration.between(retry.at(), Instant.parse(retry.waiting().on()));
  }

  @Test
  void firstHeartbeatOfEachAttemptActivatesTheStep() {
    var engine = createEngine("steps: [{job: a, retry: 2}]").addOrder("o");
    JobRequest first = engine.getJobRequests().getFirst();
    engine
        .sendEvent(new OrderEvent.HeartbeatJob("o", null, first.jobId(), "w1", null))
        .restart()
        .sendHeartbeat(first)
        .failJob("o", "a")
        .advanceSeconds(1);
    engine
        .sendHeartbeat(first)
        .sendHeartbeat(engine.getJobRequests().getLast())
        .completeJob("o", "a")
        .sendHeartbeat(first);

    List<Transition.OfStep> activations =
        engine.getStepTransitions("o", TransitionType.STEP_ACTIVATED);
    assertThat(activations).extracting(step -> step.execution().attempt()).containsExactly(1, 2);
    assertThat(activations.getFirst().report().worker()).isEqualTo("w1");
    assertThat(engine.getRejectionCodes())
        .containsExactly(RejectionCode.STALE_JOB, RejectionCode.STALE_JOB);
  }

  @ParameterizedTest
  @CsvSource({"0, 60", "-4, 56", "-3000, 50", "3000, 60"})
  void runTimeoutCountsFromThePlausibleStart(int reportedOffsetSeconds, int remainingSeconds) {
    var engine =
        createEngine("steps: [{job: a, run-timeout: 1m}]").addOrder("o").advanceSeconds(3600);
    engine.sendEvent(
        new OrderEvent.HeartbeatJob(
            "o",
            null,
            engine.getJobRequests().getFirst().jobId(),
            null,
            engine.getCurrentTime().plusSeconds(reportedOffsetSeconds)));
    assertThat(engine.restart().advanceSeconds(remainingSeconds - 1).getOutcome("o"))
        .isEqualTo("live");

    assertThat(engine.advanceSeconds(2).getOutcome("o")).isEqualTo("failed: timeout");
    assertThat(engine.getJobCancellations())
        .extracting(JobCancellation::reason)
        .containsExactly("timeout");
  }

  @Test
  void answerCancelsTheRunTimeout() {
    var engine = createEngine("steps: [{job: a, run-timeout: 1m}]").addOrder("o");

    assertThat(
            engine
                .sendHeartbeat(engine.getJobRequests().getFirst())
                .completeJob("o", "a")
                .getLeakedKeyPrefixes())
        .isEmpty();
  }

  @Test
  void retryAfterReplacesOnlyTheNextDelay() {
    var engine =
        createEngine(
                "steps: [{job: a, retry: {attempts: 3, delay: 1s, backoff: 2, max-delay: 1m}}]")
            .addOrder("o");
    engine.respondToJob(
        engine.getPendingJobRequest("o", "a"),
        request ->
            new OrderEvent.FailJob("o", null, request.jobId(), "Busy.", null, true)
                .withRetryAfter(Duration.ofHours(1)));
    assertThat(engine.advanceSeconds(3599).getPendingJobNames("o")).isEmpty();

    assertThat(getRetryDelay(engine.advanceSeconds(2).failJob("o", "a"), "o")).hasSeconds(2);
  }

  @Test
  void jitterSpreadsDelaysBelowTheConfiguredOne() {
    var engine = createEngine("steps: [{job: a, retry: {attempts: 2, delay: 100s, jitter: 0.5}}]");
    LongSummaryStatistics seconds =
        IntStream.range(0, 100)
            .mapToObj(index -> "o" + index)
            .mapToLong(orderId ->
                getRetryDelay(engine.addOrder(orderId).failJob(orderId, "a"), orderId).toSeconds())
            .summaryStatistics();

    assertThat(seconds.getMin()).isBetween(50L, 55L);
    assertThat(seconds.getMax()).isBetween(95L, 100L);
  }

  @Test
  void logIsOnTheTransitionThatEndsItsAttempt() {
    var engine =
        createEngine("steps: [{try: [{job: a, retry: 2}], catch: [{job: b}]}, {noop: {}}]")
            .addOrder("o");
    Function<JobRequest, OrderEvent> worker =
        request ->
            (request.job().equals("a")
                    ? new OrderEvent.FailJob("o", null, request.jobId(), "Broke.", null, true)
                    : new OrderEvent.CompleteJob("o", null, request.jobId(), null))
                .withReport(AttemptReport.of(null, null, request.job() + request.attempt()));
    engine.respondToAllJobs(worker).advanceSeconds(1).respondToAllJobs(worker);

    assertThat(
            engine.getTransitions().stream()
                .filter(Transition.OfStep.class::isInstance)
                .map(Transition.OfStep.class::cast)
                .filter(step -> step.report() != null)
                .map(step -> step.type().getWireName() + " " + step.report().log()))
        .containsExactly("step.waiting a1", "step.failed a2", "step.completed b1");
  }
}
