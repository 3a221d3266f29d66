package io.orderflow.latecomer.streams;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.alert.CheckResult;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Reports transitions that were removed, by retention or with their topic, before they were read. A
 * gap is reported by all instances, and across restarts, until a later {@code gaps.accepted}.
 */
public final class OffsetGapHealthIndicator implements HealthIndicator {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetGapHealthIndicator.class);

  private static final int MAX_REPORTED_GAPS = 5;

  private final String topic;

  /** The log start offsets of the partitions for which the group has no committed offset. */
  private final Map<Integer, Long> uncommittedStartOffsets = new ConcurrentHashMap<>();

  /** The gaps that this instance has detected, until it reads them back from the topic. */
  private final Map<String, GapRecord> unpublishedGaps = new ConcurrentHashMap<>();

  private final Map<String, GapRecord> publishedGaps = new ConcurrentHashMap<>();
  private volatile Instant acceptedAt = Instant.MIN;

  private OffsetGapHealthIndicator(String topic) {
    this.topic = topic;
  }

  /**
   * Compares the committed offsets of {@code group} with the earliest offsets of {@code topic}.
   * Call it before the group resumes, which would skip the gap without an error.
   */
  public static OffsetGapHealthIndicator detectGap(Admin admin, String group, String topic)
      throws ExecutionException, InterruptedException {
    var committedOffsets =
        admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    var requests = new HashMap<TopicPartition, OffsetSpec>();
    var description = admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic);
    for (var partition : requireNonNull(description).partitions()) {
      requests.put(new TopicPartition(topic, partition.partition()), OffsetSpec.earliest());
    }
    var gap = new OffsetGapHealthIndicator(topic);

    for (var start : admin.listOffsets(requests).all().get().entrySet()) {
      var offset = committedOffsets.get(start.getKey());
      if (offset == null) {
        gap.uncommittedStartOffsets.put(start.getKey().partition(), start.getValue().offset());
      } else {
        gap.reportMissedRecords(
            start.getKey().partition(), offset.offset(), start.getValue().offset());
      }
    }

    return gap;
  }

  /** Detects a gap from the state's own offset, for a partition whose group offset has expired. */
  void checkAppliedOffset(int partition, long appliedOffset) {
    Long startOffset = uncommittedStartOffsets.remove(partition);
    if (startOffset != null && appliedOffset >= 0) {
      // The commit marker of the last applied record takes one more offset.
      reportMissedRecords(partition, appliedOffset + 2, startOffset);
    }
  }

  @Override
  public Health health() {
    return findWarning()
        .map(message -> Health.down().withDetail("problem", message))
        .orElseGet(Health::up)
        .build();
  }

  /** Describes the latest gaps that have not been accepted. */
  public Optional<String> findWarning() {
    String causes =
        Stream.concat(publishedGaps.values().stream(), unpublishedGaps.values().stream())
            .filter(gap -> gap.at().isAfter(acceptedAt))
            .sorted(Comparator.comparing(GapRecord::at).reversed())
            .map(GapRecord::cause)
            .distinct()
            .limit(MAX_REPORTED_GAPS)
            .collect(Collectors.joining(" "));
    return causes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            causes
                + " Orders that started in that time are not tracked, and some that ended may still be listed. "
                + CheckResult.GAP_WARNING_SUFFIX);
  }

  void reportReplacedTopic(String newTopicId) {
    reportGap(
        newTopicId,
        "%s was deleted and created again, so its unread records are lost.".formatted(topic));
  }

  /** Applies a record that this or another instance has published. */
  synchronized void applyRecord(GapRecord record) {
    if (record.describesGap()) {
      publishedGaps.put(record.key(), record);
      unpublishedGaps.remove(record.key());
    } else {
      acceptedAt = record.at();
    }
  }

  Collection<GapRecord> getUnpublishedGaps() {
    return unpublishedGaps.values();
  }

  /** Returns whether there has ever been a gap, accepted or not. */
  boolean hasAnyGap() {
    return !unpublishedGaps.isEmpty() || !publishedGaps.isEmpty();
  }

  private void reportMissedRecords(int partition, long fromOffset, long toOffset) {
    if (toOffset > fromOffset) {
      reportGap(
          "%d:%d:%d".formatted(partition, fromOffset, toOffset),
          "Up to %d records of %s-%d were removed before this service read them."
              .formatted(toOffset - fromOffset, topic, partition));
    }
  }

  private synchronized void reportGap(String id, String cause) {
    GapRecord gap = GapRecord.createGap(id, cause);
    if (!publishedGaps.containsKey(gap.key())
        && unpublishedGaps.putIfAbsent(gap.key(), gap) == null) {
      LOG.error(cause);
    }
  }
}
