package io.orderflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.embedded.Ports;
import io.orderflow.system.support.CommandResult;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the commands that run without a server. */
class UsageTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          order                                       | Usage: orderflow order
          ordr                                        | Did you mean: orderflow order
          order add                                   | Give --workflow NAME, or --file FILE.
          order add -w w --var x                      | --var must be NAME=VALUE
          order add -w w --var x={                    | --var x is not valid JSON
          order add -w w --var a=1 --var a.b=2        | which is not an object
          order add -w w --variables [1]              | must be a JSON object, but is a list
          order add -w w --at 2027-01-31T08:00        | is not a time with a zone
          order add id --file f                       | each line gives its own orderId
          order suspend x --kafka localhost           | --kafka must be HOST:PORT
          task list --url localhost:8080              | --url must look like
          task list --format xml                      | --format
          latecomers --percent 5 --absolute 5s        | not both
          latecomers --action delete                  | needs --folder or --workflow
          latecomers --absolute 5                     | is not a duration
          worker --job j --concurrency 0 -- true      | --concurrency must be
          dev --kafka-port 8080                       | The three ports must differ
          """)
  void usageErrorDescribesValidUsage(String commandLine, String expectedMessage) {
    assertThat(CommandResult.runCommand(commandLine.split(" ")).assertUsageError())
        .contains(expectedMessage);
  }

  @Test
  void helpAndCompletionCoverSubcommands() {
    assertThat(CommandResult.runCommand("report", "running", "--help").assertSuccess())
        .contains("--warn-percent", "--url");
    assertThat(CommandResult.runCommand("completion").assertSuccess())
        .contains("complete -F _complete_orderflow", "--past-plan-day");
  }

  @Test
  void unreachableServerGivesOneLineError() {
    String address = "127.0.0.1:" + Ports.findFreePort();
    assertThat(CommandResult.runCommand("job", "stop", "x", "--kafka", address).assertFailure())
        .hasLineCount(1)
        .startsWith("Kafka does not answer at " + address);
    assertThat(
            CommandResult.runCommand("task", "list", "--url", "http://" + address).assertFailure())
        .hasLineCount(1)
        .startsWith("Nothing answers at");
  }

  @Test
  void portInUseGivesOneLineError() throws IOException {
    try (var boundSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      int port = boundSocket.getLocalPort();
      assertThat(
              CommandResult.runCommand(
                      "dev",
                      "--data=" + directory,
                      "--kafka-port=0",
                      "--pg-port=0",
                      "--http-port=" + port)
                  .assertFailure())
          .isEqualTo(
              "Port " + port + " is taken. Stop what uses it, or give another --http-port.\n");
    }
  }

  @Test
  void validateReportsEveryProblem() throws IOException {
    Files.writeString(directory.resolve("good.workflow.yaml"), "steps: [{job: a}]");
    assertThat(CommandResult.runCommand("validate", directory.toString()).assertSuccess())
        .isEqualTo("good is valid.\n");

    Files.writeString(
        directory.resolve("bad.workflow.yaml"),
        "steps:\n  - {job: a, timeot: 5s}\n  - {sleep: soon}");

    assertThat(CommandResult.runCommand("validate", directory.toString()).assertFailure())
        .contains("bad.workflow.yaml:2:", "bad.workflow.yaml:3:", "2 problems.");
    assertThat(CommandResult.runCommand("deploy", directory.toString()).assertFailure())
        .endsWith("Nothing was deployed.\n");
  }

  @Test
  void fileWithInvalidLineSendsNoOrders() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("orders.jsonl"),
            """
            {"orderId":"1"}
            {"orderId":"2","varaibles":{}}
            {"orderId":"3","type":"order.delete"}
            {"orderId":"4",}
            """);

    assertThat(
            CommandResult.runCommand(
                    "order",
                    "add",
                    "-w",
                    "w",
                    "--kafka",
                    "127.0.0.1:" + Ports.findFreePort(),
                    "--file",
                    file.toString())
                .assertFailure())
        .contains(
            ":2: order.add has no field 'varaibles'",
            ":3: 'type' must be order.add",
            ":4: This is not JSON")
        .endsWith("No order was added.\n");
  }
}
