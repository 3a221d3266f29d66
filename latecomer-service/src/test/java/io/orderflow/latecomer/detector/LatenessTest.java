package io.orderflow.latecomer.detector;

import static io.orderflow.common.message.TransitionType.*;
import static io.orderflow.latecomer.detector.TestChecks.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.alert.CheckResult.Waiting;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.message.WatermarkRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LatenessTest {
  private final DetectorTestHarness harness = new DetectorTestHarness();

  @Test
  void orderIsLateAtThirtyPercentOverAverageOfLastTenRuns() {
    harness
        .addCompletedRuns("shop", 5, 900)
        .addCompletedRuns("shop", 5, 90)
        .addCompletedRuns("shop", 5, 110);
    harness.engine.startOrder("a", "shop").enterGroup("a").startJob("a", "charge");

    assertThat(harness.advanceSeconds(129).findLateOrderIds(DEFAULT_CHECK)).isEmpty();
    Latecomer latecomer = harness.advanceSeconds(1).runCheck(DEFAULT_CHECK).latecomers().get(0);

    assertThat(
            List.of(
                latecomer.lifetimeMs(),
                latecomer.averageMs(),
                latecomer.excessMs(),
                latecomer.excessPercent()))
        .containsExactly(130_000L, 100_000L, 30_000L, 30L);
    assertThat(latecomer.samples()).isEqualTo(10);
    assertThat(latecomer.waitingAt()).containsExactly(new WaitLocation("charge", "job", "charge"));
  }

  @Test
  void supportsAbsoluteExcessAndCustomPredecessorCount() {
    harness
        .addCompletedRuns("shop", 8, 900)
        .addCompletedRuns("shop", 2, 100)
        .engine
        .startOrder("a", "shop");
    assertThat(harness.advanceSeconds(104).findLateOrderIds(createAbsoluteCheck(5, 2))).isEmpty();
    assertThat(harness.advanceSeconds(1).findLateOrderIds(createAbsoluteCheck(5, 2)))
        .containsExactly("a");
  }

  @Test
  void jitterBelowMinExcessIsNotLate() {
    harness.addCompletedRuns("shop", 10, 1).engine.startOrder("a", "shop");
    harness
        .advanceSeconds(1)
        .detector
        .processWatermark(
            new WatermarkRecord(harness.now.plusMillis(999), harness.now.plusMillis(999)));
    assertThat(harness.findLateOrderIds(DEFAULT_CHECK)).isEmpty();
    assertThat(harness.advanceSeconds(1).findLateOrderIds(DEFAULT_CHECK)).containsExactly("a");
  }

  @Test
  void idlePeriodIsNoOutageAndDoesNotCountForOrderThatEndsIt() {
    harness
        .addCompletedRuns("shop", 10, 1)
        .simulateOutage(Duration.ofSeconds(4))
        .engine
        .startOrder("a", "shop");
    harness
        .simulateOutage(Duration.ofSeconds(1))
        .detector
        .processWatermark(new WatermarkRecord(harness.now, harness.now, true));

    assertThat(harness.advanceSeconds(2).findLateOrderIds(createAbsoluteCheck(3, 10))).isEmpty();
    assertThat(harness.advanceSeconds(1).findLateOrderIds(createAbsoluteCheck(3, 10)))
        .containsExactly("a");
  }

  @Test
  void orderWaitingDuringIdleModeBecomesLate() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("a", "shop");
    for (int tick = 0; tick < 4; tick++) {
      assertThat(harness.findLateOrderIds(createAbsoluteCheck(10, 10))).isEmpty();
      harness
          .simulateOutage(Duration.ofSeconds(5))
          .detector
          .processWatermark(new WatermarkRecord(harness.now, harness.now, true));
    }
    assertThat(harness.findLateOrderIds(createAbsoluteCheck(10, 10))).containsExactly("a");
  }

  @Test
  void idleFlagOfWatermarkRecordDefaultsToFalse() {
    String json = "{\"watermark\":\"%1$s\",\"at\":\"%1$s\"}".formatted(harness.now);
    assertThat(Json.deserialize(json.getBytes(UTF_8), WatermarkRecord.class))
        .isEqualTo(new WatermarkRecord(harness.now, harness.now));
  }

  @Test
  void averageIncludesOnlyCompletedRuns() {
    for (TransitionType endType : List.of(ORDER_FAILED, ORDER_CANCELLED, ORDER_DELETED)) {
      harness.engine.emitEndedRun("shop", endType, Duration.ofSeconds(1));
    }
    harness.engine.startOrder("a", "shop");
    assertThat(harness.advanceSeconds(100).findLateOrderIds(DEFAULT_CHECK)).isEmpty();

    Latecomer latecomer =
        harness.addCompletedRuns("shop", 1, 50).runCheck(DEFAULT_CHECK).latecomers().get(0);
    assertThat(latecomer.averageMs()).isEqualTo(50_000);
    assertThat(latecomer.samples()).isEqualTo(1);
  }

  @Test
  void scheduledOrderIsNotLateBeforeStart() {
    harness
        .addCompletedRuns("shop", 10, 10)
        .engine
        .scheduleOrder("a", "shop")
        .emitTransition("a", ORDER_SUSPENDED);
    assertThat(harness.advanceSeconds(3600).findLateOrderIds(DEFAULT_CHECK)).isEmpty();

    harness.engine.emitTransition("a", ORDER_RESUMED).startOrder("a", "shop");
    assertThat(harness.advanceSeconds(12).findLateOrderIds(DEFAULT_CHECK)).isEmpty();
    assertThat(harness.advanceSeconds(1).findLateOrderIds(DEFAULT_CHECK)).containsExactly("a");
  }

  @Test
  void folderMatchesSubfoldersButNotSimilarNames() {
    for (String workflow : List.of("night/a", "night/eu/b", "nightly/c", "night", "day/d")) {
      harness.addCompletedRuns(workflow, 1, 1).engine.startOrder(workflow, workflow);
    }
    harness.advanceSeconds(10);
    assertThat(harness.findLateOrderIds(createScopedCheck(List.of("night"), List.of())))
        .containsExactly("night/a", "night/eu/b");
    assertThat(harness.findLateOrderIds(createScopedCheck(List.of("nightly"), List.of("day/d"))))
        .containsExactly("nightly/c", "day/d");
    assertThat(harness.findLateOrderIds(createScopedCheck(List.of(""), List.of()))).hasSize(5);
  }

  @Test
  void limitedResultKeepsLargestExcessesAndCountsAll() {
    harness.addCompletedRuns("slow", 1, 100).addCompletedRuns("fast", 1, 1);
    for (int i = 0; i < 3; i++) {
      harness
          .advanceSeconds(1)
          .engine
          .startOrder("slow" + i, "slow")
          .startOrder("fast" + i, "fast");
    }
    PartitionCheckResult result =
        harness.advanceSeconds(200).runCheck(DEFAULT_CHECK, 2, harness.now);
    assertThat(result.total()).isEqualTo(6);
    assertThat(result.latecomers()).extracting(Latecomer::orderId).containsOnly("fast0", "fast1");
  }

  @Test
  void alertIsSentOncePerCheckAndResolvedWhenRunEnds() {
    harness.addCompletedRuns("shop", 1, 1).engine.startOrder("a", "shop");
    harness.advanceSeconds(10).runCheck(DEFAULT_CHECK);
    harness.advanceSeconds(10).runCheck(DEFAULT_CHECK);
    harness.restart().runCheck(DEFAULT_CHECK);
    harness.runCheck(createAbsoluteCheck(1, 1));
    assertThat(harness.getAlertTypes()).containsExactly(Alert.DETECTED, Alert.DETECTED);

    harness.alerts.clear();
    harness.restart().engine.completeOrder("a");
    assertThat(harness.alerts)
        .map(alert -> ((Alert.Resolved) alert).check() + " " + ((Alert.Resolved) alert).outcome())
        .containsExactly("default completed", "absolute completed");
  }

  @Test
  void syncPointCountsLateAndOnTimeWaiters() {
    var requiredCounts = Map.of("sales", 2, "stock", 1);
    harness
        .addCompletedRuns("sales", 1, 1)
        .engine
        .startOrder("old", "sales")
        .waitAtSync("old", "close", requiredCounts);
    harness
        .advanceSeconds(10)
        .engine
        .startOrder("new", "sales")
        .waitAtSync("new", "close", requiredCounts);
    harness.restart().engine.emitTransition("new", ORDER_SUSPENDED);

    SyncSession syncSession = new SyncSession("close", "today", requiredCounts);
    assertThat(harness.runCheck(DEFAULT_CHECK).syncSessions()).containsExactly(syncSession);
    assertThat(harness.detector.getSyncWaiters(syncSession))
        .containsExactly(new Waiting("sales", 2, 1, List.of("old", "new")));

    harness.engine.completeOrder("old").completeOrder("new");
    assertThat(harness.detector.getSyncWaiters(syncSession)).isEmpty();
  }

  @Test
  void runWithLostEndTransitionIsReplacedByNextRun() {
    harness
        .addCompletedRuns("shop", 1, 1)
        .engine
        .startOrder("a", "shop")
        .startJob("a", "old")
        .startJob("a", "older");
    harness.restart().dropsTransitions = true;
    harness.engine.completeOrder("a");
    harness.dropsTransitions = false;
    harness.engine.startOrder("a", "shop").startJob("a", "new");

    PartitionCheckResult result = harness.advanceSeconds(10).runCheck(DEFAULT_CHECK);
    assertThat(result.total()).isEqualTo(1);
    assertThat(result.latecomers().get(0).waitingAt())
        .extracting(WaitLocation::step)
        .containsExactly("new");
  }
}
