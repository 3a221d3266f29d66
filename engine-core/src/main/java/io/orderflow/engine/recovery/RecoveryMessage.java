package io.orderflow.engine.recovery;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.InternalMessage;
import io.orderflow.engine.state.KeyPrefix;
import org.jspecify.annotations.Nullable;

/** An internal message that {@link RecoveryProcessor} handles. */
public sealed interface RecoveryMessage extends InternalMessage {
  /**
   * Tells every partition that input was lost.
   *
   * @param gapEndMs the append time before which the lost records lie
   */
  @JsonTypeName("recovery.gap")
  record GapDetected(long gapEndMs) implements RecoveryMessage {}

  /** Marks the requests of {@code queue} that were sent before {@code beforeMs} as lost. */
  @JsonTypeName("recovery.redeliver")
  record Redeliver(String queue, @Nullable Long partition, long beforeMs)
      implements RecoveryMessage {}

  /**
   * Visits the next chunk of keys under one prefix.
   *
   * @param fromKey the first key of the chunk
   * @param gapEndMs as in {@link GapDetected}; 0 to look only for lost job requests
   */
  @JsonTypeName("recovery.scan")
  @SuppressWarnings("ArrayRecordComponent")
  record Scan(Target target, byte[] fromKey, long gapEndMs) implements RecoveryMessage {}

  /** What a {@link Scan} visits. */
  enum Target {
    ORDERS(KeyPrefix.ORDER),
    LOCKS(KeyPrefix.LOCK_STATE),
    LOCK_REQUESTS(KeyPrefix.LOCK_REQUEST),
    BARRIER_WAITERS(KeyPrefix.BARRIER_QUEUE);

    private final KeyPrefix prefix;

    Target(KeyPrefix prefix) {
      this.prefix = prefix;
    }

    StateKey getPrefix() {
      return prefix.toKey();
    }
  }
}
