package io.orderflow.engine.recovery;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.frames.JobQueues;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link QueueCheckpoint} for each queue that this partition has sent requests to.
 *
 * <p>There is no index of open requests, which would cost every job two writes. A job frame stores
 * when it sent its request, and a scan of the open orders compares that time with the checkpoint.
 */
public final class QueueTracker implements JobQueues {
  /** The names of the queues that have a checkpoint. */
  private record TrackedQueues(List<String> names) {}

  private final CachingStateStore store;
  private final JobTopics topics;

  public QueueTracker(CachingStateStore store, JobTopics topics) {
    this.store = store;
    this.topics = topics;
  }

  @Override
  public boolean prepareRequest(String queue, Instant now) {
    QueueCheckpoint checkpoint = getCheckpoint(queue, now);
    boolean writable = topics.getStatusForRequest(queue).isWritable();
    if (!writable && !checkpoint.unsent()) {
      store.put(createKey(queue), checkpoint.withUnsentRequest());
    }
    return writable;
  }

  @Override
  public boolean isRequestLost(String queue, String orderId, long requestedMs, Instant now) {
    List<Long> lostBeforeMs = getCheckpoint(queue, now).lostBeforeMs();
    return requestedMs < lostBeforeMs.get(topics.getPartition(orderId, lostBeforeMs.size()));
  }

  /** Brings each checkpoint up to date. Returns whether requests may have to be sent again. */
  boolean refreshCheckpoints(Instant now) {
    boolean changed = false;
    for (String queue : getQueueNames()) {
      QueueCheckpoint stored = getCheckpoint(queue, now);
      TopicStatus status =
          stored.unsent() ? topics.getStatusForRequest(queue) : topics.getStatus(queue);
      QueueCheckpoint current = stored.withStatus(status, now.toEpochMilli());
      if (!current.equals(stored)) {
        store.put(createKey(queue), current);
        changed = true;
      }
    }
    return changed;
  }

  boolean isKnownQueue(String queue) {
    return getQueueNames().contains(queue) || topics.getStatus(queue).topicId() != null;
  }

  /** Marks the requests before {@code timeMs} as lost, in {@code partition} or, if null, in all. */
  void markLost(String queue, @Nullable Long partition, long timeMs, Instant now) {
    store.put(createKey(queue), getCheckpoint(queue, now).withLoss(partition, timeMs));
  }

  private List<String> getQueueNames() {
    TrackedQueues queues = store.get(KeyPrefix.JOB_TOPIC.toKey(), TrackedQueues.class);
    return queues == null ? List.of() : queues.names();
  }

  private QueueCheckpoint getCheckpoint(String queue, Instant now) {
    QueueCheckpoint checkpoint = store.get(createKey(queue), QueueCheckpoint.class);
    if (checkpoint == null) {
      checkpoint = QueueCheckpoint.UNKNOWN.withStatus(topics.getStatus(queue), now.toEpochMilli());
      store.put(createKey(queue), checkpoint);
      store.put(
          KeyPrefix.JOB_TOPIC.toKey(),
          new TrackedQueues(Stream.concat(getQueueNames().stream(), Stream.of(queue)).toList()));
    }
    return checkpoint;
  }

  private static StateKey createKey(String queue) {
    return KeyPrefix.JOB_TOPIC.toKey().append(queue);
  }
}
