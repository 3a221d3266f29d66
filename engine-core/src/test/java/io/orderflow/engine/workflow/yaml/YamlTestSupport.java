package io.orderflow.engine.workflow.yaml;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads workflows for tests. */
final class YamlTestSupport {
  private YamlTestSupport() {}

  static ParseResult readWorkflow(String text) {
    return YamlReader.readWorkflow(new WorkflowSource("shop/checkout", "f", text));
  }

  static List<String> getDiagnostics(String text) {
    return readWorkflow(text).diagnostics().stream().map(Diagnostic::toString).toList();
  }

  /** Returns the source of a workflow that uses every key. */
  static String loadFullWorkflow() throws IOException {
    return Files.readString(Path.of("src/test/resources/workflows/everything.workflow.yaml"));
  }
}
