package io.orderflow.cli.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One run of a program. Its three streams are handled concurrently, so that a full pipe cannot
 * block it, and none of its processes is left when it has been closed.
 */
final class ChildProcess implements AutoCloseable {
  /** How long the children of a program that has exited may take to exit before SIGTERM. */
  private static final Duration CHILD_EXIT_TIMEOUT = Duration.ofSeconds(1);

  private static final Duration MAX_POLL_INTERVAL = Duration.ofMillis(50);

  /** Platform threads, because a read from a pipe would block a virtual thread's carrier. */
  private static final ExecutorService IO_EXECUTOR =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("program-io").factory());

  private final ProcessTracker.ProcessTree processTree;
  private final OutputPipe stdoutPipe;
  private final OutputPipe stderrPipe;
  private final Duration killTimeout;
  private boolean allExited;

  private ChildProcess(
      ProcessTracker.ProcessTree processTree,
      OutputPipe stdoutPipe,
      OutputPipe stderrPipe,
      Duration killTimeout) {
    this.processTree = processTree;
    this.stdoutPipe = stdoutPipe;
    this.stderrPipe = stderrPipe;
    this.killTimeout = killTimeout;
  }

  /** Starts {@code command}. {@code killTimeout} is the time from SIGTERM to SIGKILL. */
  static ChildProcess start(
      ProcessTracker tracker,
      List<String> command,
      byte[] input,
      ProgramOutput output,
      Duration killTimeout)
      throws IOException {
    var builder = new ProcessBuilder(command);
    builder.environment().keySet().removeAll(Set.of("ORDERFLOW_PASSWORD", "ORDERFLOW_TOKEN"));
    var stdoutPipe = new OutputPipe();
    OutputPipe stderrPipe = null;
    try {
      stderrPipe = new OutputPipe();
      ProcessTracker.ProcessTree processTree =
          tracker.startProgram(
              builder
                  .redirectOutput(stdoutPipe.getRedirect())
                  .redirectError(stderrPipe.getRedirect()));
      IO_EXECUTOR.execute(() -> writeInput(processTree.root(), input));
      stdoutPipe.startReading(IO_EXECUTOR, output.createStdoutSink());
      stderrPipe.startReading(IO_EXECUTOR, output.createStderrSink());
      return new ChildProcess(processTree, stdoutPipe, stderrPipe, killTimeout);
    } catch (IOException e) {
      stdoutPipe.close();
      if (stderrPipe != null) {
        stderrPipe.close();
      }
      throw e;
    }
  }

  /** Waits for the program itself to exit, and returns its exit code. */
  int awaitExit(@Nullable Instant deadline) throws InterruptedException, TimeoutException {
    if (deadline != null
        && !processTree.root().waitFor(Duration.between(Instant.now(), deadline))) {
      throw new TimeoutException();
    }
    return processTree.root().waitFor();
  }

  /**
   * Waits briefly for the children of a program that has exited, such as a {@code tee} that is
   * still writing. Returns how many are left.
   */
  int awaitChildren() {
    return awaitAllExited(CHILD_EXIT_TIMEOUT, false).size();
  }

  /**
   * Sends SIGTERM to the remaining processes, then SIGKILL, and reads the rest of the output. It
   * ignores interrupts, because the job must not end while one of its processes runs.
   */
  @Override
  public void close() throws IOException {
    try (stdoutPipe;
        stderrPipe) {
      if (!allExited) {
        processTree.findProcesses().forEach(ProcessHandle::destroy);
        awaitAllExited(killTimeout, false);
      }
      if (!allExited) {
        // The timeout covers a process that this user may not signal.
        awaitAllExited(killTimeout, true);
      }
      stdoutPipe.drain();
      stderrPipe.drain();
    }
  }

  /** Returns the processes that are alive after {@code timeout}. */
  private List<ProcessHandle> awaitAllExited(Duration timeout, boolean sendSigkill) {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    long intervalMillis = 1;
    List<ProcessHandle> processes = processTree.findProcesses();
    while (!processes.isEmpty() && System.nanoTime() - deadlineNanos < 0) {
      if (sendSigkill) {
        processes.forEach(ProcessHandle::destroyForcibly);
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(intervalMillis));
      intervalMillis = Math.min(2 * intervalMillis, MAX_POLL_INTERVAL.toMillis());
      processes = processTree.findProcesses();
    }
    allExited = processes.isEmpty();
    return processes;
  }

  private static void writeInput(Process process, byte[] input) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input);
      stdin.write('\n');
    } catch (IOException _) {
      // The program may exit without reading its input.
    }
  }
}
