package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ControlTest {
  private static final String TWO_JOBS = "steps: [{job: a}, {job: b}]";

  @Test
  void suspendedOrderAcceptsResultsButStartsNoStep() {
    var engine =
        createEngine(TWO_JOBS)
            .addOrder("o")
            .suspendOrder("o")
            .suspendOrder("o")
            .completeJob("o", "a", parseJson("{x: 1}"));
    assertThat(engine.getPendingJobNames("o")).isEmpty();

    engine.restart().resumeOrder("o").resumeOrder("o");
    assertThat(engine.getPendingJobRequest("o", "b").variables()).isEqualTo(parseJson("{x: 1}"));
    assertThat(engine.getRejectionCodes())
        .containsExactly(RejectionCode.WRONG_STATE, RejectionCode.WRONG_STATE);
  }

  @Test
  void cancelEndsAllOpenStepsWithoutRunningCatch() {
    var engine = createEngine("steps: [{id: guard, try: [{job: a}], catch: [{job: undo}]}]");
    engine.addOrder("o").sendEvent(new OrderEvent.Cancel("o", "e1", "no longer wanted"));

    assertThat(engine.getHistory("o"))
        .endsWith("step.cancelled a", "step.cancelled guard", "order.cancelled");
    assertThat(engine.getTransitions())
        .filteredOn(transition -> "e1".equals(transition.eventId()))
        .containsExactly(engine.getFinalTransition("o"));
  }

  @Test
  void repeatedAddIsRejectedWhileLiveAndWithinDuplicateWindow() {
    var engine = createEngine("steps: [{job: a}]").deployWorkflow("other", TWO_JOBS);
    var secondRun = new OrderEvent.Add("o", null, MAIN_WORKFLOW, null, null, "2");
    engine
        .addOrder("o")
        .addOrder("o")
        .sendEvent(secondRun)
        .addOrder("o", "other", Json.createObject());
    engine
        .completeJob("o", "a")
        .advanceTime(Duration.ofHours(23))
        .restart()
        .addOrder("o")
        .sendEvent(secondRun)
        .addOrder("o")
        .completeJob("o", "a");
    assertThat(engine.getRejectionCodes())
        .containsExactly(
            RejectionCode.DUPLICATE_ORDER,
            RejectionCode.ORDER_ID_IN_USE,
            RejectionCode.ORDER_ID_IN_USE,
            RejectionCode.DUPLICATE_ORDER,
            RejectionCode.DUPLICATE_ORDER);

    assertThat(engine.advanceTime(Duration.ofHours(1)).addOrder("o").getPendingJobNames("o"))
        .containsExactly("a");
  }

  @Test
  void duplicateJobResponseIsStaleForLiveAndEndedOrders() {
    var engine = createEngine(TWO_JOBS).addOrder("o");
    OrderEvent duplicateResponse = engine.getPendingJobRequest("o", "a").createCompleteEvent(null);
    engine
        .completeJob("o", "a")
        .sendEvent(duplicateResponse)
        .completeJob("o", "b")
        .sendEvent(duplicateResponse);

    assertThat(engine.getRejectionCodes())
        .containsExactly(RejectionCode.STALE_JOB, RejectionCode.STALE_JOB);
  }

  @Test
  void invalidRecordIsRejectedAndNextRecordIsProcessed() {
    var engine =
        createEngine(TWO_JOBS)
            .sendRawRecord(0, "{oops".getBytes(UTF_8))
            .sendRawRecord(0, null)
            .addOrder("o", "nope", Json.createObject())
            .addOrder("o");

    assertThat(engine.getRejectionCodes())
        .containsExactly(
            RejectionCode.MALFORMED, RejectionCode.MALFORMED, RejectionCode.UNKNOWN_WORKFLOW);
    assertThat(engine.getRejections().get(0).original()).isEqualTo("{oops");
    assertThat(engine.getPendingJobNames("o")).containsExactly("a");
  }

  @Test
  void eventIsDeferredUntilForwardedAddArrives() {
    var engine =
        createEngine(TWO_JOBS)
            .pauseProcessing()
            .sendToWrongPartition(OrderEvent.Add.of("o", MAIN_WORKFLOW, null))
            .suspendOrder("o")
            .resumeOrder("o")
            .cancelOrder("o")
            .cancelOrder("never")
            .resumeProcessing();

    assertThat(engine.getHistory("o"))
        .endsWith("order.suspended", "order.resumed", "step.cancelled a", "order.cancelled");
    assertThat(engine.getRejections())
        .singleElement()
        .extracting(Rejection::orderId, Rejection::code)
        .containsExactly("never", RejectionCode.UNKNOWN_ORDER);
  }

  @Test
  void cancelSentBeforeAddDoesNotCancelOrder() {
    var engine = createEngine(TWO_JOBS).cancelOrder("o").addOrder("o").advanceSeconds(1);

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.UNKNOWN_ORDER);
    assertThat(engine.getHistory("o")).endsWith("step.started a");
  }

  @Test
  void conditionalDeleteIsRejectedAfterEarlierResponseOnOtherPartition() {
    var engine = createEngine(TWO_JOBS).addOrder("o");
    JobRequest request = engine.getPendingJobRequest("o", "a");
    engine
        .pauseProcessing()
        .sendToWrongPartition(request.createCompleteEvent(null))
        .sendEvent(new OrderEvent.Delete("o", null, null, request.runId(), 2L))
        .resumeProcessing();
    engine.sendEvent(new OrderEvent.Delete("o", null, null, "another run", null));
    assertThat(engine.getRejectionCodes())
        .containsExactly(RejectionCode.WRONG_STATE, RejectionCode.WRONG_STATE);

    engine.sendEvent(new OrderEvent.Delete("o", null, null, request.runId(), 4L)).advanceSeconds(1);
    assertThat(engine.getOutcome("o")).isEqualTo("deleted");
  }

  @Test
  void ordersWaitForStoppedJobWithoutTimingOut() {
    var engine =
        createEngine("steps: [{job: a, timeout: 5s}]").sendEvent(new OrderEvent.StopJob("a", null));
    engine
        .addOrder("o")
        .addOrder("p")
        .addOrder("q")
        .addOrder("r")
        .cancelOrder("q")
        .suspendOrder("r")
        .restart()
        .advanceSeconds(60);
    assertThat(engine.getOrdersAtStep("a")).isEmpty();

    engine.sendToWrongPartition(new OrderEvent.UnstopJob("a", null));
    assertThat(engine.getOrdersAtStep("a")).containsExactly("o", "p");
    assertThat(engine.getHistory("o"))
        .containsExactly("order.started", "step.waiting a", "step.started a");
    assertThat(engine.getHistory("a")).containsExactly("job.stopped", "job.unstopped");
    assertThat(engine.resumeOrder("r").advanceSeconds(5).getOutcome("r"))
        .isEqualTo("failed: timeout");
  }

  @Test
  void signalIsBufferedUntilAwaitedAndConsumedByOneStep() {
    var engine = createEngine("steps: [{job: a}, {await: paid}, {await: paid}]");
    var signal = new OrderEvent.Signal("o", "s1", "paid", parseJson("{amount: 5}"));
    engine.addOrder("o").sendEvent(signal).sendEvent(signal).restart().completeJob("o", "a");
    assertThat(engine.getOutcome("o")).isEqualTo("live");
    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.DUPLICATE_EVENT);

    assertThat(engine.sendSignal("o", "paid", null).getFinalTransition("o").variables())
        .isEqualTo(parseJson("{amount: 5}"));
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void signalIsBufferedForOneHourUnlessOrderHasEnded() {
    var engine = createEngine("steps: [{await: paid}]");
    engine
        .sendSignal("o", "paid", null)
        .sendSignal("never", "paid", null)
        .advanceSeconds(1)
        .restart()
        .advanceTime(Duration.ofMinutes(59))
        .addOrder("o");
    assertThat(engine.getOutcome("o")).isEqualTo("completed");

    engine.sendSignal("o", "paid", null).advanceSeconds(1).advanceTime(Duration.ofMinutes(1));
    assertThat(engine.getRejections()).extracting(Rejection::orderId).containsExactly("o", "never");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }
}
