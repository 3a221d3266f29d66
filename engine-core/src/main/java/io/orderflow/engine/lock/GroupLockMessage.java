package io.orderflow.engine.lock;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.engine.messaging.FrameRef;
import io.orderflow.engine.messaging.InternalMessage;
import org.jspecify.annotations.Nullable;

/** A message to a group lock. */
public sealed interface GroupLockMessage extends InternalMessage {
  /** Returns the name of the lock, which is also its address. */
  String lockName();

  static String formatLockName(String workflow, String stepId) {
    return workflow + "\n" + stepId;
  }

  /** Requests the lock. A suspended waiter that requests it again keeps its queue position. */
  @JsonTypeName("gate.enter")
  record Acquire(
      @JsonProperty("gate") String lockName,
      @JsonProperty("ticket") FrameRef frameRef,
      String key,
      @Nullable Long maxWaitMs)
      implements GroupLockMessage {}

  /** Suspends a waiter. The order ignores a grant that is already in flight. */
  @JsonTypeName("gate.pause")
  record Suspend(@JsonProperty("gate") String lockName, @JsonProperty("ticket") FrameRef frameRef)
      implements GroupLockMessage {}

  /** Releases the lock or cancels the request. It is sent whenever an attempt ends. */
  @JsonTypeName("gate.leave")
  record Release(@JsonProperty("gate") String lockName, @JsonProperty("ticket") FrameRef frameRef)
      implements GroupLockMessage {}

  /** Continues granting the lock after a time slice expired. The lock sends it to itself. */
  @JsonTypeName("gate.admit")
  record ContinueGranting(@JsonProperty("gate") String lockName) implements GroupLockMessage {}
}
