package io.orderflow.engine.barrier;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes a waiter whose sync name is unknown, and is therefore sent to every partition. */
@JsonTypeName("sync.release")
public record UnaddressedBarrierRelease(
    String session, String workflow, @JsonProperty("ticket") FrameRef frameRef)
    implements InternalMessage {
  /**
   * Returns the release of the waiter stored at {@code key}; null for the key of a queue's bounds.
   */
  public static @Nullable UnaddressedBarrierRelease ofQueueEntry(
      CachingStateStore store, StateKey key) {
    List<String> parts = key.readTextParts(3);
    StateKey boundsKey =
        KeyPrefix.BARRIER_QUEUE
            .toKey()
            .append(parts.get(0))
            .append(parts.get(1))
            .append(parts.get(2));
    return key.equals(boundsKey)
        ? null
        : new UnaddressedBarrierRelease(
            parts.get(1), parts.get(2), BarrierProcessor.readFrameRef(store, key));
  }
}
