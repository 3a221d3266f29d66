package io.orderflow.engine.frames;

import io.orderflow.engine.messaging.FrameRef;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Cancels work that runs outside the order: jobs and child orders. Awaited work has a holder, a
 * frame that cannot end until the work has stopped.
 */
public interface Cancellations {
  /** Whether the order ends without waiting for any work. */
  boolean isForced();

  /** Whether a calling order holds a group lock on behalf of this order's jobs. */
  boolean isProtectedByCaller();

  /** Returns the {@code cancel-grace} that the calling step passed on, or null. */
  @Nullable Duration getInheritedGrace();

  /** Publishes {@code job.cancelled} for the current attempt of {@code job}. */
  void cancelJob(FrameRef job, String jobName, String queue, CancelReason reason);

  /**
   * Notifies {@code holder} when {@code job} has answered, or has been silent for {@code grace}.
   */
  void awaitJob(FrameRef job, FrameRef holder, Duration grace);

  /**
   * Cancels the order {@code childId}. Unless {@code holder} is null, it is notified when that
   * order has ended.
   */
  void cancelChildOrder(FrameRef caller, String childId, @Nullable FrameRef holder);
}
