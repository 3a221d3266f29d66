package io.orderflow.engine.workflow.loader;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import java.nio.file.Path;
import java.util.List;

/**
 * The result of loading workflow files: the valid definitions, and the diagnostics of the invalid
 * files.
 */
public record ValidationResult(List<WorkflowDefinition> definitions, List<Diagnostic> diagnostics) {
  static ValidationResult ofError(Path file, SourcePosition position, String message) {
    return new ValidationResult(
        List.of(), List.of(Diagnostic.of(file.toString(), position, message)));
  }

  public static ValidationResult combine(List<ValidationResult> results) {
    return new ValidationResult(
        results.stream().flatMap(result -> result.definitions.stream()).toList(),
        results.stream().flatMap(result -> result.diagnostics.stream()).toList());
  }

  public boolean isValid() {
    return diagnostics.isEmpty();
  }
}
