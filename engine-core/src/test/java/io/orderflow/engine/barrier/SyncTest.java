package io.orderflow.engine.barrier;

import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import io.orderflow.engine.partition.TestEngine;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SyncTest {
  private static TestEngine createSyncEngine(String options) {
    String workflow =
        "steps: [{sync: close, needs: {sales: 2, books: 1}" + options + "}, {job: after}]";
    return new TestEngine().deployWorkflow("sales", workflow).deployWorkflow("books", workflow);
  }

  private static TestEngine addOrders(TestEngine engine, String... orderIds) {
    for (String orderId : orderIds) {
      engine.addOrder(
          orderId, orderId.startsWith("s") ? "sales" : "books", parseJson("{batch: 7}"));
    }
    return engine;
  }

  @Test
  void barrierReleasesRequiredCountsInFifoOrder() {
    var engine = addOrders(createSyncEngine(""), "s3", "s1", "s2");
    assertThat(engine.getOrdersAtStep("after")).isEmpty();

    assertThat(addOrders(engine.restart(), "b1", "b2").getOrdersAtStep("after"))
        .containsExactly("b1", "s1", "s3");
  }

  @Test
  void suspendedAndCancelledOrdersAreNotMatched() {
    var engine =
        addOrders(createSyncEngine(""), "s1", "s2", "s3").suspendOrder("s1").cancelOrder("s2");
    assertThat(addOrders(engine, "b1").getOrdersAtStep("after")).isEmpty();

    assertThat(engine.resumeOrder("s1").getOrdersAtStep("after")).containsExactly("b1", "s1", "s3");
  }

  @Test
  void ordersOfDifferentPlanDaysAreNotMatched() {
    var engine = addOrders(createSyncEngine(""), "b0").advanceTime(Duration.ofDays(1));

    assertThat(addOrders(engine, "s1", "s2", "b1").getOrdersAtStep("after"))
        .containsExactly("b1", "s1", "s2");
  }

  @Test
  void explicitSessionMatchesOrdersAcrossPlanDays() {
    var engine =
        addOrders(createSyncEngine(", session: batch"), "b0").advanceTime(Duration.ofDays(1));

    assertThat(addOrders(engine, "s1", "s2").getOrdersAtStep("after"))
        .containsExactly("b0", "s1", "s2");
  }

  @Test
  void timedOutOrderLeavesNoBarrierState() {
    var engine = addOrders(createSyncEngine(", timeout: 1m"), "b1").advanceSeconds(60);

    assertThat(engine.getOutcome("b1")).isEqualTo("failed: timeout");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void noOrderPassesBeforeItsOwnNeedsAreMetInAnyArrivalOrder() {
    for (List<String> arrivals : Collections2.permutations(List.of("s1", "s2", "b1"))) {
      var engine =
          new TestEngine()
              .deployWorkflow(
                  "sales", "steps: [{sync: close, needs: {sales: 1, books: 1}}, {job: after}]")
              .deployWorkflow(
                  "books", "steps: [{sync: close, needs: {sales: 2, books: 1}}, {job: after}]");

      assertThat(addOrders(engine, arrivals.get(0), arrivals.get(1)).getOrdersAtStep("after"))
          .as("%s", arrivals)
          .isEmpty();
      assertThat(addOrders(engine.restart(), arrivals.get(2)).getOrdersAtStep("after"))
          .as("%s", arrivals)
          .containsExactly("b1", "s1", "s2");
    }
  }

  @Test
  void removingWaiterWithLargerNeedsReleasesOthers() {
    var engine =
        addOrders(createSyncEngine(""), "b1")
            .deployWorkflow(
                "sales", "steps: [{sync: close, needs: {sales: 1, books: 1}}, {job: after}]")
            .deployWorkflow(
                "books", "steps: [{sync: close, needs: {sales: 1, books: 1}}, {job: after}]");
    assertThat(addOrders(engine, "b2", "s1").getOrdersAtStep("after")).isEmpty();
    assertThat(engine.cancelOrder("b1").getOrdersAtStep("after")).containsExactly("b2", "s1");
  }
}
