package io.orderflow.engine.workflow.loader;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The workflow files under a directory, by workflow name. Symbolic links are followed. Hidden
 * entries are skipped, which excludes editor lock files and the internal directories of a
 * ConfigMap.
 *
 * @param unreadablePaths the paths that could not be listed, which may contain more workflows
 */
public record DirectoryScan(
    Map<String, List<DirectoryScan.FileEntry>> files, Map<Path, IOException> unreadablePaths) {
  /** A file and the attributes that show whether it was modified or replaced. */
  public record FileEntry(Path path, @Nullable Object fileKey, long size, FileTime modifiedTime) {}

  public static DirectoryScan of(Path root) {
    return of(root, file -> WorkflowFormat.of(file.getFileName().toString()).isPresent());
  }

  /** Scans for the files that {@code fileFilter} accepts, instead of workflow files. */
  public static DirectoryScan of(Path root, Predicate<Path> fileFilter) {
    var scan = new DirectoryScan(new TreeMap<>(), new TreeMap<>());
    try {
      Files.walkFileTree(
          root,
          EnumSet.of(FileVisitOption.FOLLOW_LINKS),
          Integer.MAX_VALUE,
          new WorkflowFileVisitor(root, fileFilter, scan));
    } catch (IOException e) {
      scan.unreadablePaths.put(root, e);
    }
    if (!Files.isDirectory(root)) {
      scan.unreadablePaths.put(root, new NoSuchFileException(root.toString()));
    }
    return scan;
  }

  /**
   * Returns the workflow name for {@code relativePath}. It is the same on every platform, although
   * macOS decomposes accented characters and Windows uses backslashes.
   */
  public static String toWorkflowName(Path relativePath) {
    String slashSeparatedPath =
        relativePath.toString().replace(relativePath.getFileSystem().getSeparator(), "/");
    return Normalizer.normalize(
        WorkflowFormat.removeExtension(slashSeparatedPath), Normalizer.Form.NFC);
  }

  private static final class WorkflowFileVisitor extends SimpleFileVisitor<Path> {
    private final Path root;
    private final Predicate<Path> fileFilter;
    private final DirectoryScan scan;

    WorkflowFileVisitor(Path root, Predicate<Path> fileFilter, DirectoryScan scan) {
      this.fileFilter = fileFilter;
      this.root = root;
      this.scan = scan;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
      return isHidden(directory) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      if (attributes.isRegularFile() && !isHidden(file) && fileFilter.test(file)) {
        List<FileEntry> entries =
            scan.files.computeIfAbsent(
                toWorkflowName(root.relativize(file)), _ -> new ArrayList<>());
        entries.add(
            new FileEntry(
                file, attributes.fileKey(), attributes.size(), attributes.lastModifiedTime()));
        entries.sort(Comparator.comparing(FileEntry::path));
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) {
      if (!(e instanceof NoSuchFileException
          || e instanceof FileSystemLoopException
          || isHidden(file))) {
        scan.unreadablePaths.put(file, e);
      }
      return FileVisitResult.CONTINUE;
    }

    private boolean isHidden(Path path) {
      if (path.equals(root)) {
        return false;
      }
      String name = path.getFileName().toString();
      return ".#~".indexOf(name.charAt(0)) >= 0 || name.equals("lost+found");
    }
  }
}
