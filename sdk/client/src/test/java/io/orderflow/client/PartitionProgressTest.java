package io.orderflow.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionProgressTest {
  private static final TopicPartition PARTITION = new TopicPartition("jobs", 0);

  private final PartitionProgress progress = new PartitionProgress(PARTITION);

  @Test
  void rangesEqualABitSetAfterRandomAdditionsAndEncoding() {
    var random = new Random(1);
    for (int round = 0; round < 200; round++) {
      var ranges = new OffsetRanges();
      var expected = new BitSet();
      for (int i = 0; i < 30; i++) {
        int start = random.nextInt(300);
        int end = start + random.nextInt(20);
        ranges.addRange(start, end);
        expected.set(start, end);
      }
      OffsetRanges decoded = OffsetRanges.decode(ranges.encode(4096));
      for (int offset = 0; offset < 330; offset++) {
        assertThat(ranges.findFirstAbsent(offset)).isEqualTo(expected.nextClearBit(offset));
        assertThat(decoded.findFirstAbsent(offset)).isEqualTo(expected.nextClearBit(offset));
      }
    }
  }

  @Test
  void commitRecordsAMillionJobsFinishedBehindOneThatRuns() {
    finishAllExcept(1_000_000, offset -> offset == 7);

    OffsetAndMetadata commit = progress.createCommit(4096);

    assertThat(commit.offset()).isEqualTo(7);
    assertThat(restoreProgress(commit).findNextUnfinished(8)).isEqualTo(1_000_000);
  }

  @Test
  void truncatedMetadataFitsTheLimitAndLosesNoJob() {
    finishAllExcept(20_000, offset -> offset % 2 == 1);

    OffsetAndMetadata commit = progress.createCommit(4096);

    assertThat(commit.metadata()).hasSizeBetween(4000, 4096);
    PartitionProgress restored = restoreProgress(commit);
    assertThat(LongStream.range(0, 20_000).filter(restored::isFinished))
        .hasSizeGreaterThan(1500)
        .allMatch(offset -> offset % 2 == 0);
    assertThat(progress.isCoveredBy(commit)).isFalse();
  }

  @Test
  void metadataIsIgnoredAfterAnOffsetReset() {
    finishAllExcept(20, offset -> offset == 7);
    var resetCommit = new OffsetAndMetadata(3, progress.createCommit(4096).metadata());

    assertThat(LongStream.range(3, 20)).noneMatch(restoreProgress(resetCommit)::isFinished);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "other client", "orderflow1:%%", "orderflow1:/w=="})
  void unknownMetadataGivesOnlyTheOffset(String metadata) {
    assertThat(restoreProgress(new OffsetAndMetadata(5, metadata)).findNextUnfinished(0))
        .isEqualTo(5);
  }

  @Test
  void requestsOfATruncatedLogAreNotFinished() {
    finishAllExcept(20, _ -> false);

    progress.markRead(4);

    assertThat(progress.createCommit(4096)).isEqualTo(new OffsetAndMetadata(4));
  }

  private void finishAllExcept(int count, LongPredicate isRunning) {
    for (long offset = 0; offset < count; offset++) {
      progress.markRead(offset);
      if (!isRunning.test(offset)) {
        progress.markFinished(offset);
      }
    }
  }

  private static PartitionProgress restoreProgress(OffsetAndMetadata commit) {
    var restored = new PartitionProgress(PARTITION);
    restored.restoreCommit(commit);
    return restored;
  }
}
