package io.orderflow.system.scenario;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Sends events and checks the resulting transitions, rejections, alerts and report rows. */
class EndToEndTest extends SystemTest {
  @Test
  void groupAdmitsOneCountryAtOnceAndAllRunsAreReported() throws IOException {
    deployWorkflow("customs", "steps: [{id: desk, group: countryCode, steps: [{job: declare}]}]");
    EXTERNAL_CLIENT.addOrder("de-1", "customs", "{\"countryCode\":\"DE\"}");
    EXTERNAL_CLIENT.awaitJobRequest("declare", "de-1");
    EXTERNAL_CLIENT.addOrder("fr-1", "customs", "{\"countryCode\":\"FR\"}");
    assertThat(EXTERNAL_CLIENT.awaitTransition("fr-1", "step.waiting").get("reason").asString())
        .isEqualTo("group");
    EXTERNAL_CLIENT.addOrder("de-2", "customs", "{\"countryCode\":\"DE\"}");

    EXTERNAL_CLIENT.awaitJobRequest("declare", "de-2");
    EXTERNAL_CLIENT.completeJob("declare", "de-1", "{}");
    EXTERNAL_CLIENT.awaitResult("de-1");
    assertThat(
            EXTERNAL_CLIENT.readMessages(
                TOPICS.getJobsTopic("declare"), hasField("orderId", "fr-1")))
        .isEmpty();
    EXTERNAL_CLIENT.completeJob("declare", "de-2", "{}");
    EXTERNAL_CLIENT.completeJob("declare", "fr-1", "{\"duty\":19.90}");

    assertThat(EXTERNAL_CLIENT.awaitResult("fr-1"))
        .isEqualTo("{\"countryCode\":\"FR\",\"duty\":19.90}");
    waitUntilAsserted(() ->
        assertThat(
                queryFirstColumn(
                    "select order_id from report_triggers where workflow = 'customs' and state = 'completed'"))
            .containsExactlyInAnyOrder("de-1", "de-2", "fr-1"));
    waitUntilAsserted(() ->
        assertThat(
                queryFirstColumn(
                    "select step || ' ' || runs from report_step_durations where workflow = 'customs'"))
            .containsExactlyInAnyOrder("desk 3", "declare 3"));
    waitUntilAsserted(() ->
        assertThat(
                queryFirstColumn("select duration_ms from report_triggers where order_id = 'fr-1'"))
            .containsExactly(
                EXTERNAL_CLIENT
                    .awaitTransition("fr-1", "order.completed")
                    .get("durationMs")
                    .asString()));
  }

  @Test
  void invalidRecordIsRejectedWithCauseAndNextIsProcessed() throws IOException {
    deployWorkflow("after-bad", "steps: [{noop: {}}]");

    EXTERNAL_CLIENT.sendToPartition(0, "{not json".getBytes(UTF_8));
    EXTERNAL_CLIENT.sendToPartition(
        0, Json.serialize(OrderEvent.Add.of("lost", "no-such-workflow", null)));
    EXTERNAL_CLIENT.sendToPartition(
        0, Json.serialize(OrderEvent.Add.of("next", "after-bad", null)));

    JsonNode malformedRejection =
        EXTERNAL_CLIENT.awaitMessage(
            TOPICS.getRejectionsTopic(), hasField("original", "{not json"));
    assertThat(malformedRejection.get("code").asString()).isEqualTo("malformed");
    assertThat(malformedRejection.get("message").asString()).contains("not valid JSON");
    JsonNode unknownWorkflowRejection =
        EXTERNAL_CLIENT.awaitMessage(TOPICS.getRejectionsTopic(), hasField("orderId", "lost"));
    assertThat(unknownWorkflowRejection.get("code").asString()).isEqualTo("unknown-workflow");
    assertThat(unknownWorkflowRejection.at("/source/offset").asLong())
        .isEqualTo(malformedRejection.at("/source/offset").asLong() + 1);
    assertThat(EXTERNAL_CLIENT.awaitResult("next")).isEqualTo("{}");
  }

  @Test
  void stuckOrderRaisesAlertAndIsDeletedByCheck() throws IOException {
    deployWorkflow("night/late", "steps: [{if: stuck, then: [{job: never}]}]");
    for (int i = 0; i < 10; i++) {
      EXTERNAL_CLIENT.addOrder("quick-" + i, "night/late", "{\"stuck\":false}");
    }
    EXTERNAL_CLIENT.addOrder("stuck", "night/late", "{\"stuck\":true}");

    JsonNode alert =
        EXTERNAL_CLIENT.awaitMessage(TOPICS.getAlertsTopic(), hasField("orderId", "stuck"));
    assertThat(alert.get("type").asString()).isEqualTo("latecomer.detected");
    assertThat(alert.at("/waitingAt/0/step").asString()).isEqualTo("never");
    waitUntilAsserted(() ->
        assertThat(TERMINAL_MESSAGES)
            .anyMatch(message -> message.contains("night/late") && message.contains("WAITING AT")));
    Path outputFile = directory.resolve("late.txt");
    assertThat(
            runCommand("latecomers --folder night --output", outputFile.toString()).assertSuccess())
        .contains("stuck")
        .isEqualTo(Files.readString(outputFile));
    assertThat(runCommand("latecomers --configured --format csv").assertSuccess())
        .contains("default,stuck,");
    assertThat(
            runCommand("latecomers --folder night --absolute 1h --format json")
                .parseJsonOutput()
                .get("total")
                .asInt())
        .isZero();

    waitUntilAsserted(() ->
        assertThat(runCommand("latecomers --folder night --action delete").assertSuccess())
            .contains("sent to the engine: 1"));

    assertThat(
            EXTERNAL_CLIENT
                .awaitMessage(TOPICS.getDeletionsTopic(), hasField("orderId", "stuck"))
                .get("runId"))
        .isEqualTo(alert.get("runId"));
    assertThat(
            EXTERNAL_CLIENT
                .awaitMessages(TOPICS.getAlertsTopic(), hasField("orderId", "stuck"), 2)
                .get(1)
                .get("outcome")
                .asString())
        .isEqualTo("deleted");
  }

  @Test
  void liveDirectoryDeploysWorkflowWithSqlAndMailSteps() throws IOException {
    Files.writeString(
        STACK.getLiveDirectory().resolve("broken.workflow.yaml"), "steps: [{jbo: x}]");
    Files.writeString(
        STACK.getLiveDirectory().resolve("wired.workflow.yaml"),
        """
        steps:
          - {sql: select current_database(), datasource: default, into: name, as: value}
          - email: {to: 'merchant@example.com, supplier@example.com', subject: 'From ${name}', body: Hello}
        """);
    waitUntilAsserted(() ->
        assertThat(TERMINAL_MESSAGES)
            .anyMatch(message -> message.contains("broken.workflow.yaml:1:"))
            .anyMatch(message -> message.startsWith("Deployed wired")));

    EXTERNAL_CLIENT.addOrder("wired-1", "wired", "{}");

    EXTERNAL_CLIENT.awaitResult("wired-1");
    try (var mails = Files.list(STACK.getMailDirectory())) {
      assertThat(mails)
          .satisfiesOnlyOnce(mail ->
              assertThat(mail).hasExtension("eml").content().contains("Subject: From workflows"));
    }
  }
}
