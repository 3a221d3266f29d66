package io.orderflow.system.scenario;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

/**
 * Tests that open orders from the previous plan day do not continue together with today's orders.
 */
class PreviousPlanDayTest extends SystemTest {
  private static final String SYNC_STEP =
      "{sync: handover, needs: {daily/load: 1, daily/publish: 1}}";
  private static final String CHECK_COMMAND =
      "latecomers --folder daily --past-plan-day --absolute 1h";

  @Test
  void previousDayOrdersAreDeletedAndOnlyCurrentOrdersContinue() throws Exception {
    deployWorkflow("daily/load", "steps: [{job: daily-load}, " + SYNC_STEP + "]");
    deployWorkflow("daily/publish", "steps: [" + SYNC_STEP + ", {job: daily-publish}]");
    // The test must run within one plan day.
    waitUntilAsserted(
        () -> assertThat(LocalTime.now(ZoneOffset.UTC)).isBefore(LocalTime.of(23, 59)));
    runCommand("job stop daily-load").assertSuccess();
    String yesterday = Instant.now().minus(Duration.ofDays(1)).toString();
    runCommand("order add load-yesterday -w daily/load --at", yesterday).assertSuccess();
    runCommand("order add publish-yesterday -w daily/publish --at", yesterday).assertSuccess();
    runCommand("order add load-today -w daily/load").assertSuccess();
    runCommand("order add publish-today -w daily/publish").assertSuccess();

    waitUntilAsserted(() ->
        assertThat(runCommand(CHECK_COMMAND).assertSuccess())
            .containsPattern("load-yesterday .*stopped-job daily-load.*past plan day")
            .containsPattern("publish-yesterday .*sync handover.*past plan day")
            .containsPattern("lacks: +1 of daily/load")
            .doesNotContain("-today"));
    waitUntilAsserted(() ->
        assertThat(
                queryFirstColumn(
                    "select order_id || ' ' || reason from report_suspended_orders where order_id like '%-yesterday'"))
            .containsExactlyInAnyOrder("load-yesterday stopped-job", "publish-yesterday sync"));

    waitUntilAsserted(() -> {
      runCommand(CHECK_COMMAND + " --action delete").assertSuccess();
      assertThat(
              EXTERNAL_CLIENT.readMessages(
                  TOPICS.getDeletionsTopic(),
                  deletion -> deletion.get("workflow").asString().startsWith("daily/")))
          .extracting(deletion -> deletion.get("orderId").asString())
          .containsExactlyInAnyOrder("load-yesterday", "publish-yesterday");
    });
    runCommand("job unstop daily-load").assertSuccess();
    EXTERNAL_CLIENT.completeJob("daily-load", "load-today", "{}");
    EXTERNAL_CLIENT.completeJob("daily-publish", "publish-today", "{}");

    waitUntilAsserted(() ->
        assertThat(
                queryFirstColumn(
                    "select order_id || ' ' || state from report_triggers where folder = 'daily'"))
            .containsExactlyInAnyOrder(
                "load-yesterday deleted",
                "publish-yesterday deleted",
                "load-today completed",
                "publish-today completed"));
    assertThat(
            EXTERNAL_CLIENT.readMessages(
                TOPICS.getJobsTopic("daily-load"), hasField("orderId", "load-yesterday")))
        .isEmpty();
    assertThat(
            EXTERNAL_CLIENT.readMessages(
                TOPICS.getJobsTopic("daily-publish"), hasField("orderId", "publish-yesterday")))
        .isEmpty();
  }
}
