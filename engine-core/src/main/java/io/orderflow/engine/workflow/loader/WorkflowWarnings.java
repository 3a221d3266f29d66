package io.orderflow.engine.workflow.loader;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.yaml.YamlLinter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the probable mistakes that {@code validate} reports without failing. */
public final class WorkflowWarnings {
  private WorkflowWarnings() {}

  /**
   * Returns the warnings for the {@code definitions} that were loaded from {@code paths}. Child
   * workflows are not checked for a single file, because its directory is unknown.
   */
  public static List<Diagnostic> findWarnings(
      List<Path> paths, List<WorkflowDefinition> definitions) {
    Set<String> workflowNames = new TreeSet<>();
    Set<String> singleFiles = new HashSet<>();
    for (Path path : paths) {
      if (Files.isDirectory(path)) {
        workflowNames.addAll(DirectoryScan.of(path).files().keySet());
      } else {
        singleFiles.add(path.toString());
      }
    }
    var warnings = new ArrayList<Diagnostic>();
    for (WorkflowDefinition definition : definitions) {
      // The wftk compiler resolves names itself, and has no step that starts a child order.
      if (definition.getFormat() == WorkflowFormat.YAML) {
        var linter = new YamlLinter(definition.source(), definition.workflow());
        Stream.concat(
                linter.findMisspelledVariables(),
                singleFiles.contains(definition.source().fileName())
                    ? Stream.empty()
                    : linter.findUnknownWorkflows(workflowNames))
            .distinct()
            .sorted(Comparator.comparingInt(Diagnostic::line).thenComparingInt(Diagnostic::column))
            .forEach(warnings::add);
      }
    }
    return warnings;
  }
}
