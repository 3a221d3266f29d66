package io.orderflow.common.message;

/**
 * Tells workers that the engine no longer needs a job that it has requested.
 *
 * @param reason why, such as {@code cancel}, {@code delete}, {@code timeout} or {@code cancel-rest}
 */
public record JobCancellation(
    String type, String orderId, String jobId, String job, String queue, String reason) {
  public static final String TYPE = "job.cancelled";

  /** The failure code with which a worker confirms that a cancelled job has stopped. */
  public static final String FAILURE_CODE = "cancelled";
}
