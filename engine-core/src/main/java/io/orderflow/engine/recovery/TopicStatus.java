package io.orderflow.engine.recovery;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka reported about a topic at {@code checkedAtMs}.
 *
 * @param topicId differs between a deleted topic and its replacement; null unless it was described
 * @param logStarts one for each partition; empty unless the topic was described
 */
public record TopicStatus(
    Access access, @Nullable String topicId, List<LogStart> logStarts, long checkedAtMs) {
  /** Whether the engine can send to the topic. */
  public enum Access {
    WRITABLE,
    MISSING,
    FORBIDDEN
  }

  /**
   * The oldest record that a partition retains.
   *
   * @param timestampMs of that record, or the time at which the partition was found empty
   */
  public record LogStart(long offset, long timestampMs) {}

  public boolean isWritable() {
    return access == Access.WRITABLE;
  }
}
