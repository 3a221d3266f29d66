package io.orderflow.cli.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.cli.Orderflow;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deploys to a real broker. */
class DeployCommandTest {
  private final String topicPrefix = TestServers.createTopicPrefix();
  private final StringWriter output = new StringWriter();

  @TempDir private Path root;

  private int deployGroup(String keys) throws IOException {
    Files.writeString(
        root.resolve("a.workflow.yaml"), "steps: [{" + keys + ", steps: [{noop: {}}]}]");
    var writer = new PrintWriter(output);
    return Orderflow.runCommand(
        writer,
        writer,
        "deploy",
        root.toString(),
        "--kafka",
        TestServers.getBootstrapServers(),
        "--topic-prefix",
        topicPrefix);
  }

  @Test
  void editedGroupKeyIsDeployedOnlyWithTheIdOfItsGate() throws IOException {
    assertThat(deployGroup("group: country")).as("%s", output).isZero();

    assertThat(deployGroup("group: region")).isEqualTo(1);
    assertThat(output.toString())
        .contains("a.workflow.yaml:1:17: ", "id: \"country\"", "Nothing was deployed.");

    assertThat(deployGroup("id: \"country\", group: region")).as("%s", output).isZero();
  }
}
