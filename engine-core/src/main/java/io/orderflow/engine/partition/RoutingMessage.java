package io.orderflow.engine.partition;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.orderflow.engine.messaging.InternalMessage;
import org.jspecify.annotations.Nullable;

/** A message that forwards input, or continues input that had to wait. */
sealed interface RoutingMessage extends InternalMessage {

  /**
   * Forwards an event that was appended to the wrong partition, or that applies to all partitions.
   */
  @JsonTypeName("event.forward")
  record ForwardEvent(@JsonProperty("arrival") InputRecord inputRecord) implements RoutingMessage {}

  /** Releases a deferred event after the watermark has passed it. */
  @JsonTypeName("event.release")
  record ReleaseEvent(@JsonProperty("arrival") InputRecord inputRecord, String orderId)
      implements RoutingMessage {}

  @JsonTypeName("signal.expire")
  record ExpireSignal(String orderId, @JsonProperty("place") long position)
      implements RoutingMessage {}

  /** Continues notifying the steps that wait for {@code job}, which has been unstopped. */
  @JsonTypeName("job.drain")
  record DrainJob(String job) implements RoutingMessage {}

  /** Replays the deferred inputs of {@code orderId}, or if null, of orders that can run again. */
  @JsonTypeName("orders.resume")
  record ResumeOrders(@Nullable String orderId) implements RoutingMessage {}
}
