package io.orderflow.cli.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Searches {@code /proc} for the live processes that have one {@link LinuxProcessTracker} marker.
 * Linux allocates pids in ascending order, so a search reads only the pids allocated since the
 * previous one, and the cost of a short job does not grow with the host's process count.
 */
final class MarkedProcessFinder {
  /** After this interval the pid counter may have wrapped around and passed its old value. */
  private static final Duration MAX_INCREMENTAL_INTERVAL = Duration.ofSeconds(1);

  private static final int MAX_INCREMENTAL_PID_COUNT = 1000;

  private final ProcessHandle root;
  private final String markerText;
  private final Set<Long> markedPids = new LinkedHashSet<>();
  private long lastSearchedPid;
  private long lastSearchNanos;

  MarkedProcessFinder(ProcessHandle root, long marker, long startNanos) {
    this.root = root;
    this.markerText = " " + marker + " ";
    this.lastSearchedPid = root.pid();
    this.lastSearchNanos = startNanos;
  }

  List<ProcessHandle> findProcesses() {
    Set<ProcessHandle> processes = new LinkedHashSet<>();
    // The root counts even before prlimit has marked it.
    if (root.isAlive()) {
      processes.add(root);
    }
    markedPids.removeIf(pid -> !isMarkedAndAlive(pid));
    // A process may fork and exit between two reads, so repeat until no new pid has been allocated.
    long lastPid = readLastPid();
    do {
      searchUpTo(lastPid);
      lastPid = readLastPid();
    } while (lastPid != lastSearchedPid);
    markedPids.forEach(pid -> ProcessHandle.of(pid).ifPresent(processes::add));
    return List.copyOf(processes);
  }

  private void searchUpTo(long lastPid) {
    long newPidCount = lastPid - lastSearchedPid;
    if (newPidCount >= 0
        && newPidCount <= MAX_INCREMENTAL_PID_COUNT
        && System.nanoTime() - lastSearchNanos < MAX_INCREMENTAL_INTERVAL.toNanos()) {
      for (long pid = lastSearchedPid + 1; pid <= lastPid; pid++) {
        addIfMarked(pid);
      }
    } else {
      for (String name : requireNonNull(new File("/proc").list(), "Cannot list /proc.")) {
        if (Character.isDigit(name.charAt(0))) {
          addIfMarked(Long.parseLong(name));
        }
      }
    }
    lastSearchedPid = lastPid;
    lastSearchNanos = System.nanoTime();
  }

  private void addIfMarked(long pid) {
    if (isMarkedAndAlive(pid)) {
      markedPids.add(pid);
    }
  }

  /** Returns false for a thread id, and for a zombie that has no thread left. */
  private boolean isMarkedAndAlive(long pid) {
    if (!readProcFile(pid + "/limits").contains(markerText)) {
      return false;
    }
    String status = readProcFile(pid + "/status");
    return status.contains("\nTgid:\t" + pid + "\n")
        && !(status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n"));
  }

  /** Returns the most recently allocated pid of this PID namespace. */
  private static long readLastPid() {
    String loadAverage = readProcFile("loadavg").strip();
    return Long.parseLong(loadAverage.substring(loadAverage.lastIndexOf(' ') + 1));
  }

  /** Returns an empty string if the process has exited or is hidden from this user. */
  private static String readProcFile(String relativePath) {
    var file = new File("/proc", relativePath);
    // Most probed pids have exited, and the check is cheaper than an exception.
    if (!file.exists()) {
      return "";
    }
    try (var input = new FileInputStream(file)) {
      return new String(input.readAllBytes(), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }
}
