package io.orderflow.engine.workflow.compiler;

import io.orderflow.engine.workflow.Workflow;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Either a workflow or all diagnostics of its file, sorted by position. */
public record ParseResult(@Nullable Workflow workflow, List<Diagnostic> diagnostics) {
  public static ParseResult ofErrors(List<Diagnostic> diagnostics) {
    return new ParseResult(null, List.copyOf(diagnostics));
  }

  /** Returns the workflow, or throws {@code IllegalStateException} with the diagnostics. */
  public Workflow orElseThrow() {
    if (workflow == null) {
      throw new IllegalStateException(
          diagnostics.stream().map(Diagnostic::toString).collect(Collectors.joining("\n")));
    }
    return workflow;
  }
}
