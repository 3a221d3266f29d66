package io.orderflow.engine.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.loader.ValidationResult;
import io.orderflow.engine.workflow.loader.WorkflowFileLoader;
import io.orderflow.engine.workflow.loader.WorkflowFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErrorVariableCheckTest {
  private static final String YAML =
      "steps: [{try: [{job: a}], catch: [{id: save, set: {error: 1}}]}]";

  @Test
  void newFileThatWritesErrorInsideCatchIsRefused(@TempDir Path directory) throws IOException {
    Files.writeString(directory.resolve("main.workflow.yaml"), YAML);

    ValidationResult validation = WorkflowFileLoader.loadDirectory(directory);

    assertThat(validation.definitions()).isEmpty();
    assertThat(validation.diagnostics())
        .singleElement()
        .extracting(Diagnostic::message)
        .asString()
        .contains("step 'save' writes 'error'");
  }

  @Test
  void storedVersionThatWritesErrorInsideCatchStillCompiles() {
    var stored =
        new StoredDefinition(
            StoredDefinition.FORMAT_VERSION, "main", "v", WorkflowFormat.YAML, false, YAML);

    assertThat(stored.compileWorkflow().name()).isEqualTo("main");
  }
}
