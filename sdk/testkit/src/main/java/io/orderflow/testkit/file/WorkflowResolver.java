package io.orderflow.testkit.file;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.expression.Expressions;
import io.orderflow.engine.workflow.expression.JsonValues;
import io.orderflow.engine.workflow.loader.DirectoryScan;
import io.orderflow.engine.workflow.loader.ValidationResult;
import io.orderflow.engine.workflow.loader.WorkflowFileLoader;
import io.orderflow.engine.workflow.loader.WorkflowFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the workflows beside a test file. Each workflow file is compiled at most once. */
final class WorkflowResolver {
  private record Lookup(Path directory, String name) {}

  private final Map<Lookup, Optional<Path>> rootsByLookup = new HashMap<>();
  private final Map<Path, DirectoryScan> scansByRoot = new HashMap<>();
  private final Map<Lookup, ValidationResult> resultsByLookup = new HashMap<>();

  /**
   * Returns the directory relative to which workflow {@code name} exists: that of {@code testFile}
   * or its nearest such ancestor.
   */
  Optional<Path> findRoot(Path testFile, String name) {
    return rootsByLookup.computeIfAbsent(
        new Lookup(getDirectory(testFile), name),
        lookup ->
            Stream.iterate(lookup.directory(), Objects::nonNull, Path::getParent)
                .filter(root -> containsWorkflow(root, name))
                .findFirst());
  }

  /** Returns the sentence that suggests a workflow beside {@code testFile} for {@code name}. */
  String formatSuggestion(Path testFile, String name) {
    Path directory = getDirectory(testFile);
    Set<String> names = getScan(directory).files().keySet();
    List<String> qualifiedNames =
        names.stream().map(other -> directory.getFileName() + "/" + other).toList();
    boolean isQualified = SpellingSuggester.findClosestMatch(name, qualifiedNames).isPresent();
    return SpellingSuggester.formatSuggestion(
        name, isQualified ? qualifiedNames : names, "Workflows beside it");
  }

  /**
   * Loads {@code names} and the workflows under {@code root} that they start or sync with. A
   * computed name can be any workflow, so it adds all the valid ones.
   */
  ValidationResult loadReachableWorkflows(Path root, Collection<String> names) {
    Set<String> allNames = getScan(root).files().keySet();
    var results = new LinkedHashMap<String, ValidationResult>();
    var pendingNames = new ArrayDeque<>(names);
    while (!pendingNames.isEmpty()) {
      String name = pendingNames.remove();
      if (allNames.contains(name) && !results.containsKey(name)) {
        ValidationResult result = loadWorkflow(root, name);
        results.put(name, result);
        result.definitions().stream()
            .flatMap(definition -> definition.workflow().root().flatten())
            .flatMap(step -> getReferencedNames(step.action(), root))
            .forEach(pendingNames::add);
      }
    }
    return ValidationResult.combine(List.copyOf(results.values()));
  }

  private Stream<String> getReferencedNames(Action action, Path root) {
    return switch (action) {
      case Action.Call call -> getPossibleNames(call.workflow(), root);
      case Action.AddOrder addOrder -> getPossibleNames(addOrder.workflow(), root);
      case Action.Sync sync -> sync.needs().keySet().stream();
      case Action.Job _,
          Action.Task _,
          Action.Assign _,
          Action.If _,
          Action.Sequence _,
          Action.Parallel _,
          Action.ForEach _,
          Action.Repeat _,
          Action.Graph _,
          Action.Group _,
          Action.Await _,
          Action.Sleep _,
          Action.Try _,
          Action.Fail _,
          Action.Noop _ ->
          Stream.empty();
    };
  }

  private Stream<String> getPossibleNames(Expression expression, Path root) {
    return Expressions.findConstantValue(expression)
        .map(name -> Stream.of(JsonValues.formatValue(name)))
        .orElseGet(() ->
            getScan(root).files().keySet().stream()
                .filter(name -> loadWorkflow(root, name).isValid()));
  }

  private ValidationResult loadWorkflow(Path root, String name) {
    return resultsByLookup.computeIfAbsent(
        new Lookup(root, name),
        _ ->
            WorkflowFileLoader.loadWorkflow(name, requireNonNull(getScan(root).files().get(name))));
  }

  private DirectoryScan getScan(Path root) {
    return scansByRoot.computeIfAbsent(root, DirectoryScan::of);
  }

  private static Path getDirectory(Path testFile) {
    return requireNonNull(testFile.toAbsolutePath().normalize().getParent());
  }

  /** Lists only the one directory that can hold the file, because an ancestor may be very large. */
  private static boolean containsWorkflow(Path root, String name) {
    try (Stream<Path> files =
        Files.list(root.resolve(name.substring(0, name.lastIndexOf('/') + 1)))) {
      return files.anyMatch(file ->
          WorkflowFormat.of(file.getFileName().toString()).isPresent()
              && DirectoryScan.toWorkflowName(root.relativize(file)).equals(name));
    } catch (IOException | UncheckedIOException | InvalidPathException _) {
      return false;
    }
  }
}
