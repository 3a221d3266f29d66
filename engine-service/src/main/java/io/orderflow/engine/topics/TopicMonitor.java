package io.orderflow.engine.topics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.engine.recovery.JobTopics;
import io.orderflow.engine.recovery.TopicStatus;
import io.orderflow.engine.recovery.TopicStatus.Access;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.platform.topic.TopicException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Caches the status of the job topics for the stream threads, and creates missing topics. Its
 * health is down while an order waits for a job topic that cannot be written.
 */
public final class TopicMonitor implements JobTopics, HealthIndicator {
  /** How often {@link #checkTopics} must be called. It is far below the transaction timeout. */
  public static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(TopicMonitor.class);

  /** Topics that get no requests are checked on one call out of this many. */
  private static final int CHECKS_PER_FULL_CHECK = 10;

  private final TopicInspector inspector;
  private final TopicCreator creator;
  private final TopicNames topics;
  private final Map<String, TopicStatus> statusByQueue = new ConcurrentHashMap<>();
  private final Map<String, TopicStatus> statusByFixedTopic = new ConcurrentHashMap<>();
  private final Set<String> requestedQueues = ConcurrentHashMap.newKeySet();
  private final Map<String, String> problemByTopic = new ConcurrentSkipListMap<>();
  private long checkCount;

  public TopicMonitor(Admin admin, TopicCreator creator, TopicNames topics) {
    this.inspector = new TopicInspector(admin);
    this.creator = creator;
    this.topics = topics;
  }

  @Override
  public TopicStatus getStatus(String queue) {
    TopicStatus cached = statusByQueue.get(queue);
    if (cached != null) {
      return cached;
    }
    TopicStatus status = inspector.readStatus(topics.getJobsTopic(queue));
    return requireNonNullElse(statusByQueue.putIfAbsent(queue, status), status);
  }

  @Override
  public TopicStatus getStatusForRequest(String queue) {
    if (!requestedQueues.contains(queue)) {
      requestedQueues.add(queue);
    }
    return getStatus(queue);
  }

  @Override
  public int getPartition(String orderId, int partitionCount) {
    return KeyPartitioner.getPartition(orderId, partitionCount);
  }

  /** Reads the current status of a topic that is not a job topic. */
  public TopicStatus readFixedTopic(String topic) {
    TopicStatus status = inspector.readStatus(topic);
    statusByFixedTopic.put(topic, status);
    return status;
  }

  /** Returns whether the cached id of {@code topic} differs from {@code topicId}. */
  public boolean isReplaced(String topic, String topicId) {
    TopicStatus status = statusByFixedTopic.get(topic);
    return status != null && status.topicId() != null && !status.topicId().equals(topicId);
  }

  /** Refreshes the statuses, and creates the missing topics that are needed. */
  public void checkTopics() {
    boolean fullCheck = ++checkCount % CHECKS_PER_FULL_CHECK == 0;
    Set<String> requested = Set.copyOf(requestedQueues);
    requestedQueues.removeAll(requested);
    if (!fullCheck && requested.isEmpty()) {
      return;
    }
    Map<String, String> queueByTopic =
        (fullCheck ? Sets.union(Set.copyOf(statusByQueue.keySet()), requested) : requested)
            .stream().collect(Collectors.toMap(topics::getJobsTopic, queue -> queue));
    inspector
        .readStatuses(queueByTopic.keySet(), topic -> statusByQueue.get(queueByTopic.get(topic)))
        .forEach((topic, status) -> {
          String queue = requireNonNull(queueByTopic.get(topic));
          statusByQueue.put(queue, status);
          if (status.isWritable()) {
            problemByTopic.remove(topic);
          } else if (requested.contains(queue)) {
            repairTopic(queue, status);
          }
        });
    checkFixedTopics();
  }

  @Override
  public Health health() {
    return problemByTopic.isEmpty()
        ? Health.up().build()
        : Health.down()
            .withDetail(
                "problem",
                "Orders that need these topics wait. " + String.join(" ", problemByTopic.values()))
            .build();
  }

  private void checkFixedTopics() {
    List<String> names =
        List.of(
            topics.getOrderEventsTopic(),
            topics.getEngineInternalTopic(),
            topics.getTransitionsTopic(),
            topics.getProgressTopic(),
            topics.getRejectionsTopic(),
            topics.getJobCancellationsTopic(),
            topics.getWorkflowsTopic());
    statusByFixedTopic.putAll(inspector.readStatuses(names, statusByFixedTopic::get));
    List<String> missing =
        names.stream()
            .filter(name -> requireNonNull(statusByFixedTopic.get(name)).access() == Access.MISSING)
            .toList();
    if (!missing.isEmpty()) {
      LOG.error("Creating the deleted topics {} again. Their records are lost.", missing);
      creator.createFixedTopics();
    }
  }

  private void repairTopic(String queue, TopicStatus status) {
    String topic = topics.getJobsTopic(queue);
    if (status.access() == Access.FORBIDDEN) {
      reportProblem(topic, "The engine lacks the Write or Describe permission on " + topic + ".");
      return;
    }
    try {
      creator.createTopics(List.of(topic));
      LOG.warn("Created the missing topic {}. Its open jobs are requested again.", topic);
      statusByQueue.put(queue, inspector.readStatus(topic));
      problemByTopic.remove(topic);
    } catch (TopicException e) {
      reportProblem(topic, String.valueOf(e.getMessage()));
    }
  }

  private void reportProblem(String topic, String problem) {
    if (!problem.equals(problemByTopic.put(topic, problem))) {
      LOG.error("{} Orders that need this topic wait.", problem);
    }
  }
}
