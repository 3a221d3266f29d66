package io.orderflow.testkit;

import static io.orderflow.testkit.WorkflowTestEngine.createEngine;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.message.Failure;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkflowTestEngineTest {
  private record Shipment(String countryCode) {}

  @Test
  void differentGroupKeyWaitsUntilGroupIsEmpty() {
    var engine = createEngine("steps: [{group: countryCode, steps: [{job: customs}]}]");
    engine.addOrder("a", new Shipment("DE")).addOrder("b", new Shipment("FR"));
    assertThat(engine.getOrdersAtStep("customs")).containsExactly("a");

    engine.completeJob("a", "customs").restart();
    assertThat(engine.getOrdersAtStep("customs")).containsExactly("b");
  }

  @Test
  void consecutiveWaitsEndAtExactlyTheirSum() {
    var engine =
        createEngine("steps: [{sleep: 30d}, {sleep: 0s}, {sleep: 1ms}, {sleep: 999ms}]")
            .addOrder("a")
            .advanceTime(Duration.ofDays(30).plusMillis(999));
    assertThat(engine.getOrder("a").getState()).isEqualTo("running");

    engine.advanceTime(Duration.ofMillis(1));
    assertThat(engine.getOrder("a").getState()).isEqualTo("completed");
  }

  @Test
  void eachItemHasItsOwnListOfResponses() {
    var engine =
        createEngine("steps: [{foreach: n, in: [1, 2], steps: [{job: pick, retry: 2}]}]")
            .stubJob("pick", JobStub.fail("busy"), JobStub.complete())
            .addOrder("a")
            .runUntilIdle();

    assertThat(engine.getOrder("a").getState()).isEqualTo("completed");
    assertThat(engine.getOrder("a").getJobNames()).hasSize(4);
  }

  @Test
  void responseAfterTheTimeoutIsIgnored() {
    var engine =
        createEngine("steps: [{job: charge, timeout: 1m}]")
            .stubJob("charge", JobStub.complete().after(Duration.ofHours(1)))
            .addOrder("a")
            .runUntilIdle();

    assertThat(engine.getOrder("a").findError()).map(Failure::code).contains("timeout");
  }

  @Test
  void jobOfChildOrderIsAnsweredThroughItsParent() {
    var engine =
        createEngine("steps: [{call: child, into: result}, {await: end}]")
            .deployWorkflow("child", "steps: [{job: pack}]")
            .addOrder("a")
            .completeJob("a", "pack", Map.of("text", "x".repeat(100_000)));

    assertThat(engine.getOrder("a").getVariables().at("/result/text").asString()).hasSize(100_000);
  }

  @Test
  void schedulesAddOrdersOnlyOnceEnabled() {
    var engine = createEngine("{schedules: [{cron: 0 * * * *, zone: UTC}], steps: [{noop: {}}]}");
    assertThat(engine.advanceTime(Duration.ofHours(5)).getOrders()).isEmpty();

    engine.enableSchedules().advanceTime(Duration.ofHours(2));
    assertThat(engine.getOrders())
        .containsOnlyKeys("main@2027-03-01T14:00:00Z", "main@2027-03-01T15:00:00Z");
  }

  @Test
  void invalidTaskResultFailsTheTest() {
    var engine = createEngine("steps: [{task: approve, agent: kim, fields: {ok: boolean}}]");

    assertThatThrownBy(() -> engine.addOrder("a").completeTask("a", "approve", Map.of("ok", "x")))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("invalid-variables");
  }

  @Test
  void responseToJobThatIsNotOpenNamesTheOpenSteps() {
    var engine = createEngine("steps: [{job: charge}, {job: ship}]").addOrder("a");

    assertThatThrownBy(() -> engine.completeJob("a", "ship"))
        .hasMessageContaining("It is running, and waits at: charge.");
  }

  @Test
  void endlessWorkflowFailsWithAMessage() {
    var engine = createEngine("steps: [{repeat: [{sleep: 1h}], while: true}]").addOrder("a");

    assertThatThrownBy(engine::runUntilIdle).hasMessageContaining("not ended after 10000 waits");
  }

  @Test
  void endlessWorkflowThatNeverWaitsFailsWithAMessage() {
    var engine = createEngine("steps: [{repeat: [{job: poll}], while: true}]").completeOtherJobs();

    assertThatThrownBy(() -> engine.addOrder("a")).hasMessageContaining("has not ended after");
  }
}
