package io.orderflow.client;

/** Why a worker has asked a running job to stop. */
public enum StopReason {
  /**
   * The engine has cancelled the job. When the handler throws, the worker sends {@code job.fail}
   * with the code {@code cancelled}.
   */
  CANCELLED,

  /**
   * The worker is stopping. When the handler throws, the worker sends nothing, and the job stays in
   * its queue for another worker.
   */
  SHUTDOWN
}
