package io.orderflow.engine.deployment;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the files that a process has open for writing. It sees the processes that Linux lists in
 * {@code /proc} for this user, and none on other systems.
 */
final class OpenFileDetector {
  private static final Path PROCESS_DIRECTORY = Path.of("/proc");

  private OpenFileDetector() {}

  /** Returns those of {@code files} that are open for writing. */
  static Set<Path> findFilesOpenForWriting(Collection<Path> files) {
    var filesByRealPath = new HashMap<Path, List<Path>>();
    for (Path file : files) {
      try {
        filesByRealPath.computeIfAbsent(file.toRealPath(), _ -> new ArrayList<>()).add(file);
      } catch (IOException _) {
        // The file was deleted, which the next scan detects.
      }
    }
    var openFiles = new HashSet<Path>();
    if (!filesByRealPath.isEmpty()) {
      for (Path process : listEntries(PROCESS_DIRECTORY, "[0-9]*")) {
        for (Path descriptor : listEntries(process.resolve("fd"), "*")) {
          openFiles.addAll(findWrittenFiles(descriptor, filesByRealPath));
        }
      }
    }
    return openFiles;
  }

  /** The permissions of a descriptor's link show the mode in which its file was opened. */
  private static List<Path> findWrittenFiles(Path descriptor, Map<Path, List<Path>> files) {
    try {
      List<Path> matches = files.get(Files.readSymbolicLink(descriptor));
      return matches != null
              && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                  .contains(PosixFilePermission.OWNER_WRITE)
          ? matches
          : List.of();
    } catch (IOException _) {
      return List.of();
    }
  }

  /** Returns no entries for a process that has ended or belongs to another user. */
  private static List<Path> listEntries(Path directory, String glob) {
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory, glob)) {
      var entries = new ArrayList<Path>();
      stream.forEach(entries::add);
      return List.copyOf(entries);
    } catch (IOException | DirectoryIteratorException _) {
      return List.of();
    }
  }
}
