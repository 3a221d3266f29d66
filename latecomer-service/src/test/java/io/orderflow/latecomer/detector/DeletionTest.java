package io.orderflow.latecomer.detector;

import static io.orderflow.latecomer.detector.TestChecks.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletionTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final DetectorTestHarness harness = new DetectorTestHarness();

  @Test
  void deletionIsReportedOnlyAfterEngineDeletesOrder() {
    harness
        .addCompletedRuns("shop", 10, 10)
        .engine
        .startOrder("a", "shop")
        .waitForStoppedJob("a", "ship");
    harness.advanceSeconds(20).runCheck(DELETE_CHECK);
    harness.advanceSeconds(1).runCheck(DELETE_CHECK);
    assertThat(harness.deletes).hasSize(1);
    assertThat(harness.getAlertTypes()).containsExactly(Alert.DETECTED);

    assertThat(harness.restart().engine.applyDelete(harness.deletes.get(0))).isTrue();

    assertThat(harness.getAlertTypes())
        .containsExactly(Alert.DETECTED, Alert.DELETED, Alert.RESOLVED);
    Latecomer deleted = ((Alert.Late) harness.alerts.get(1)).latecomer();
    assertThat(deleted).isEqualTo(((Alert.Late) harness.alerts.get(0)).latecomer());
    assertThat(deleted.waitingAt())
        .containsExactly(new WaitLocation("ship", "stopped-job", "ship"));
  }

  @Test
  void deletionRequiresAllPredecessors() {
    harness.addCompletedRuns("shop", 9, 10).engine.startOrder("a", "shop");
    assertThat(harness.advanceSeconds(100).findLateOrderIds(DELETE_CHECK)).containsExactly("a");
    assertThat(harness.deletes).isEmpty();

    harness.addCompletedRuns("shop", 1, 10).runCheck(DELETE_CHECK);
    assertThat(harness.deletes).hasSize(1);
  }

  @Test
  void orderAdvancingConcurrentlyWithDeleteIsRetainedAndRechecked() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("a", "shop").startJob("a", "pack");
    harness.advanceSeconds(20).runCheck(DELETE_CHECK);
    harness.engine.completeSteps("a").startJob("a", "ship");
    assertThat(harness.engine.applyDelete(harness.deletes.get(0))).isFalse();

    harness.advanceSeconds(10).runCheck(DELETE_CHECK);
    assertThat(harness.engine.applyDelete(harness.deletes.get(1))).isTrue();
  }

  @Test
  void lostDeleteIsResent() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("a", "shop");
    harness.advanceSeconds(20).runCheck(DELETE_CHECK);
    harness.advanceSeconds(31).runCheck(DELETE_CHECK);
    assertThat(harness.deletes).hasSize(2);
  }

  @Test
  void engineOutageMakesNoHealthyOrderLate() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("stuck", "shop");
    harness.advanceSeconds(12).engine.startOrder("healthy", "shop").startJob("healthy", "pack");
    harness
        .advanceSeconds(2)
        .simulateOutage(HOUR)
        .restart()
        .engine
        .completeSteps("healthy")
        .startJob("healthy", "ship");

    // The order's worker also needs time to recover.
    for (int second = 0; second < 35; second++) {
      assertThat(harness.advanceSeconds(1).findLateOrderIds(DELETE_CHECK)).containsExactly("stuck");
    }
    assertThat(harness.deletes).extracting(OrderEvent.Delete::orderId).containsOnly("stuck");
    assertThat(harness.advanceSeconds(10).findLateOrderIds(DELETE_CHECK))
        .containsExactly("stuck", "healthy");
  }

  @Test
  void engineBacklogMakesNoHealthyOrderLate() {
    harness
        .addCompletedRuns("shop", 10, 10)
        .advanceSecondsWithLag(1, Duration.ofMinutes(5))
        .engine
        .startOrder("a", "shop");
    for (int lagSeconds = 300; lagSeconds >= 0; lagSeconds--) {
      assertThat(
              harness
                  .advanceSecondsWithLag(2, Duration.ofSeconds(lagSeconds))
                  .findLateOrderIds(DELETE_CHECK))
          .isEmpty();
    }
  }

  @Test
  void brokerClockSkewDoesNotDisableChecks() {
    Duration skew = Duration.ofSeconds(5);
    harness
        .addCompletedRuns("shop", 10, 10)
        .advanceSecondsWithLag(300, skew)
        .engine
        .startOrder("a", "shop");
    assertThat(harness.advanceSecondsWithLag(17, skew).findLateOrderIds(DEFAULT_CHECK)).isEmpty();
    assertThat(harness.advanceSecondsWithLag(1, skew).findLateOrderIds(DEFAULT_CHECK))
        .containsExactly("a");
  }

  @Test
  void laggingServiceSendsNoAlertsOrDeletes() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("ended-since", "shop");
    harness.advanceSeconds(20).runCheck(DELETE_CHECK, 10, harness.now.plus(HOUR));
    assertThat(harness.alerts).isEmpty();
    assertThat(harness.deletes).isEmpty();
  }

  @Test
  void orderPastPlanDayIsDeletedWithoutHistory() {
    harness.engine.startOrder("yesterday", "shop");
    assertThat(harness.advanceSeconds(12 * 3600).findLateOrderIds(DELETE_PAST_PLAN_DAY_CHECK))
        .isEmpty();
    harness.engine.startOrder("today", "shop");

    assertThat(harness.advanceSeconds(5).findLateOrderIds(DELETE_CHECK)).isEmpty();
    assertThat(harness.findLateOrderIds(DELETE_PAST_PLAN_DAY_CHECK)).containsExactly("yesterday");
    assertThat(harness.deletes).extracting(OrderEvent.Delete::orderId).containsExactly("yesterday");
  }

  @Test
  void outageAcrossMidnightPostponesPlanDayDeletion() {
    harness.advanceSeconds(12 * 3600 - 600).engine.startOrder("a", "shop");
    harness.advanceSeconds(300).simulateOutage(HOUR).advanceSeconds(300);
    assertThat(harness.findLateOrderIds(DELETE_PAST_PLAN_DAY_CHECK)).containsExactly("a");
    assertThat(harness.deletes).isEmpty();

    harness.advanceSeconds(60).runCheck(DELETE_PAST_PLAN_DAY_CHECK);
    assertThat(harness.deletes).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deleteThatTerminatesFirstIsSentAndReportedOnce(boolean endRepeatsEventId) {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("a", "shop").startJob("a", "pack");
    harness.advanceSeconds(20).runCheck(DELETE_CHECK);
    String eventId = harness.deletes.getFirst().eventId();
    harness.engine.startTerminating("a", eventId);

    PartitionCheckResult result = harness.restart().advanceSeconds(40).runCheck(DELETE_CHECK);
    assertThat(result.latecomers().getFirst().waitingAt())
        .extracting(WaitLocation::reason)
        .containsExactly("terminating", "job");
    assertThat(result.deleteRequested()).isEmpty();
    assertThat(harness.deletes).hasSize(1);

    harness.restart().engine.finishDeletion("a", endRepeatsEventId ? eventId : null);
    assertThat(harness.getAlertTypes())
        .containsExactly(Alert.DETECTED, Alert.DELETED, Alert.RESOLVED);
    assertThat(((Alert.Late) harness.alerts.get(1)).latecomer())
        .isEqualTo(((Alert.Late) harness.alerts.get(0)).latecomer());
  }

  @Test
  void orderThatAnOperatorTerminatesGetsNoAlertOrDelete() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("a", "shop").startJob("a", "pack");
    harness.engine.startTerminating("a", "by-operator");

    assertThat(harness.advanceSeconds(20).findLateOrderIds(DELETE_CHECK)).containsExactly("a");
    harness.engine.finishDeletion("a", null);

    assertThat(harness.alerts).isEmpty();
    assertThat(harness.deletes).isEmpty();
  }

  @Test
  void deleteThatRacesWithTheFirstHeartbeatIsRepeatedByTheNextCheck() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("a", "shop").startJob("a", "pack");
    harness.advanceSeconds(20).runCheck(DELETE_CHECK);
    harness.engine.activateJobs("a");

    harness.advanceSeconds(1).runCheck(DELETE_CHECK);

    assertThat(harness.engine.applyDelete(harness.deletes.get(1))).isTrue();
    assertThat(((Alert.Late) harness.alerts.get(1)).latecomer().waitingAt())
        .containsExactly(new WaitLocation("pack", "job", "pack"));
  }

  @Test
  void shortLaterRunOfTheOrderIdRemovesTheRunWhoseEndWasLost() {
    harness.addCompletedRuns("shop", 10, 10).engine.startOrder("a", "shop").startJob("a", "pack");
    harness.advanceSeconds(20).runCheck(DEFAULT_CHECK);
    harness.dropsTransitions = true;
    harness.engine.completeOrder("a");
    harness.dropsTransitions = false;
    harness.restart().detector.expectStaleRuns();

    harness.engine.startOrder("a", "shop").completeOrder("a");

    assertThat(harness.findLateOrderIds(DEFAULT_CHECK)).isEmpty();
    assertThat(harness.getAlertTypes()).containsExactly(Alert.DETECTED, Alert.RESOLVED);
  }
}
