package io.orderflow.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.system.support.TestProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A server process that can be killed, frozen and restarted. All restarts append to the same log
 * file.
 */
final class JvmProcess {
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");

  private final List<String> command = new ArrayList<>();
  private final Path logFile;
  private volatile Process process;

  JvmProcess(Path logFile, List<String> arguments) {
    this.logFile = logFile;
    command.add(TestProcess.getJavaExecutable());
    command.addAll(JVM_OPTIONS);
    command.addAll(arguments);
  }

  void start() throws IOException {
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()))
            .start();
  }

  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  void sendTerminationSignal() {
    process.destroy();
  }

  void stop() throws InterruptedException {
    sendTerminationSignal();
    assertThat(process.waitFor(2, TimeUnit.MINUTES))
        .as("ends on SIGTERM; see %s", logFile)
        .isTrue();
  }

  void freeze(Duration duration) throws IOException, InterruptedException {
    sendSignal("STOP");
    try {
      Thread.sleep(duration.toMillis());
    } finally {
      sendSignal("CONT");
    }
  }

  void requireAlive() {
    if (!process.isAlive()) {
      throw new IllegalStateException("A server process exited unexpectedly; see " + logFile);
    }
  }

  private void sendSignal(String signalName) throws IOException, InterruptedException {
    var killCommand = new ProcessBuilder("sh", "-c", "kill -" + signalName + " " + process.pid());
    assertThat(killCommand.start().waitFor()).isZero();
  }
}
