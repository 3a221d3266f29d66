package io.orderflow.engine.streams;

import static java.util.Objects.requireNonNull;

import io.orderflow.engine.partition.PartitionProcessor;
import io.orderflow.engine.recovery.InputGap;
import io.orderflow.engine.recovery.InputGap.Cause;
import io.orderflow.engine.recovery.InputPositions;
import io.orderflow.engine.recovery.InputPositions.Position;
import io.orderflow.engine.recovery.TopicStatus;
import io.orderflow.engine.topics.TopicMonitor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a task's input offsets in its state, and positions the consumer by them. Expired group
 * offsets therefore repeat no input, and input that was deleted unread is recorded as a gap.
 */
final class InputOffsetTracker {
  private static final Logger LOG = LoggerFactory.getLogger(InputOffsetTracker.class);

  /** A gap that has been found, and is stored with the task's first commit. */
  private record PendingGap(InputGap gap, long gapEndMs) {}

  private final PartitionProcessor partition;
  private final TopicMonitor topicMonitor;
  private final Map<String, Position> positions = new TreeMap<>();
  private final List<PendingGap> pendingGaps = new ArrayList<>();
  private final boolean expectsState;

  /** False until Kafka Streams has called the task, because it cannot write before that. */
  private boolean changed;

  /** {@code expectsState} says whether the group has committed offsets together with positions. */
  InputOffsetTracker(
      PartitionProcessor partition, TopicMonitor topicMonitor, boolean expectsState) {
    this.expectsState = expectsState;
    this.partition = partition;
    this.topicMonitor = topicMonitor;
  }

  /** Seeks to the first record of {@code input} that the state does not contain. */
  void seekToNextInput(Consumer<?, ?> consumer, TopicPartition input) {
    TopicStatus status = topicMonitor.readFixedTopic(input.topic());
    if (status.topicId() == null) {
      throw new MissingSourceTopicException(
          "Cannot describe the input topic " + input.topic() + ".");
    }
    TopicStatus.LogStart start = status.logStarts().get(input.partition());
    OffsetAndMetadata committed = consumer.committed(Set.of(input)).get(input);
    Position stored = partition.getInputPositions().byTopic().get(input.topic());
    // The group's offset is further if transaction markers follow the last record.
    long offset =
        Math.max(
            stored == null ? -1 : stored.nextOffset(), committed == null ? -1 : committed.offset());
    long endOffset = requireNonNull(consumer.endOffsets(List.of(input)).get(input));
    long nowMs = System.currentTimeMillis();
    if (stored != null && !stored.topicId().equals(status.topicId())) {
      offset = start.offset();
      addGap(Cause.TOPIC_REPLACED, input, stored.nextOffset(), offset, nowMs);
    } else if (offset < 0) {
      offset = start.offset();
    } else if (offset < start.offset()) {
      addGap(Cause.RETENTION, input, offset, start.offset(), Math.min(start.timestampMs(), nowMs));
      offset = start.offset();
    } else if (offset > endOffset) {
      addGap(Cause.TRUNCATION, input, endOffset, offset, nowMs);
      offset = endOffset;
    } else if (stored == null && expectsState) {
      addGap(Cause.STATE_DELETED, input, offset, offset, nowMs);
    }
    consumer.seek(input, offset);
    positions.put(input.topic(), new Position(status.topicId(), offset));
  }

  void markApplied(RecordMetadata record) {
    positions.computeIfPresent(
        record.topic(), (_, position) -> new Position(position.topicId(), record.offset() + 1));
    changed = true;
  }

  /** Restarts the thread's tasks if an input topic has been replaced, so that they seek again. */
  void checkTopicIds() {
    changed = true;
    positions.forEach((topic, position) -> {
      if (topicMonitor.isReplaced(topic, position.topicId())) {
        throw new TaskMigratedException("The input topic " + topic + " has been replaced.");
      }
    });
  }

  void savePositions() {
    if (changed) {
      pendingGaps.forEach(pending -> partition.recordGap(pending.gap(), pending.gapEndMs()));
      pendingGaps.clear();
      partition.setInputPositions(new InputPositions(Map.copyOf(positions)));
      changed = false;
    }
  }

  private void addGap(
      Cause cause, TopicPartition input, long fromOffset, long toOffset, long gapEndMs) {
    var gap =
        new InputGap(
            cause,
            input.topic(),
            input.partition(),
            fromOffset,
            toOffset,
            System.currentTimeMillis());
    LOG.error("{}", gap.describe());
    pendingGaps.add(new PendingGap(gap, gapEndMs));
  }
}
