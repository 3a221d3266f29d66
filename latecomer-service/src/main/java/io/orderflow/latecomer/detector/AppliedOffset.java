package io.orderflow.latecomer.detector;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.orderflow.common.state.StateKey;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The last offset of one input partition that the state reflects. Kafka deletes the offsets of a
 * group that is offline for too long, and the consumer then reads the partition from its start.
 */
public final class AppliedOffset {
  /** {@code topicId} differs for a topic that was deleted and created again. */
  private record Stored(
      @JsonProperty("topicId") String topicId, @JsonProperty("offset") long offset) {}

  private final TypedStateStore store;
  private final StateKey key;
  private final Supplier<String> topicIdLookup;
  private final Runnable onTopicReplaced;
  private @Nullable String topicId;
  private long offset = -1;
  private long lastReadOffset = Long.MAX_VALUE;
  private boolean isDirty;

  public AppliedOffset(
      DetectorContext detectorContext,
      String topic,
      Supplier<String> topicIdLookup,
      Runnable onTopicReplaced) {
    this.store = new TypedStateStore(detectorContext);
    this.key = KeyPrefix.APPLIED_OFFSET.toKey().append(topic);
    this.topicIdLookup = topicIdLookup;
    this.onTopicReplaced = onTopicReplaced;
    Stored stored = store.get(key, Stored.class);
    if (stored != null) {
      topicId = stored.topicId();
      offset = stored.offset();
    }
  }

  /** Returns -1 if no record has been applied. */
  public long getOffset() {
    return offset;
  }

  /** Marks {@code recordOffset} as applied. Returns false if it was applied before. */
  public boolean tryAdvance(long recordOffset) {
    // The topic can only be another one at the first record, or after the position went back.
    if (recordOffset <= lastReadOffset) {
      String currentTopicId = topicIdLookup.get();
      if (topicId != null && !topicId.equals(currentTopicId)) {
        offset = -1;
        onTopicReplaced.run();
      }
      topicId = currentTopicId;
    }
    lastReadOffset = recordOffset;
    if (recordOffset <= offset) {
      return false;
    }
    offset = recordOffset;
    isDirty = true;
    return true;
  }

  /** Writes the offset to the store. Call it before every commit. */
  public void save() {
    if (isDirty && topicId != null) {
      store.put(key, new Stored(topicId, offset));
      isDirty = false;
    }
  }
}
