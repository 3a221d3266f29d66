package io.orderflow.testkit.file;

import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.loader.DirectoryScan;
import io.orderflow.engine.workflow.loader.SourceFileReader;
import io.orderflow.engine.workflow.loader.WorkflowFileLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Runs {@code *.test.yaml} files against the workflows beside them. */
public final class TestFileRunner {
  private final WorkflowResolver resolver = new WorkflowResolver();
  private final Set<Path> visitedFiles = new HashSet<>();
  private final List<TestResult> results = new ArrayList<>();

  private TestFileRunner() {}

  /** Runs each of {@code paths}, which is a test file or a directory that has some at any depth. */
  public static List<TestResult> runPaths(List<Path> paths) {
    var runner = new TestFileRunner();
    paths.forEach(runner::runPath);
    return List.copyOf(runner.results);
  }

  private void runPath(Path path) {
    if (Files.isDirectory(path)) {
      runDirectory(path);
    } else if (Files.exists(path) && !WorkflowFileLoader.isTestFile(path)) {
      addError(path, "a test file is named NAME.test.yaml.");
    } else {
      runFile(path);
    }
  }

  private void runDirectory(Path directory) {
    DirectoryScan scan = DirectoryScan.of(directory, WorkflowFileLoader::isTestFile);
    scan.unreadablePaths()
        .forEach((path, cause) ->
            addErrors(path, List.of(SourceFileReader.describeReadFailure(path, cause))));
    if (scan.files().isEmpty() && scan.unreadablePaths().isEmpty()) {
      addError(directory, "no file in this directory is named NAME.test.yaml.");
    }
    scan.files().values().forEach(entries -> entries.forEach(entry -> runFile(entry.path())));
  }

  private void runFile(Path file) {
    if (!visitedFiles.add(file.toAbsolutePath().normalize())) {
      return;
    }
    TestFileParser.ParsedFile parsedFile = new TestFileParser(file, resolver).parseFile();
    if (!parsedFile.diagnostics().isEmpty()) {
      addErrors(file, parsedFile.diagnostics());
      return;
    }
    results.addAll(
        parsedFile.cases().parallelStream().map(testCase -> runCase(file, testCase)).toList());
  }

  private static TestResult runCase(Path file, TestCase testCase) {
    long startNanos = System.nanoTime();
    Optional<String> failure = new TestCaseRunner(testCase).runCase();
    return new TestResult(
        file,
        testCase.position().line(),
        testCase.name(),
        failure.isPresent() ? TestResult.Status.FAILED : TestResult.Status.PASSED,
        failure.orElse(""),
        Duration.ofNanos(System.nanoTime() - startNanos));
  }

  private void addError(Path path, String message) {
    addErrors(path, List.of(Diagnostic.of(path.toString(), SourcePosition.START, message)));
  }

  private void addErrors(Path path, List<Diagnostic> diagnostics) {
    String message =
        diagnostics.stream().map(Diagnostic::toString).collect(Collectors.joining("\n"));
    results.add(
        new TestResult(
            path, 1, "the file is valid", TestResult.Status.INVALID, message, Duration.ZERO));
  }
}
