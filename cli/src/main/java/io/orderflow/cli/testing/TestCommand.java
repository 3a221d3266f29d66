package io.orderflow.cli.testing;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.testkit.file.TestFileRunner;
import io.orderflow.testkit.file.TestResult;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code orderflow test}. */
@Command(
    name = "test",
    description = "Runs *.test.yaml files against the workflows beside them. It needs no server.")
public final class TestCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Test files, or directories of them.")
  private List<Path> paths;

  @Option(names = "--junit", paramLabel = "FILE", description = "Writes a JUnit XML report.")
  private @Nullable Path reportFile;

  @Override
  public Integer call() {
    List<TestResult> results = TestFileRunner.runPaths(paths);
    PrintWriter out = spec.commandLine().getOut();
    for (TestResult result : results) {
      switch (result.status()) {
        case PASSED -> {}
        case FAILED -> {
          out.println(
              TerminalEscaper.escapeLine(
                  "FAILED " + result.file() + ":" + result.line() + ": " + result.name()));
          out.println(TerminalEscaper.escapeLines(result.message()).indent(2));
        }
        case INVALID -> out.println(TerminalEscaper.escapeLines(result.message()) + "\n");
      }
    }
    long passedCount = countResults(results, TestResult.Status.PASSED);
    long invalidCount = countResults(results, TestResult.Status.INVALID);
    out.println(
        passedCount
            + " passed, "
            + countResults(results, TestResult.Status.FAILED)
            + " failed"
            + (invalidCount == 0 ? "" : ", " + invalidCount + " invalid")
            + (invalidCount == 0 ? "." : invalidCount == 1 ? " file." : " files."));
    if (reportFile != null) {
      try {
        JUnitReportWriter.writeReport(results, reportFile);
      } catch (IOException e) {
        throw CommandException.fromIoFailure("write " + reportFile, e);
      }
    }
    return passedCount == results.size() ? 0 : 1;
  }

  static long countResults(List<TestResult> results, TestResult.Status status) {
    return results.stream().filter(result -> result.status() == status).count();
  }
}
