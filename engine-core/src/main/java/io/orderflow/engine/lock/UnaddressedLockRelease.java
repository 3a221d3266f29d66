package io.orderflow.engine.lock;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Releases a group lock whose name is unknown, and is therefore sent to every partition. Gap
 * recovery uses it, and the forced end of a frame that was stored without its step id.
 */
@JsonTypeName("gate.release")
public record UnaddressedLockRelease(
    @Nullable String workflow, @JsonProperty("ticket") FrameRef frameRef)
    implements InternalMessage {
  /** Returns the release of the lock request that is stored at {@code key}. */
  public static UnaddressedLockRelease ofRequest(CachingStateStore store, StateKey key) {
    return new UnaddressedLockRelease(
        null,
        store.bindTree(requireNonNull(store.getTree(key)).required("ticket"), FrameRef.class));
  }

  /**
   * Returns the request that releases {@code frameRef}; null if this partition does not hold it.
   */
  public GroupLockMessage.@Nullable Release resolveRequest(CachingStateStore store) {
    JsonNode request =
        store.getTree(
            KeyPrefix.LOCK_REQUEST.toKey().append(frameRef.runId()).append(frameRef.frameId()));
    if (request == null) {
      return null;
    }
    if (request.hasNonNull("gate")) {
      return new GroupLockMessage.Release(request.required("gate").asString(), frameRef);
    }
    if (request.required("status").asString().equals("PAUSED")) {
      // No lock counts a suspended request, so the name is irrelevant.
      return new GroupLockMessage.Release("", frameRef);
    }
    List<String> lockNames =
        store.listNames(KeyPrefix.LOCK_STATE.toKey()).stream()
            .filter(lockName ->
                (workflow == null || lockName.startsWith(workflow + "\n"))
                    && mayContain(store, lockName, request))
            .toList();
    if (lockNames.size() != 1) {
      throw new IllegalStateException(
          "Expected one lock for %s, but found %s.".formatted(frameRef, lockNames));
    }
    return new GroupLockMessage.Release(lockNames.getFirst(), frameRef);
  }

  private static boolean mayContain(CachingStateStore store, String lockName, JsonNode request) {
    if (request.required("status").asString().equals("WAITING")) {
      StateKey queueEntry =
          KeyPrefix.LOCK_QUEUE.toKey().append(lockName).append(request.required("place").asLong());
      return store.getTree(queueEntry) != null;
    }
    JsonNode lockState =
        requireNonNull(store.getTree(KeyPrefix.LOCK_STATE.toKey().append(lockName)));
    return lockState.required("key").equals(request.required("key"));
  }
}
