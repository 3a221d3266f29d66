package io.orderflow.client;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which job requests of one partition are finished, and which are in progress in this worker
 * or in another. A request is finished once Kafka has stored its result. Thread-safe.
 */
final class PartitionProgress {
  private final TopicPartition partition;

  /** Includes the offsets that hold no request, such as transaction markers. */
  private final OffsetRanges finishedOffsets = new OffsetRanges();

  private final Set<Long> localOffsets = new HashSet<>();
  private final Set<Long> remoteOffsets = new HashSet<>();
  private long readPosition;

  PartitionProgress(TopicPartition partition) {
    this.partition = partition;
  }

  TopicPartition getPartition() {
    return partition;
  }

  /** Merges the group's {@code commit}, from whose offset the consumer reads next. */
  synchronized void restoreCommit(@Nullable OffsetAndMetadata commit) {
    if (commit == null) {
      // The topic may have been recreated, so earlier progress is void.
      finishedOffsets.removeFrom(0);
      readPosition = 0;
    } else {
      finishedOffsets.addAll(decodeCommit(commit));
      readPosition = commit.offset();
    }
  }

  /** Records that the consumer has returned {@code offset}, and no record since the last one. */
  synchronized void markRead(long offset) {
    if (offset < readPosition) {
      // The log was truncated, so these offsets now hold other requests.
      finishedOffsets.removeFrom(offset);
    }
    finishedOffsets.addRange(readPosition, offset);
    readPosition = offset + 1;
  }

  /** Advances past transaction markers, so that an idle worker shows no lag. */
  synchronized void advancePosition(long position) {
    finishedOffsets.addRange(readPosition, position);
    readPosition = Math.max(readPosition, position);
  }

  /** Returns the least offset from {@code offset} on that is not finished. */
  synchronized long findNextUnfinished(long offset) {
    return finishedOffsets.findFirstAbsent(offset);
  }

  synchronized boolean isFinished(long offset) {
    return finishedOffsets.contains(offset);
  }

  synchronized boolean isLocal(long offset) {
    return localOffsets.contains(offset);
  }

  synchronized boolean isRemote(long offset) {
    return remoteOffsets.contains(offset);
  }

  synchronized boolean hasLocalJobs() {
    return !localOffsets.isEmpty();
  }

  synchronized void markStarted(long offset) {
    localOffsets.add(offset);
  }

  synchronized void markFinished(long offset) {
    localOffsets.remove(offset);
    finishedOffsets.addRange(offset, offset + 1);
  }

  /** Records that the job at {@code offset} has stopped without a result and must run again. */
  synchronized void markAbandoned(long offset) {
    localOffsets.remove(offset);
  }

  /** Returns the first unfinished offset, with the finished ones beyond it as metadata. */
  synchronized OffsetAndMetadata createCommit(int maxMetadataChars) {
    long offset = finishedOffsets.findFirstAbsent(0);
    return new OffsetAndMetadata(
        offset,
        finishedOffsets.hasRangeAbove(offset) ? finishedOffsets.encode(maxMetadataChars) : "");
  }

  /** Returns whether {@code commit} records every finished offset. */
  synchronized boolean isCoveredBy(@Nullable OffsetAndMetadata commit) {
    return (commit == null ? new OffsetRanges() : decodeCommit(commit))
        .containsAll(finishedOffsets);
  }

  synchronized HandoverAssignor.Claim createClaim() {
    return new HandoverAssignor.Claim(
        partition.topic(),
        partition.partition(),
        finishedOffsets.encode(Integer.MAX_VALUE),
        Set.copyOf(localOffsets));
  }

  /** Merges what the former owners have finished, and replaces what they are still running. */
  synchronized void applyClaims(List<HandoverAssignor.Claim> claims) {
    remoteOffsets.clear();
    for (HandoverAssignor.Claim claim : claims) {
      if (claim.toTopicPartition().equals(partition)) {
        finishedOffsets.addAll(OffsetRanges.decode(claim.finishedOffsets()));
        remoteOffsets.addAll(claim.runningOffsets());
      }
    }
  }

  /** Ignores metadata that does not match the offset, which an operator has then reset. */
  private static OffsetRanges decodeCommit(OffsetAndMetadata commit) {
    OffsetRanges decoded = OffsetRanges.decode(commit.metadata());
    OffsetRanges offsets =
        decoded.findFirstAbsent(0) == commit.offset() ? decoded : new OffsetRanges();
    offsets.addRange(0, commit.offset());
    return offsets;
  }
}
