package io.orderflow.client;

import org.jspecify.annotations.Nullable;

/** Executes jobs, each on its own virtual thread. Implementations may block for any time. */
@FunctionalInterface
public interface JobHandler {
  /**
   * Executes {@code job}. A normal return always completes the job, so a handler that stops early
   * on an interrupt must throw. {@link JobContext#getStopReason} gives the cause of an interrupt.
   *
   * @return the result variables: a record, a map or an {@code ObjectNode}; null for none. An
   *     {@code OrderEvent.JobResult} is sent as it is
   * @throws JobFailedException to fail the attempt with an error code
   * @throws Exception to fail the attempt with the retryable code {@code worker-error}
   */
  @Nullable Object handleJob(JobContext job) throws Exception;
}
