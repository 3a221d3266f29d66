package io.orderflow.cli.dev;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** Formats the message with which a dev stack ends after a failure. */
final class FailureMessages {
  private static final long MIN_FREE_BYTES = 100L << 20;

  private FailureMessages() {}

  /**
   * Adds the path of the log to {@code reason}, and the free space if it is low. A full disk causes
   * unrelated errors, and keeps them out of the log.
   */
  static String formatFailure(String reason, Path logFile) {
    Path directory = requireNonNull(logFile.toAbsolutePath().getParent());
    long freeBytes = directory.toFile().getUsableSpace();
    String diskNote =
        directory.toFile().exists() && freeBytes < MIN_FREE_BYTES
            ? "\nThe disk of %s has only %d MB free. Free some space, or give another --data."
                .formatted(directory, freeBytes >> 20)
            : "";
    return reason + diskNote + "\nThe log is " + logFile + ".";
  }
}
