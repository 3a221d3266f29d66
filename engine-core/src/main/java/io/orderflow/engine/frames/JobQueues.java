package io.orderflow.engine.frames;

import java.time.Instant;

/** Tells a job step whether its request can be sent, and whether workers can still read it. */
public interface JobQueues {
  /**
   * Returns whether a request can be sent to {@code queue} now. If not, the order is asked to send
   * its unsent requests once the topic is writable.
   */
  boolean prepareRequest(String queue, Instant now);

  /** Whether no worker will read the request that {@code orderId} sent at {@code requestedMs}. */
  boolean isRequestLost(String queue, String orderId, long requestedMs, Instant now);
}
