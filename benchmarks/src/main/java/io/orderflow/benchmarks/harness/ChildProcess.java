package io.orderflow.benchmarks.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A child process whose output goes to {@code logFile}. */
record ChildProcess(Process process, Path logFile) implements AutoCloseable {
  static ChildProcess start(Path logFile, List<String> command) {
    try {
      return new ChildProcess(
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()))
              .start(),
          logFile);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void waitUntil(String description, BooleanSupplier condition) {
    BenchmarkHarness.waitUntil(
        description,
        () -> {
          if (!process.isAlive()) {
            throw new IllegalStateException(
                "The process exited during the wait for " + description + ":\n" + readOutput());
          }
          return condition.getAsBoolean();
        });
  }

  String readOutput() {
    try {
      return Files.readString(logFile);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 60, TimeUnit.SECONDS).join().destroyForcibly();
  }
}
