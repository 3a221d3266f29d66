package io.orderflow.testkit.file;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Runs test files from a JUnit {@code @TestFactory}. */
public final class WorkflowTests {
  private WorkflowTests() {}

  /** Runs the test files at {@code path}, and returns a JUnit test with the result of each case. */
  public static Stream<DynamicTest> createTests(Path path) {
    return TestFileRunner.runPaths(List.of(path)).stream()
        .map(result ->
            DynamicTest.dynamicTest(
                result.file().getFileName() + ": " + result.name(),
                result.file().toUri(),
                () -> {
                  if (result.status() != TestResult.Status.PASSED) {
                    throw new AssertionError(
                        "%s:%d: %s\n%s"
                            .formatted(
                                result.file(), result.line(), result.name(), result.message()));
                  }
                }));
  }
}
