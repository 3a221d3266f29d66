package io.orderflow.cli.worker;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds a program's processes by their parents, on systems other than Linux. It misses a process
 * whose parent exited before the first search.
 */
final class DescendantProcessTracker implements ProcessTracker {
  @Override
  public ProcessTree startProgram(ProcessBuilder builder) throws IOException {
    Process root = builder.start();
    Set<ProcessHandle> knownProcesses = new LinkedHashSet<>(List.of(root.toHandle()));
    return new ProcessTree(
        root,
        () -> {
          knownProcesses.removeIf(process -> !process.isAlive());
          knownProcesses.addAll(
              knownProcesses.stream().flatMap(ProcessHandle::descendants).toList());
          return List.copyOf(knownProcesses);
        });
  }

  /** Returns false, because {@link #startProgram} throws if the program cannot be started. */
  @Override
  public boolean isStartFailure(int exitCode, String stderr) {
    return false;
  }

  @Override
  public void close() {}
}
