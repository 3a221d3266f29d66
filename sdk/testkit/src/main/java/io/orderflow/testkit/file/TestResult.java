package io.orderflow.testkit.file;

import java.nio.file.Path;
import java.time.Duration;

/**
 * The result of one case, or of a file that cannot run.
 *
 * @param line the line of the case in {@code file}
 * @param message the differences and the steps that ran, or the file's errors; empty if it passed
 */
public record TestResult(
    Path file, int line, String name, Status status, String message, Duration duration) {
  /** The outcome of a case. */
  public enum Status {
    PASSED,
    /** The run differs from the expectation. */
    FAILED,
    /** The test file or one of its workflows is invalid, so none of the file's cases ran. */
    INVALID
  }
}
