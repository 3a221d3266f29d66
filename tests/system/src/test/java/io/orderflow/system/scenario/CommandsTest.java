package io.orderflow.system.scenario;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.system.support.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CommandsTest extends SystemTest {
  @Test
  void orderIsAddedControlledAndShown() throws IOException {
    deployWorkflow("control", "steps: [{await: go}, {job: controlled}]");

    assertThat(
            runCommand(
                    "order add c1 -w control --var zip=01234 --var order.total=19.90 --var sku=12E3")
                .assertSuccess())
        .isEqualTo("Started order c1 in control.\n");
    assertThat(runCommand("order add c1 -w control").assertFailure())
        .startsWith("duplicate-order: ");
    assertThat(runCommand("order resume c1").assertFailure()).startsWith("wrong-state: ");
    runCommand("order suspend c1").assertSuccess();
    runCommand("order signal c1 go --var paid=true").assertSuccess();
    assertThat(runCommand("order resume c1 --json").parseJsonOutput().get("type").asString())
        .isEqualTo("order.resumed");
    assertThat(EXTERNAL_CLIENT.awaitJobRequest("controlled", "c1").get("variables"))
        .hasToString(
            "{\"zip\":\"01234\",\"order\":{\"total\":19.90},\"sku\":\"12E3\",\"paid\":true}");
    assertThat(runCommand("order delete c1 --expected-seq 1").assertFailure())
        .startsWith("wrong-state: ");
    runCommand("order cancel c1 --reason", "Entered twice").assertSuccess();

    waitUntilAsserted(() ->
        assertThat(runCommand("order show c1").assertSuccess())
            .contains("State      cancelled", "Reason     Entered twice", "controlled"));
    assertThat(runCommand("order cancel nobody").assertFailure()).startsWith("unknown-order: ");
    assertThat(runCommand("order show nobody").assertFailure()).contains("nobody");
    assertThat(runCommand("order signal nobody go --wait 100ms").assertFailure())
        .startsWith("No answer within 100ms.");
  }

  @Test
  void resendingOrderFileRejectsOnlyDuplicates() throws IOException {
    deployWorkflow("bulk", "steps: [{noop: {}}]");
    Path file = directory.resolve("orders.jsonl");
    Files.writeString(
        file,
        "\uFEFF{\"orderId\":\"b1\"}\r\n\r\n{\"orderId\":2,\"variables\":{\"n\":9007199254740993}}");
    assertThat(runCommand("order add -w bulk --file", file.toString()).assertSuccess())
        .isEqualTo("Added 2 of 2 orders.\n");
    assertThat(EXTERNAL_CLIENT.awaitResult("2")).isEqualTo("{\"n\":9007199254740993}");

    Files.writeString(file, "{\"orderId\":\"b3\"}\n{\"orderId\":\"b1\"}\n");
    CommandResult secondResult = runCommand("order add -w bulk --file", file.toString());

    assertThat(secondResult.assertFailure()).startsWith(file + ":2: duplicate-order");
    assertThat(secondResult.stdout()).isEqualTo("Added 1 of 2 orders. Rejected: 1.\n");
  }

  @Test
  void taskIsListedClaimedAndCompleted() throws IOException {
    deployWorkflow(
        "tasks",
        "steps: [{task: Ship it, role: dispatch, fields: {tracking: {type: text}, parcels: {type: integer}}}]");
    runCommand("order add k1 -w tasks").assertSuccess();
    waitUntilAsserted(() ->
        assertThat(runCommand("task list --role dispatch").assertSuccess())
            .contains("Ship it", "tracking, parcels"));
    String taskId =
        runCommand("task list --role dispatch --format json")
            .parseJsonOutput()
            .at("/0/taskId")
            .asString();

    runCommand("task claim --user merchant", taskId).assertSuccess();
    assertThat(runCommand("task complete --user supplier", taskId).assertFailure())
        .startsWith("not-allowed: ");
    runCommand("task release --user merchant", taskId).assertSuccess();
    runCommand("task complete --user supplier --var tracking=4711 --var parcels=2", taskId)
        .assertSuccess();

    assertThat(EXTERNAL_CLIENT.awaitResult("k1"))
        .isEqualTo("{\"tracking\":\"4711\",\"parcels\":2}");
  }

  @Test
  void reportsEscapeUserText() throws IOException {
    deployWorkflow("reported", "steps: [{job: reported}]");
    runCommand("order add -w reported", "=1+1").assertSuccess();
    runCommand("order add -w reported", "red\033[31m").assertSuccess();
    runCommand("order add later -w reported --at 2999-01-01T12:00Z").assertSuccess();
    EXTERNAL_CLIENT.completeJob("reported", "=1+1", "{}");

    waitUntilAsserted(() ->
        assertThat(
                runCommand("report durations -w reported --order * --format csv").assertSuccess())
            .startsWith("workflow,order_id,step,runs,min_ms,max_ms,avg_ms,")
            .contains("\nreported,'=1+1,,1,"));
    assertThat(
            runCommand("report durations -w reported --step * --from 2000-01-01").assertSuccess())
        .containsPattern("reported +reported +1 ");
    waitUntilAsserted(() ->
        assertThat(runCommand("report running --job reported").assertSuccess())
            .contains("red\\u001b[31m")
            .doesNotContain("\033"));
    assertThat(
            runCommand("report running")
                .assertSuccess()
                .lines()
                .reduce((_, lastLine) -> lastLine)
                .orElseThrow())
        .startsWith("Orders hidden by the filter: ");
    waitUntilAsserted(() ->
        assertThat(runCommand("report plan --day 2999-01-01").assertSuccess())
            .containsPattern("reported +1 +0")
            .contains("later"));
  }

  @Test
  void wrongTopicPrefixIsReported() {
    assertThat(runCommand("order suspend x --topic-prefix other.").assertFailure())
        .contains("There is no topic other.transitions");
  }
}
