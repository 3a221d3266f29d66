package io.orderflow.engine.recovery;

import io.orderflow.engine.recovery.TopicStatus.LogStart;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one engine partition has stored about the topic of a queue.
 *
 * @param topicId null while the topic is missing, or has never been described
 * @param startOffsets the log start offset of each partition, as last seen
 * @param lostBeforeMs for each partition, the time before which no request reaches a worker; a
 *     single time while the partitions are unknown
 * @param unsent whether a request was held back because the topic was not writable
 */
record QueueCheckpoint(
    @Nullable String topicId, List<Long> startOffsets, List<Long> lostBeforeMs, boolean unsent) {
  static final QueueCheckpoint UNKNOWN = new QueueCheckpoint(null, List.of(), List.of(0L), false);

  /** Returns the checkpoint after {@code status} was seen; this one if it shows nothing new. */
  QueueCheckpoint withStatus(TopicStatus status, long nowMs) {
    if (status.access() == TopicStatus.Access.MISSING && !startOffsets.isEmpty()) {
      return new QueueCheckpoint(
          null, List.of(), List.of(Math.min(status.checkedAtMs(), nowMs)), unsent);
    }
    if (!status.isWritable()) {
      return this;
    }
    List<Long> offsets = status.logStarts().stream().map(LogStart::offset).toList();
    boolean sameTopic = Objects.equals(topicId, status.topicId());
    if (sameTopic && offsets.equals(startOffsets) && !unsent) {
      return this;
    }
    List<Long> times = new ArrayList<>();
    for (int partition = 0; partition < offsets.size(); partition++) {
      LogStart start = status.logStarts().get(partition);
      long known = lostBeforeMs.get(Math.min(partition, lostBeforeMs.size() - 1));
      boolean complete = sameTopic && start.offset() == 0;
      times.add(complete ? known : Math.max(known, Math.min(start.timestampMs(), nowMs)));
    }
    return new QueueCheckpoint(status.topicId(), offsets, times, false);
  }

  /** Marks the requests before {@code timeMs} as lost, in {@code partition} or, if null, in all. */
  QueueCheckpoint withLoss(@Nullable Long partition, long timeMs) {
    List<Long> times =
        IntStream.range(0, lostBeforeMs.size())
            .mapToObj(index ->
                (partition == null || partition == index || startOffsets.isEmpty())
                    ? Math.max(lostBeforeMs.get(index), timeMs)
                    : lostBeforeMs.get(index))
            .toList();
    return new QueueCheckpoint(topicId, startOffsets, times, unsent);
  }

  QueueCheckpoint withUnsentRequest() {
    return new QueueCheckpoint(topicId, startOffsets, lostBeforeMs, true);
  }
}
