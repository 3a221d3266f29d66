package io.orderflow.engine.workflow.loader;

import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.ParseResult;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.StepValidator;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.yaml.AmbiguousNumbers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Loads and validates workflow files, without a server. */
public final class WorkflowFileLoader {
  /** Leaves space in an order id for the due time of a schedule. */
  private static final int MAX_NAME_LENGTH = 200;

  private static final Pattern TEST_FILE_PATTERN = Pattern.compile("(?i)\\.test\\.ya?ml$");

  private WorkflowFileLoader() {}

  /**
   * Validates {@code paths}, each of which is a file or a directory as for {@link #loadDirectory}.
   * Test files are skipped.
   */
  public static ValidationResult validatePaths(List<Path> paths) {
    return ValidationResult.combine(
        paths.stream()
            .filter(path -> !(isTestFile(path) && Files.isRegularFile(path)))
            .map(path -> Files.isDirectory(path) ? loadDirectory(path) : loadStandaloneFile(path))
            .toList());
  }

  /** Loads all workflows under {@code root}. Each is named by its path relative to {@code root}. */
  public static ValidationResult loadDirectory(Path root) {
    if (Files.isRegularFile(root)) {
      return ValidationResult.ofError(
          root,
          SourcePosition.START,
          "a workflow is named by its path, so give the directory that this starts from.");
    }
    DirectoryScan scan = DirectoryScan.of(root);
    var results = new ArrayList<ValidationResult>();
    scan.unreadablePaths().forEach((path, cause) -> results.add(createReadError(path, cause)));
    scan.files().forEach((name, files) -> results.add(loadWorkflow(name, files)));
    return results.isEmpty()
        ? ValidationResult.ofError(
            root,
            SourcePosition.START,
            "no file in this directory is named " + WorkflowFormat.FILE_NAME_PATTERNS + ".")
        : ValidationResult.combine(results);
  }

  /** Loads workflow {@code name}. It is an error if {@code files} has more than one entry. */
  public static ValidationResult loadWorkflow(String name, List<DirectoryScan.FileEntry> files) {
    if (files.size() > 1) {
      return ValidationResult.ofError(
          files.get(1).path(),
          SourcePosition.START,
          "%s defines %s too. Remove or rename one of them."
              .formatted(files.get(0).path(), Strings.quote(name)));
    }
    return loadWorkflow(name, files.get(0).path());
  }

  /**
   * Loads a file whose live directory is unknown. The workflow name, which a {@code sync} step must
   * list, is then unknown too, so the file is accepted if it is valid relative to any ancestor
   * directory.
   */
  private static ValidationResult loadStandaloneFile(Path file) {
    Path absolutePath = file.toAbsolutePath().normalize();
    int nameCount = absolutePath.getNameCount();
    ValidationResult bestResult =
        loadWorkflow(
            DirectoryScan.toWorkflowName(absolutePath.subpath(nameCount - 1, nameCount)), file);
    for (int startIndex = nameCount - 2; startIndex >= 0 && !bestResult.isValid(); startIndex--) {
      String name = DirectoryScan.toWorkflowName(absolutePath.subpath(startIndex, nameCount));
      ValidationResult candidateResult =
          name.length() > MAX_NAME_LENGTH ? bestResult : loadWorkflow(name, file);
      bestResult =
          candidateResult.diagnostics().size() < bestResult.diagnostics().size()
              ? candidateResult
              : bestResult;
    }
    return bestResult;
  }

  private static ValidationResult loadWorkflow(String name, Path file) {
    Optional<WorkflowFormat> format = WorkflowFormat.of(file.getFileName().toString());
    if (format.isEmpty() && Files.exists(file)) {
      return ValidationResult.ofError(
          file,
          SourcePosition.START,
          "a workflow's file is named " + WorkflowFormat.FILE_NAME_PATTERNS + ".");
    }
    String text;
    try {
      text =
          SourceFileReader.readText(
              file,
              format.orElse(WorkflowFormat.YAML),
              "Move a part to another workflow, and 'call' it.");
    } catch (SourceFileReader.UnreadableFileException e) {
      return new ValidationResult(List.of(), List.of(e.getDiagnostic()));
    }
    if (name.length() > MAX_NAME_LENGTH || name.chars().anyMatch(Character::isISOControl)) {
      return ValidationResult.ofError(
          file,
          SourcePosition.START,
          "a workflow's name has at most " + MAX_NAME_LENGTH + " printable characters.");
    }
    return compileSource(new WorkflowSource(name, file.toString(), text));
  }

  /**
   * Compiles a new version, whose format is given by its file name. It applies the checks that
   * stored versions are exempt from.
   */
  public static ValidationResult compileSource(WorkflowSource source) {
    WorkflowFormat format = WorkflowFormat.of(source.fileName()).orElseThrow();
    ParseResult result = format.parseWorkflow(source);
    Workflow workflow = result.workflow();
    if (workflow == null) {
      return new ValidationResult(List.of(), result.diagnostics());
    }
    var errors = new ArrayList<Diagnostic>();
    StepValidator.findErrorVariableWrites(workflow.root())
        .forEach(
            message -> errors.add(Diagnostic.of(source.fileName(), SourcePosition.START, message)));
    if (format == WorkflowFormat.YAML) {
      errors.addAll(AmbiguousNumbers.findErrors(source));
    }
    return new ValidationResult(
        errors.isEmpty() ? List.of(new WorkflowDefinition(source, workflow)) : List.of(), errors);
  }

  /** Returns whether {@code file} is named like a test file, which is never deployed. */
  public static boolean isTestFile(Path file) {
    return TEST_FILE_PATTERN.matcher(file.toString()).find();
  }

  private static ValidationResult createReadError(Path path, IOException cause) {
    return new ValidationResult(
        List.of(), List.of(SourceFileReader.describeReadFailure(path, cause)));
  }
}
