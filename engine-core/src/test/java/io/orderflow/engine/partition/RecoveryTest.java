package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.OrderEvent;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecoveryTest {
  private static final String ONE_JOB = "steps: [{job: a}]";

  @Test
  void unwritableQueueDelaysOnlyItsOwnRequests() {
    var engine = createEngine("steps: [{parallel: [{job: a}, {job: b}]}]");
    engine.jobTopics.forbidQueue("a");
    engine.addOrder("o").advanceSeconds(2).restart().advanceSeconds(2);
    assertThat(engine.getPendingJobNames("o")).containsExactly("b");

    engine.jobTopics.allowQueue("a");
    engine.advanceSeconds(2).advanceSeconds(2);
    assertThat(engine.getPendingJobNames("o")).containsExactly("b", "a");
  }

  @Test
  void onlyOpenRequestsBeforeLogStartAreSentAgain() {
    var engine =
        createEngine(ONE_JOB).addOrder("answered").completeJob("answered", "a").addOrder("lost");
    engine.advanceSeconds(10).jobTopics.deleteRecords("a", engine.getCurrentTime());
    engine.addOrder("retained").advanceSeconds(2).advanceSeconds(2).advanceSeconds(2);

    assertThat(engine.getOrdersAtStep("a")).containsExactly("lost", "lost", "retained");
    assertThat(engine.getPendingJobRequests().stream().distinct()).hasSize(2);
  }

  @Test
  void redeliveryRepeatsEveryOpenItemOfItsQueue() {
    var engine =
        createEngine("steps: [{parallel: [{job: b}, {foreach: i, in: l, steps: [{job: a}]}]}]");
    engine.addOrder("o", parseJson("{l: [1, 2, 3]}")).completeJob("o", "a");

    engine.sendEvent(new OrderEvent.RedeliverQueue("a", "e1", null)).advanceSeconds(1);

    assertThat(engine.getPendingJobNames("o")).containsExactlyInAnyOrder("b", "a", "a", "a", "a");
    assertThat(engine.getHistory("a")).containsExactly("queue.redelivered");
  }

  @Test
  void scanReachesOrdersBeyondItsFirstChunk() {
    var engine = createEngine(ONE_JOB);
    IntStream.range(0, 2000).forEach(index -> engine.addOrder("o" + index));

    engine.sendEvent(new OrderEvent.RedeliverQueue("a", null, null)).advanceSeconds(1);

    assertThat(engine.getPendingJobRequests()).hasSize(4000);
  }

  @Test
  void groupOpensAfterReleaseOfCancelledOrderWasLost() {
    var engine = createEngine("steps: [{group: k, steps: [{job: a}]}]");
    engine.addOrder("de", parseJson("{k: 'DE'}")).addOrder("fr", parseJson("{k: 'FR'}"));

    loseMessagesOf(engine, () -> engine.forceCancel("de"));
    assertThat(engine.getPendingJobNames("fr")).isEmpty();

    assertThat(recoverFromGap(engine).getPendingJobNames("fr")).containsExactly("a");
  }

  @Test
  void terminatingOrderEndsAfterCancellationOfItsChildWasLost() {
    var engine =
        createEngine("steps: [{group: '1', steps: [{call: child}]}]")
            .deployWorkflow("child", "steps: [{job: a}]")
            .addOrder("o");
    loseMessagesOf(engine, () -> engine.cancelOrder("o"));
    assertThat(engine.jobCancellations).isEmpty();

    assertThat(recoverFromGap(engine).jobCancellations).hasSize(1);
    assertThat(engine.getOutcome("o")).isEqualTo("live");
    assertThat(engine.advanceSeconds(60).getOutcome("o")).isEqualTo("cancelled");
  }

  @Test
  void barrierMatchesAfterArrivalWasLost() {
    var engine = createEngine("steps: [{sync: meet, needs: {main: 2}}]").addOrder("first");
    loseMessagesOf(engine, () -> engine.addOrder("second"));

    recoverFromGap(engine);

    assertThat(List.of(engine.getOutcome("first"), engine.getOutcome("second")))
        .containsOnly("completed");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void barrierDropsWaiterWhoseDepartureWasLost() {
    var engine = createEngine("steps: [{sync: meet, needs: {main: 2}}]").addOrder("cancelled");
    loseMessagesOf(engine, () -> engine.cancelOrder("cancelled"));

    assertThat(recoverFromGap(engine).addOrder("alone").getOutcome("alone")).isEqualTo("live");
  }

  @Test
  void callFailsIfStartOfItsChildWasLost() {
    var engine = createEngine("steps: [{call: child}]").deployWorkflow("child", ONE_JOB);
    loseMessagesOf(engine, () -> engine.addOrder("o"));

    assertThat(recoverFromGap(engine).getOutcome("o")).isEqualTo("failed: message-lost");
  }

  @Test
  void childIsCancelledIfThatMessageWasLost() {
    var engine =
        createEngine("steps: [{call: child}]").deployWorkflow("child", ONE_JOB).addOrder("o");
    String childId = engine.getOrdersAtStep("a").getFirst();
    loseMessagesOf(engine, () -> engine.cancelOrder("o"));

    assertThat(recoverFromGap(engine).getOutcome(childId)).isEqualTo("cancelled");
  }

  @Test
  void gapIsKeptOverRestartUntilAccepted() {
    var engine = createEngine(ONE_JOB);
    engine.recordGap(0);
    engine.restart().advanceSeconds(2);
    assertThat(engine.partitionContexts.getFirst().getProcessor().getInputGaps()).hasSize(1);

    engine.sendEvent(new OrderEvent.AcceptGaps(null)).advanceSeconds(2);
    assertThat(engine.partitionContexts.getFirst().getProcessor().getInputGaps()).isEmpty();
  }

  /** Applies the event that {@code action} sends, and drops the internal messages it causes. */
  private static void loseMessagesOf(TestEngine engine, Runnable action) {
    engine.pauseProcessing();
    action.run();
    engine.partitionContexts.stream()
        .filter(partitionContext -> !partitionContext.events.isEmpty())
        .forEach(InMemoryPartitionContext::processNextInput);
    engine.partitionContexts.forEach(partitionContext -> partitionContext.getProcessor().flush());
    engine.partitionContexts.forEach(partitionContext -> partitionContext.messages.clear());
    engine.restart().resumeProcessing();
  }

  /** Reports a gap on each partition, as after a long outage, so that recovery runs repeatedly. */
  private static TestEngine recoverFromGap(TestEngine engine) {
    IntStream.range(0, TestEngine.PARTITION_COUNT).forEach(engine::recordGap);
    return engine.advanceSeconds(1).advanceSeconds(1).sendEvent(new OrderEvent.AcceptGaps(null));
  }
}
