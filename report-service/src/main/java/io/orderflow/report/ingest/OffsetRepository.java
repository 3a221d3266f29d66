package io.orderflow.report.ingest;

import static io.orderflow.report.jooq.Tables.GAPS;
import static io.orderflow.report.jooq.Tables.OFFSETS;
import static io.orderflow.report.jooq.Tables.OPEN_RUNS;

import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores the next offset of each partition, and the gaps where Kafka deleted unread records. */
final class OffsetRepository {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetRepository.class);

  private OffsetRepository() {}

  /** Advances the stored offset of one partition. */
  record OffsetUpdate(TopicPartition partition, long from, long to) {}

  /**
   * The offset range that Kafka has for a partition.
   *
   * @param topicId changes when the topic is deleted and recreated
   * @param recordsGaps whether missing records make the reports wrong, and so are stored as a gap
   */
  record PartitionRange(
      TopicPartition partition,
      String topicId,
      long startOffset,
      long endOffset,
      boolean recordsGaps) {}

  /**
   * Applies {@code offsetUpdates} by compare-and-set. Throws if a stored offset differs from {@code
   * from}, because another instance has written first.
   */
  static void updateOffsets(DSLContext sql, List<OffsetUpdate> offsetUpdates) {
    for (OffsetUpdate offsetUpdate : offsetUpdates) {
      int updatedRowCount =
          sql.update(OFFSETS)
              .set(OFFSETS.NEXT_OFFSET, offsetUpdate.to)
              .where(
                  createPartitionCondition(offsetUpdate.partition),
                  OFFSETS.NEXT_OFFSET.eq(offsetUpdate.from))
              .execute();
      if (updatedRowCount == 0) {
        throw new DataAccessException(
            "The stored offset of "
                + offsetUpdate.partition
                + " is no longer "
                + offsetUpdate.from
                + ".");
      }
    }
  }

  /**
   * Returns the offset to resume from. If Kafka no longer has the stored offset, skips to the start
   * of {@code range} and records the gap.
   */
  static long resolveResumeOffset(DSLContext sql, PartitionRange range) {
    sql.insertInto(OFFSETS, OFFSETS.TOPIC, OFFSETS.PARTITION, OFFSETS.TOPIC_ID, OFFSETS.NEXT_OFFSET)
        .values(range.partition.topic(), range.partition.partition(), range.topicId, 0L)
        .onConflictDoNothing()
        .execute();
    var storedRow =
        sql.select(OFFSETS.TOPIC_ID, OFFSETS.NEXT_OFFSET)
            .from(OFFSETS)
            .where(createPartitionCondition(range.partition))
            .forUpdate()
            .fetchSingle();
    long offset = storedRow.value2();
    if (!storedRow.value1().equals(range.topicId)) {
      return resetOffset(
          sql, range, range.startOffset, "The topic was replaced after offset " + offset + ".");
    }
    if (offset < range.startOffset) {
      return resetOffset(
          sql,
          range,
          range.startOffset,
          "Kafka dropped the offsets %d to %d before they were read."
              .formatted(offset, range.startOffset - 1));
    }
    return offset;
  }

  /**
   * Resets a stored {@code offset} that lies beyond the end of {@code range} to that end, and
   * records the gap.
   */
  static long rewindToEnd(DSLContext sql, PartitionRange range, long offset) {
    return resetOffset(
        sql,
        range,
        range.endOffset,
        "Kafka has lost the offsets %d to %d, and may have given them to other records."
            .formatted(range.endOffset, offset - 1));
  }

  /** Keeps the gaps noticed after {@code acceptedAt}, which the operator cannot have seen. */
  static void deleteGapsUpTo(DSLContext sql, Instant acceptedAt) {
    sql.deleteFrom(GAPS).where(GAPS.NOTICED_AT.le(acceptedAt)).execute();
  }

  static List<String> listGaps(DSLContext sql) {
    return sql.select(GAPS.TOPIC, GAPS.PARTITION, GAPS.DESCRIPTION)
        .from(GAPS)
        .orderBy(GAPS.NOTICED_AT.desc())
        .limit(100)
        .fetch(gap -> gap.value1() + "-" + gap.value2() + ": " + gap.value3());
  }

  private static long resetOffset(
      DSLContext sql, PartitionRange range, long newOffset, String description) {
    sql.update(OFFSETS)
        .set(OFFSETS.TOPIC_ID, range.topicId)
        .set(OFFSETS.NEXT_OFFSET, newOffset)
        .where(createPartitionCondition(range.partition))
        .execute();
    if (range.recordsGaps) {
      LOG.error("The reports may lack transitions of {}. {}", range.partition, description);
      sql.update(OFFSETS)
          .set(OFFSETS.GAP_RUN_ID, DSL.select(DSL.max(OPEN_RUNS.RUN_ID)).from(OPEN_RUNS))
          .where(createPartitionCondition(range.partition))
          .execute();
      sql.insertInto(GAPS, GAPS.TOPIC, GAPS.PARTITION, GAPS.DESCRIPTION)
          .values(range.partition.topic(), range.partition.partition(), description)
          .execute();
    }
    return newOffset;
  }

  private static Condition createPartitionCondition(TopicPartition partition) {
    return OFFSETS.TOPIC.eq(partition.topic()).and(OFFSETS.PARTITION.eq(partition.partition()));
  }
}
