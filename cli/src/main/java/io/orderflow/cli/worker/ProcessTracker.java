package io.orderflow.cli.worker;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Starts programs so that the processes that they create can be found later. */
sealed interface ProcessTracker extends AutoCloseable
    permits LinuxProcessTracker, DescendantProcessTracker {

  /** A started program. {@code finder} returns its live processes, {@code root} included. */
  record ProcessTree(Process root, Supplier<List<ProcessHandle>> finder) {
    List<ProcessHandle> findProcesses() {
      return finder.get();
    }
  }

  /** Creates the tracker for this operating system. */
  static ProcessTracker create(Duration killTimeout) throws IOException {
    return System.getProperty("os.name").equals("Linux")
        ? new LinuxProcessTracker(killTimeout)
        : new DescendantProcessTracker();
  }

  ProcessTree startProgram(ProcessBuilder builder) throws IOException;

  /** Returns whether an exit code and standard error mean that the program never started. */
  boolean isStartFailure(int exitCode, String stderr);

  @Override
  void close();
}
