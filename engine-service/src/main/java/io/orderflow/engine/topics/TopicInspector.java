package io.orderflow.engine.topics;

import static java.util.Objects.requireNonNull;

import io.orderflow.engine.recovery.TopicStatus;
import io.orderflow.engine.recovery.TopicStatus.Access;
import io.orderflow.engine.recovery.TopicStatus.LogStart;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Reads the status of topics from Kafka. Its methods throw {@link KafkaException} in an outage. */
final class TopicInspector {
  private final Admin admin;

  TopicInspector(Admin admin) {
    this.admin = admin;
  }

  TopicStatus readStatus(String topic) {
    return requireNonNull(readStatuses(List.of(topic), _ -> null).get(topic));
  }

  /**
   * Returns the status of each of {@code topics}.
   *
   * @param previousStatusLookup returns the last status of a topic, whose unchanged timestamps are
   *     reused
   */
  Map<String, TopicStatus> readStatuses(
      Collection<String> topics, Function<String, @Nullable TopicStatus> previousStatusLookup) {
    long nowMs = System.currentTimeMillis();
    Map<String, TopicStatus> statuses = new HashMap<>();
    List<TopicDescription> descriptions = new ArrayList<>();
    admin
        .describeTopics(topics, new DescribeTopicsOptions().includeAuthorizedOperations(true))
        .topicNameValues()
        .forEach((topic, description) -> {
          try {
            descriptions.add(awaitResult(description));
          } catch (UnknownTopicOrPartitionException | InvalidTopicException _) {
            statuses.put(topic, new TopicStatus(Access.MISSING, null, List.of(), nowMs));
          } catch (TopicAuthorizationException _) {
            statuses.put(topic, new TopicStatus(Access.FORBIDDEN, null, List.of(), nowMs));
          }
        });
    var offsets =
        listOffsets(
            descriptions.stream().flatMap(TopicInspector::getPartitions), OffsetSpec.earliest());
    for (TopicDescription topic : descriptions) {
      List<Long> startOffsets =
          getPartitions(topic).map(it -> requireNonNull(offsets.get(it)).offset()).toList();
      String topicId = topic.topicId().toString();
      TopicStatus previousStatus = previousStatusLookup.apply(topic.name());
      List<LogStart> logStarts =
          (previousStatus != null
                  && topicId.equals(previousStatus.topicId())
                  && previousStatus.logStarts().stream()
                      .map(LogStart::offset)
                      .toList()
                      .equals(startOffsets))
              ? previousStatus.logStarts()
              : readLogStarts(topic, startOffsets, nowMs);
      statuses.put(topic.name(), new TopicStatus(getAccess(topic), topicId, logStarts, nowMs));
    }
    return statuses;
  }

  private List<LogStart> readLogStarts(TopicDescription topic, List<Long> offsets, long nowMs) {
    var oldestOffsets = listOffsets(getPartitions(topic), OffsetSpec.forTimestamp(0));
    return getPartitions(topic)
        .map(partition -> {
          long timestampMs = requireNonNull(oldestOffsets.get(partition)).timestamp();
          return new LogStart(
              offsets.get(partition.partition()), timestampMs < 0 ? nowMs : timestampMs);
        })
        .toList();
  }

  private Map<TopicPartition, ListOffsetsResultInfo> listOffsets(
      Stream<TopicPartition> partitions, OffsetSpec spec) {
    return awaitResult(
        admin.listOffsets(partitions.collect(Collectors.toMap(it -> it, _ -> spec))).all());
  }

  /** Returns the write access, which is assumed if the broker reports no authorized operations. */
  private static Access getAccess(TopicDescription topic) {
    Set<AclOperation> operations = topic.authorizedOperations();
    return operations == null || operations.isEmpty() || operations.contains(AclOperation.WRITE)
        ? Access.WRITABLE
        : Access.FORBIDDEN;
  }

  private static Stream<TopicPartition> getPartitions(TopicDescription topic) {
    return IntStream.range(0, topic.partitions().size())
        .mapToObj(index -> new TopicPartition(topic.name(), index));
  }

  /** Waits for {@code future}, and throws its failure unwrapped. */
  static <T> T awaitResult(Future<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
