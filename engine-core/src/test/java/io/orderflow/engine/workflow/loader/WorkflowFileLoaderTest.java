package io.orderflow.engine.workflow.loader;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkflowFileLoaderTest {
  private static final String XML_WORKFLOW = "<workflow><task label='Prüfen'/></workflow>";

  @TempDir private Path root;

  private static String createJobsYaml(String jobName) {
    return "steps:\n- job: " + jobName + "\n";
  }

  private static void writeFile(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  private List<String> getDiagnostics(Path path) {
    return WorkflowFileLoader.validatePaths(List.of(path)).diagnostics().stream()
        .map(Diagnostic::toString)
        .toList();
  }

  @Test
  void workflowIsNamedByRelativePath() throws IOException {
    writeFile(root.resolve("shop/eu/a.b.workflow.yaml"), createJobsYaml("j"));
    writeFile(root.resolve("b.workflow.yml"), createJobsYaml("j"));
    writeFile(root.resolve("c.workflow.XML"), XML_WORKFLOW);
    writeFile(root.resolve("notes.yaml"), "not: a workflow");
    assertThat(WorkflowFileLoader.loadDirectory(root).definitions())
        .extracting(WorkflowDefinition::getName)
        .containsExactly("b", "c", "shop/eu/a.b");
  }

  @Test
  void duplicateWorkflowNameIsReported() throws IOException {
    writeFile(root.resolve("a.workflow.yaml"), createJobsYaml("j"));
    writeFile(root.resolve("a.workflow.xml"), XML_WORKFLOW);
    assertThat(getDiagnostics(root))
        .singleElement()
        .asString()
        .contains("a.workflow.yaml:1:1:", "a.workflow.xml defines 'a' too");
  }

  @Test
  void standaloneFileMayBeNamedRelativeToAnyAncestorDirectory() throws IOException {
    Path file = root.resolve("night/a.workflow.yaml");
    writeFile(file, "steps: [{sync: s, needs: {night/a: 1}}]");
    assertThat(getDiagnostics(file)).isEmpty();
    assertThat(getDiagnostics(file.getParent())).singleElement().asString().contains("Add 'a: 1'");
  }

  @Test
  void usesDeclaredEncodingOrDefaultsToUtf8() throws IOException {
    String yaml = "steps:\n- task: Prüfen\n";
    Files.writeString(root.resolve("a.workflow.yaml"), yaml, UTF_16);
    Files.writeString(
        root.resolve("b.workflow.xml"),
        "<?xml version='1.0' encoding='ISO-8859-1'?>" + XML_WORKFLOW,
        ISO_8859_1);
    Files.writeString(root.resolve("c.workflow.yaml"), yaml, ISO_8859_1);
    assertThat(WorkflowFileLoader.loadDirectory(root).definitions())
        .hasSize(2)
        .allMatch(definition -> definition.source().text().contains("Prüfen"));
    assertThat(getDiagnostics(root))
        .singleElement()
        .asString()
        .contains("c.workflow.yaml:2:11: this is not UTF-8");
  }

  @Test
  void fileSizeIsLimitedToOneMebibyte() throws IOException {
    Path file = root.resolve("a.workflow.yaml");
    String text = "steps: []\ndescription: ";
    writeFile(file, text + "x".repeat(WorkflowSource.MAX_BYTES - text.length()));
    assertThat(getDiagnostics(file)).isEmpty();
    writeFile(file, Files.readString(file) + "x");
    assertThat(getDiagnostics(file)).singleElement().asString().contains("over 1 MiB");
  }

  @Test
  void pathWithoutWorkflowIsReported() throws IOException {
    writeFile(root.resolve("a.yaml"), createJobsYaml("j"));
    assertThat(getDiagnostics(root))
        .singleElement()
        .asString()
        .contains("no file in this directory is named NAME.workflow.yaml");
    assertThat(getDiagnostics(root.resolve("a.yaml")))
        .singleElement()
        .asString()
        .contains("is named NAME.workflow.yaml");
    assertThat(getDiagnostics(root.resolve("absent")))
        .singleElement()
        .asString()
        .contains("no such file");
  }
}
