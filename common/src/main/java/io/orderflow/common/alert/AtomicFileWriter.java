package io.orderflow.common.alert;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** Writes files atomically. */
public final class AtomicFileWriter {
  private AtomicFileWriter() {}

  /**
   * Replaces {@code file} by an atomic move, so that a reader never sees partial {@code content}.
   */
  public static void replaceFile(Path file, String content) throws IOException {
    Path temporaryFile = file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID());
    try {
      Files.writeString(temporaryFile, content);
      Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporaryFile);
    }
  }
}
