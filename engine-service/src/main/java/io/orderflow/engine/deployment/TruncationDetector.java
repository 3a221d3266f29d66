package io.orderflow.engine.deployment;

import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.loader.WorkflowDefinition;
import io.orderflow.engine.workflow.loader.WorkflowFormat;
import java.util.Optional;

/**
 * Recognizes live files that may be partially written. The first part of a YAML file is often a
 * valid workflow without its last steps.
 */
final class TruncationDetector {
  private final WorkflowRepository workflowRepository;

  TruncationDetector(WorkflowRepository workflowRepository) {
    this.workflowRepository = workflowRepository;
  }

  /** Returns whether a file lacks a final newline or has fewer steps than the current version. */
  boolean mayBeTruncated(WorkflowDefinition definition) {
    return !definition.source().text().endsWith("\n") || hasFewerSteps(definition);
  }

  /**
   * Returns an error if a YAML file has lost both its final newline and content, compared with the
   * current version. A writer that stops at a buffer boundary leaves such a file.
   */
  Optional<Diagnostic> findTruncation(WorkflowDefinition definition) {
    String text = definition.source().text();
    if (text.endsWith("\n") || definition.getFormat() != WorkflowFormat.YAML) {
      return Optional.empty();
    }
    return workflowRepository
        .findCurrentText(definition.getName())
        .filter(currentText -> currentText.endsWith("\n"))
        .filter(currentText ->
            hasFewerSteps(definition) || currentText.stripTrailing().startsWith(text))
        .filter(currentText -> !currentText.stripTrailing().equals(text))
        .map(_ ->
            Diagnostic.of(
                definition.source().fileName(),
                SourcePosition.ofTextEnd(text),
                "the file ends within a line and has less content than the active version, so it"
                    + " seems truncated. If it is complete, end it with a line break."));
  }

  private boolean hasFewerSteps(WorkflowDefinition definition) {
    return workflowRepository
        .findCurrentVersion(definition.getName())
        .filter(current -> countSteps(current) > countSteps(definition.workflow()))
        .isPresent();
  }

  private static long countSteps(Workflow workflow) {
    return workflow.root().flatten().count();
  }
}
