package io.orderflow.engine.partition;

import io.orderflow.engine.recovery.JobTopics;
import io.orderflow.engine.recovery.TopicStatus;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Job topics of one partition each, which are writable and complete until a test changes that. */
final class InMemoryJobTopics implements JobTopics {
  private static final TopicStatus COMPLETE = createStatus(TopicStatus.Access.WRITABLE, 0, 0);

  private final Map<String, TopicStatus> statusByQueue = new HashMap<>();

  void forbidQueue(String queue) {
    statusByQueue.put(queue, createStatus(TopicStatus.Access.FORBIDDEN, 0, 0));
  }

  void allowQueue(String queue) {
    statusByQueue.remove(queue);
  }

  void deleteRecords(String queue, Instant before) {
    statusByQueue.put(queue, createStatus(TopicStatus.Access.WRITABLE, 1, before.toEpochMilli()));
  }

  @Override
  public TopicStatus getStatus(String queue) {
    return statusByQueue.getOrDefault(queue, COMPLETE);
  }

  @Override
  public TopicStatus getStatusForRequest(String queue) {
    return getStatus(queue);
  }

  @Override
  public int getPartition(String orderId, int partitionCount) {
    return 0;
  }

  private static TopicStatus createStatus(
      TopicStatus.Access access, long startOffset, long startMs) {
    return new TopicStatus(
        access, "id", List.of(new TopicStatus.LogStart(startOffset, startMs)), 0);
  }
}
