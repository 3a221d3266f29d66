package io.orderflow.cli.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.cli.Orderflow;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestCommandTest {
  private final StringWriter output = new StringWriter();

  @TempDir private Path root;

  private int runCommand(String... args) {
    var writer = new PrintWriter(output);
    return Orderflow.runCommand(writer, writer, args);
  }

  @Test
  void passingCasesExitWithZero() {
    assertThat(runCommand("test", "../examples/shop/live")).isZero();
    assertThat(output.toString()).contains(" passed, 0 failed.");
  }

  @Test
  void differenceExitsWithOneAndIsInTheReport() throws Exception {
    Files.writeString(root.resolve("a.workflow.yaml"), "steps: [{job: charge}]");
    Files.writeString(
        root.resolve("a.test.yaml"),
        """
        - {name: passes, workflow: a, expect: {state: completed}}
        - {name: "<&\\e\\uFFFF>", workflow: a, expect: {state: failed}}
        """);
    Path report = root.resolve("reports/junit.xml");

    assertThat(runCommand("test", root.toString(), "--junit", report.toString())).isEqualTo(1);

    assertThat(output.toString())
        .contains("a.test.yaml:2: <&\\u001b", "step.completed charge", "1 passed, 1 failed.");
    var document =
        DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(report.toFile());
    assertThat(document.getElementsByTagName("testcase").getLength()).isEqualTo(2);
    assertThat(document.getElementsByTagName("failure").item(0).getTextContent())
        .startsWith("state: expected failed, but was completed");
  }

  @Test
  void directoryWithoutTestFilesExitsWithOne() {
    assertThat(runCommand("test", root.toString())).isEqualTo(1);
    assertThat(output.toString()).contains("no file in this directory is named NAME.test.yaml");
  }

  @Test
  void warningDoesNotChangeTheExitCodeOfValidate() throws IOException {
    Files.writeString(root.resolve("a.workflow.yaml"), "steps: [{call: other}]");

    assertThat(runCommand("validate", root.toString())).isZero();
    assertThat(output.toString()).contains("a.workflow.yaml:1:16: warning: ");
  }
}
