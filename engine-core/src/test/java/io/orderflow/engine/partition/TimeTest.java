package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static io.orderflow.engine.partition.TestEngine.START_TIME;
import static io.orderflow.engine.partition.TestEngine.createEngine;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.WatermarkRecord;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimeTest {
  @Test
  void jobTimesOutAtDeadline() {
    var engine = createEngine("steps: [{job: a, timeout: 30s}]").addOrder("o").advanceSeconds(29);
    assertThat(engine.getPendingJobRequest("o", "a").deadline())
        .isEqualTo(START_TIME.plusSeconds(30));
    assertThat(engine.getOutcome("o")).isEqualTo("live");

    assertThat(engine.restart().advanceSeconds(1).getOutcome("o")).isEqualTo("failed: timeout");
  }

  @Test
  void responseAppendedBeforeDeadlinePreventsTimeout() {
    var engine = createEngine("steps: [{job: a, timeout: 30s}]").addOrder("o");
    engine
        .pauseProcessing()
        .advanceSeconds(29)
        .sendToWrongPartition(engine.getPendingJobRequest("o", "a").createCompleteEvent(null))
        .advanceSeconds(3600);
    // The order's partition is up to date, while the partition with the response has processed
    // nothing.
    engine.tickPartitions();
    InMemoryPartitionContext ownerContext =
        engine.partitionContexts.get(KeyPartitioner.getPartition("o", TestEngine.PARTITION_COUNT));
    while (ownerContext.hasInput()) {
      ownerContext.processNextInput();
    }

    assertThat(engine.resumeProcessing().getOutcome("o")).isEqualTo("completed");
  }

  @Test
  void blockTimeoutCancelsNestedSteps() {
    var engine =
        createEngine("steps: [{id: both, parallel: [{job: a}, {sleep: 1h}], timeout: 1m}]")
            .addOrder("o")
            .advanceSeconds(60);

    assertThat(engine.getHistory("o"))
        .contains("step.cancelled a")
        .endsWith("step.failed both", "order.failed");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void shortSleepStartedAfterLongSleepEndsFirst() {
    var engine = createEngine("steps: [{sleep: '${time}'}]");
    engine
        .addOrder("o", TestEngine.parseJson("{time: '1h'}"))
        .advanceSeconds(10)
        .addOrder("o2", TestEngine.parseJson("{time: '500ms'}"))
        .advanceSeconds(1);

    assertThat(List.of(engine.getOutcome("o"), engine.getOutcome("o2")))
        .containsExactly("live", "completed");
  }

  @Test
  void scheduledOrderStartsOnDuePlanDayUnlessSuspended() {
    var engine = createEngine("steps: [{job: a}]");
    for (String orderId : List.of("o", "held")) {
      engine.sendEvent(
          new OrderEvent.Add(
              orderId, null, MAIN_WORKFLOW, null, START_TIME.plus(Duration.ofDays(2)), null));
    }
    engine.suspendOrder("held").restart().advanceTime(Duration.ofDays(2));
    assertThat(engine.getHistory("o"))
        .containsExactly("order.scheduled", "order.started", "step.started a");
    assertThat(((Transition.OfOrder) engine.getTransitions().get(0)).planDay())
        .isEqualTo("2027-03-03");

    assertThat(engine.resumeOrder("held").getHistory("held"))
        .containsExactly(
            "order.scheduled",
            "order.suspended",
            "order.resumed",
            "order.started",
            "step.started a");
  }

  @Test
  void scheduleStartsOneOrderPerDueTimeAcrossRestartsOutagesAndVersions() {
    String schedule = "schedules: [{cron: '30 * * * *', zone: UTC}]\n";
    var engine =
        createEngine(schedule + "steps: [{job: a}]")
            .advanceSeconds(1)
            .advanceTime(Duration.ofHours(1))
            .restart()
            .advanceSeconds(1);
    engine
        .deployWorkflow(MAIN_WORKFLOW, schedule + "steps: [{noop: {}}, {job: a}]")
        .advanceTime(Duration.ofHours(2));

    assertThat(engine.getOrdersAtStep("a"))
        .containsExactly(
            "main@2027-03-01T08:30:00Z", "main@2027-03-01T09:30:00Z", "main@2027-03-01T10:30:00Z");
  }

  @Test
  void restoredScheduleDoesNotBackfillMissedRuns() {
    String scheduledWorkflow = "schedules: [{cron: '30 * * * *', zone: UTC}]\nsteps: [{job: a}]";
    var engine =
        createEngine(scheduledWorkflow)
            .advanceSeconds(1)
            .deployWorkflow(MAIN_WORKFLOW, "steps: [{job: a}]")
            .advanceTime(Duration.ofHours(5));

    assertThat(
            engine
                .deployWorkflow(MAIN_WORKFLOW, scheduledWorkflow)
                .advanceSeconds(1)
                .getOrdersAtStep("a"))
        .isEmpty();
  }

  @Test
  void everyPartitionPublishesWatermarkEachSecond() {
    var engine = new TestEngine().advanceSeconds(1).advanceSeconds(1);

    assertThat(engine.watermarkRecords)
        .hasSize(2 * TestEngine.PARTITION_COUNT)
        .last()
        .extracting(WatermarkRecord::watermark)
        .isEqualTo(engine.getCurrentTime());
  }
}
