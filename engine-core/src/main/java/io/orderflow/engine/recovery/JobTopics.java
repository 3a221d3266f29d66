package io.orderflow.engine.recovery;

/** The runtime's view of the job topics. */
public interface JobTopics {
  /** Returns the last known status of the topic of {@code queue}. */
  TopicStatus getStatus(String queue);

  /** Like {@link #getStatus}, and makes the runtime create the topic if it is missing. */
  TopicStatus getStatusForRequest(String queue);

  /** Returns the partition of a job topic that receives the requests of {@code orderId}. */
  int getPartition(String orderId, int partitionCount);
}
