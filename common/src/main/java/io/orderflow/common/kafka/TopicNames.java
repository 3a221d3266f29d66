package io.orderflow.common.kafka;

/** The topic names under one {@code prefix}. */
public record TopicNames(String prefix) {
  public static final String DEFAULT_PREFIX = "orderflow.";

  /** The record header that repeats the {@code type} field of every output message. */
  public static final String TYPE_HEADER = "type";

  public String getOrderEventsTopic() {
    return prefix + "order-events";
  }

  public String getJobsTopic(String queue) {
    return prefix + "jobs." + queue;
  }

  public String getJobCancellationsTopic() {
    return prefix + "job-cancellations";
  }

  public String getTransitionsTopic() {
    return prefix + "transitions";
  }

  public String getRejectionsTopic() {
    return prefix + "rejections";
  }

  public String getAlertsTopic() {
    return prefix + "latecomers.alerts";
  }

  public String getDeletionsTopic() {
    return prefix + "latecomers.deletions";
  }

  /** Returns the topic in which latecomer service partitions share the durations of recent runs. */
  public String getLifetimesTopic() {
    return prefix + "latecomers.lifetimes";
  }

  public String getWorkflowsTopic() {
    return prefix + "workflows";
  }

  /**
   * Returns the topic of the engine's watermarks, partitioned like {@link #getTransitionsTopic}.
   */
  public String getProgressTopic() {
    return prefix + "progress";
  }

  /** Returns the topic for messages between engine partitions. */
  public String getEngineInternalTopic() {
    return prefix + "engine-internal";
  }
}
