package io.orderflow.platform.kafka;

import io.orderflow.platform.settings.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/**
 * Discards stale local state, which could otherwise restore orders that have ended. State is stale
 * if the changelogs cannot update it: it was built from other topics, or is so old that compaction
 * may have removed tombstones that it has not applied.
 */
final class StateDirectory {
  /** How long the changelog topics retain tombstones. */
  static final Duration TOMBSTONE_RETENTION = Duration.ofDays(3);

  /** On startup, Kafka Streams deletes a task directory that is older than this. */
  static final Duration MAX_AGE = Duration.ofDays(2);

  private static final Logger LOG = LoggerFactory.getLogger(StateDirectory.class);

  private final Path directory;

  StateDirectory(Path directory) {
    this.directory = directory;
  }

  /**
   * Creates the directory, after deleting it if its marker file holds an id other than {@code
   * topicId}. Then updates the modification times of the task directories.
   */
  void prepareForTopic(String topicId) {
    Path markerFile = directory.resolve("origin");
    try {
      if (Files.exists(markerFile) && !Files.readString(markerFile).equals(topicId)) {
        LOG.warn(
            "The state in {} was made from other topics or with other settings. Restoring it from Kafka.",
            directory);
        FileSystemUtils.deleteRecursively(directory);
      }
      if (!Files.exists(markerFile)) {
        Files.createDirectories(directory);
        Files.writeString(markerFile, topicId);
      }
    } catch (IOException e) {
      throw new StartupException(
          "Cannot keep state in %s (%s). Set orderflow.state-dir.".formatted(directory, e), e);
    }
  }
}
