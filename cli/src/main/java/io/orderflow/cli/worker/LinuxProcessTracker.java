package io.orderflow.cli.worker;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Marks each program with a unique soft {@code RLIMIT_LOCKS}, and finds its processes by that
 * marker. Linux has not enforced this limit since 2.4.25, but every descendant inherits it. Unlike
 * a parent, a process group or an environment variable, it survives a double fork, {@code setsid}
 * and {@code env -i}. Unlike a cgroup or a PID namespace, it needs no privilege.
 */
final class LinuxProcessTracker implements ProcessTracker {
  /**
   * Waits for the end of standard input, which comes when the worker exits for any reason, and then
   * terminates the processes whose marker starts with $1. $2 is the seconds from SIGTERM to
   * SIGKILL. The first sleep lets a program that was just started get its marker.
   */
  private static final String WATCHDOG_SCRIPT =
      """
      trap '' HUP INT TERM
      find_pids() {
        pids=$(printf '%s\\n' /proc/[0-9]*/limits | xargs grep -ls "^Max file locks  *$1" | cut -d/ -f3)
        [ -n "$pids" ]
      }
      read -r _
      sleep 0.1
      find_pids "$1" || exit 0
      kill -TERM $pids
      sleep "$2"
      for _ in 1 2 3 4 5 6 7 8 9 10; do
        find_pids "$1" || exit 0
        kill -KILL $pids
      done
      """;

  /** A marker is the worker's 9-digit prefix, followed by a 9-digit program number. */
  private static final long PROGRAM_NUMBER_RANGE = 1_000_000_000L;

  private final long markerPrefix =
      ThreadLocalRandom.current().nextLong(100_000_000, 1_000_000_000);
  private final AtomicLong programCount = new AtomicLong();
  private final Duration killTimeout;
  private Process watchdog;

  LinuxProcessTracker(Duration killTimeout) throws IOException {
    this.killTimeout = killTimeout;
    this.watchdog = startWatchdog(markerPrefix, killTimeout);
  }

  /**
   * Starts the program in a session of its own, so that its {@code kill 0} does not reach the
   * worker, and the terminal's Ctrl-C does not reach it. Both wrappers exec, so the pid stays.
   */
  @Override
  public ProcessTree startProgram(ProcessBuilder builder) throws IOException {
    restartWatchdogIfDead();
    long marker =
        markerPrefix * PROGRAM_NUMBER_RANGE + programCount.getAndIncrement() % PROGRAM_NUMBER_RANGE;
    List<String> command =
        new ArrayList<>(List.of("setsid", "prlimit", "--locks=" + marker + ":", "--"));
    command.addAll(builder.command());
    long startNanos = System.nanoTime();
    Process root = builder.command(command).start();
    return new ProcessTree(
        root, new MarkedProcessFinder(root.toHandle(), marker, startNanos)::findProcesses);
  }

  @Override
  public boolean isStartFailure(int exitCode, String stderr) {
    return exitCode != 0
        && (stderr.startsWith("prlimit: ")
            || stderr.startsWith("setsid: failed to execute prlimit"));
  }

  /** Makes the watchdog terminate the remaining processes and exit. */
  @Override
  public synchronized void close() {
    try {
      watchdog.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void restartWatchdogIfDead() throws IOException {
    if (!watchdog.isAlive()) {
      watchdog = startWatchdog(markerPrefix, killTimeout);
    }
  }

  /** Uses a new session, so that a SIGKILL to the worker's process group misses the watchdog. */
  private static Process startWatchdog(long markerPrefix, Duration killTimeout) throws IOException {
    return new ProcessBuilder(
            "setsid",
            "sh",
            "-c",
            WATCHDOG_SCRIPT,
            "watchdog",
            markerPrefix + "[0-9]\\{9\\} ",
            Double.toString(killTimeout.toMillis() / 1000.0))
        .directory(new File("/"))
        .redirectOutput(Redirect.DISCARD)
        .redirectError(Redirect.DISCARD)
        .start();
  }
}
