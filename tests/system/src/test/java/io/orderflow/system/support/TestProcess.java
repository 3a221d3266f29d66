package io.orderflow.system.support;

import static io.orderflow.system.support.AwaitSupport.TIMEOUT;
import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A child process of a test, with its output redirected to files. Closing it terminates it and its
 * descendants.
 */
public final class TestProcess implements AutoCloseable {
  private final Process process;
  private final Path stdoutFile;
  private final Path stderrFile;

  public TestProcess(Path directory, Map<String, String> environment, List<String> command)
      throws IOException {
    Path logDirectory = Files.createDirectories(Path.of("target", "programs"));
    stdoutFile = Files.createTempFile(logDirectory, "", ".out");
    stderrFile = Path.of(stdoutFile + ".err");
    var builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(stdoutFile.toFile())
            .redirectError(stderrFile.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("ORDERFLOW_"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    builder.environment().putAll(environment);
    process = builder.start();
    process.getOutputStream().close();
  }

  public static String getJavaExecutable() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  public static boolean isInstalled(String name) {
    return Stream.of(System.getenv("PATH").split(":"))
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, name)));
  }

  public void assertAlive() throws IOException {
    if (!process.isAlive()) {
      throw new IllegalStateException("The program has ended: " + readResult());
    }
  }

  public void awaitOutput(String expectedText) {
    waitUntilAsserted(() -> {
      assertAlive();
      assertThat(Files.readString(stdoutFile)).contains(expectedText);
    });
  }

  public CommandResult awaitExit() throws IOException, InterruptedException {
    try {
      assertThat(process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS))
          .as("the program ends; see %s", stdoutFile)
          .isTrue();
      return readResult();
    } finally {
      close();
    }
  }

  /** Sends SIGTERM, which a JVM handles like Ctrl-C, and waits for the process to exit. */
  public CommandResult stop() throws IOException, InterruptedException {
    process.destroy();
    return awaitExit();
  }

  /** Kills the process with SIGKILL. */
  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    // The embedded PostgreSQL is stopped by a child process that ignores SIGTERM.
    children.forEach(ProcessHandle::destroy);
  }

  private CommandResult readResult() throws IOException {
    return new CommandResult(
        process.exitValue(), Files.readString(stdoutFile), Files.readString(stderrFile));
  }
}
