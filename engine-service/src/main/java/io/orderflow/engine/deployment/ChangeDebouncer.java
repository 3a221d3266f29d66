package io.orderflow.engine.deployment;

import static java.util.Objects.requireNonNull;

import io.orderflow.engine.workflow.loader.DirectoryScan;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Debounces changes in the live directory. Nothing marks a file as completely written, so a change
 * is accepted after the file has been stable for a delay.
 */
final class ChangeDebouncer {
  static final Duration DEBOUNCE_DELAY = Duration.ofSeconds(1);

  /** The longer delay for a file that was deleted or looks truncated. */
  static final Duration INCOMPLETE_FILE_DELAY = Duration.ofSeconds(5);

  private record PendingChange(List<DirectoryScan.FileEntry> files, Instant detectedAt) {}

  private final Map<String, PendingChange> pendingChanges = new HashMap<>();
  private final Map<String, List<DirectoryScan.FileEntry>> handledFiles = new HashMap<>();

  /**
   * Returns the files that differ from the last handled state, by workflow name. A deleted workflow
   * has an empty list.
   */
  Map<String, List<DirectoryScan.FileEntry>> detectChanges(DirectoryScan scan, Instant now) {
    var changes = new TreeMap<>(scan.files());
    if (scan.unreadablePaths().isEmpty()) {
      handledFiles.keySet().forEach(name -> changes.putIfAbsent(name, List.of()));
    }
    changes
        .entrySet()
        .removeIf(change -> change.getValue().equals(handledFiles.get(change.getKey())));
    pendingChanges
        .entrySet()
        .removeIf(entry -> !entry.getValue().files().equals(changes.get(entry.getKey())));
    changes.forEach(
        (name, files) -> pendingChanges.putIfAbsent(name, new PendingChange(files, now)));
    return changes;
  }

  boolean isStableFor(String name, Duration delay, Instant now) {
    return !now.isBefore(requireNonNull(pendingChanges.get(name)).detectedAt().plus(delay));
  }

  void markHandled(String name) {
    List<DirectoryScan.FileEntry> files = requireNonNull(pendingChanges.get(name)).files();
    if (files.isEmpty()) {
      handledFiles.remove(name);
    } else {
      handledFiles.put(name, files);
    }
  }
}
