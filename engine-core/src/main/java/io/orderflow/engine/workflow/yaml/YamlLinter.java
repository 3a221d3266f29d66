package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.StepValidator;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds probable mistakes in a valid YAML workflow, and the source positions of its parts. */
public final class YamlLinter {
  /** Shorter names are too often one edit apart by intent, such as {@code x} and {@code y}. */
  private static final int MIN_NAME_LENGTH = 3;

  private static final Pattern DIGITS = Pattern.compile("\\d");

  private final WorkflowSource source;
  private final Workflow workflow;
  private final List<WorkflowScalar> scalars;

  /** {@code workflow} is the result of compiling {@code source}. */
  public YamlLinter(WorkflowSource source, Workflow workflow) {
    this.source = source;
    this.workflow = workflow;
    this.scalars = WorkflowScalar.listScalars(source);
  }

  /** Returns a warning for each fixed name of a child workflow that is not in {@code names}. */
  public Stream<Diagnostic> findUnknownWorkflows(Set<String> names) {
    return scalars.stream()
        .filter(scalar -> Set.of("call", "add-order").contains(scalar.key()))
        .filter(
            scalar -> !scalar.node().text().contains("${") && !names.contains(scalar.node().text()))
        .map(scalar ->
            createWarning(
                scalar,
                "%s names the workflow %s, which is not in this directory. %s"
                    .formatted(
                        Strings.quote(scalar.key()),
                        Strings.quote(scalar.node().text()),
                        SpellingSuggester.formatSuggestion(
                            scalar.node().text(), names, "Workflows"))));
  }

  /**
   * Returns a warning for each name that an expression reads, that the workflow neither declares
   * nor writes, and that is one edit from a declared variable.
   */
  public Stream<Diagnostic> findMisspelledVariables() {
    List<String> declaredNames =
        workflow.variables().stream().map(Workflow.Variable::name).toList();
    Set<String> knownNames = new HashSet<>(declaredNames);
    knownNames.addAll(StepValidator.PREDEFINED_VARIABLES);
    knownNames.add(StepValidator.ERROR_VARIABLE);
    workflow.schedules().forEach(it -> knownNames.addAll(it.variables().propertyNames()));
    workflow
        .root()
        .flatten()
        .flatMap(step -> StepValidator.getWrittenPaths(step.action()))
        .forEach(path -> knownNames.add(path.getVariableName()));
    return scalars.stream()
        .flatMap(scalar ->
            scalar.compileExpression().stream()
                .flatMap(expression -> expression.referencedPaths().stream())
                .map(VariablePath::getVariableName)
                .filter(name -> !knownNames.contains(name))
                .distinct()
                .sorted()
                .flatMap(name -> describeMisspelling(name, declaredNames).stream())
                .map(message -> createWarning(scalar, message)));
  }

  /** Returns the position of the first key expression that equals that of {@code group}. */
  public SourcePosition findPosition(Action.Group group) {
    return scalars.stream()
        .filter(scalar -> scalar.key().equals("group"))
        .filter(scalar ->
            scalar
                .compileExpression()
                .filter(key -> key.source().equals(group.key().source()))
                .isPresent())
        .map(WorkflowScalar::getPosition)
        .findFirst()
        .orElse(SourcePosition.START);
  }

  private static Optional<String> describeMisspelling(String name, List<String> declaredNames) {
    return SpellingSuggester.findClosestMatch(name, declaredNames, 1)
        .filter(match -> Math.max(name.length(), match.length()) >= MIN_NAME_LENGTH)
        .filter(match -> !removeDigits(match).equals(removeDigits(name)))
        .map(match ->
            "the variable %s is not declared, and no step sets it. Did you mean %s?"
                .formatted(Strings.quote(name), Strings.quote(match)));
  }

  /** Names that differ only in digits, such as {@code line1} and {@code line2}, are a series. */
  private static String removeDigits(String name) {
    return DIGITS.matcher(name).replaceAll("");
  }

  private Diagnostic createWarning(WorkflowScalar scalar, String message) {
    return Diagnostic.of(source.fileName(), scalar.getPosition(), "warning: " + message);
  }
}
