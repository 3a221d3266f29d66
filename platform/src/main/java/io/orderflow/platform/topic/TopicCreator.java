package io.orderflow.platform.topic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_BYTES_CONFIG;

import io.orderflow.common.kafka.TopicNames;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/**
 * Creates the topics that are missing, and rejects existing ones that would give wrong results.
 * Topics that are not compacted get the retention of {@link TopicConfigOverrides}. Several
 * processes may do so at once. Every method throws {@link TopicException} on failure.
 */
public final class TopicCreator {
  /** The maximum record size of every topic except the order events topic. */
  public static final int MAX_MESSAGE_BYTES = 8 * 1024 * 1024;

  private static final int MAX_REPLICATION_FACTOR = 3;

  /**
   * Limits the size of a create request. Kafka rejects one that produces over 10,000 metadata
   * records: one for each topic, config entry and partition.
   */
  private static final int PARTITIONS_PER_REQUEST = 100;

  private static final Duration VISIBILITY_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration VISIBILITY_POLL_INTERVAL = Duration.ofMillis(25);

  /** The config keys that correctness depends on. Operators may change all others. */
  private static final List<String> VALIDATED_CONFIG_KEYS =
      List.of(MESSAGE_TIMESTAMP_TYPE_CONFIG, CLEANUP_POLICY_CONFIG);

  private static final Map<String, String> LARGE_MESSAGE_CONFIG =
      Map.of(MAX_MESSAGE_BYTES_CONFIG, String.valueOf(MAX_MESSAGE_BYTES));
  private static final Map<String, String> LOG_APPEND_TIME_CONFIG =
      Map.of(MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
  private static final Map<String, String> CREATE_TIME_CONFIG =
      mergeConfigs(LARGE_MESSAGE_CONFIG, Map.of(MESSAGE_TIMESTAMP_TYPE_CONFIG, "CreateTime"));

  /**
   * Small segments, because the open one is never compacted and every start reads it. 50 MiB is the
   * minimum that Confluent Cloud accepts.
   */
  private static final Map<String, String> COMPACTED_CONFIG =
      mergeConfigs(
          LARGE_MESSAGE_CONFIG,
          Map.of(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_COMPACT, SEGMENT_BYTES_CONFIG, "52428800"));

  /**
   * The expected layout of a topic. If {@code strict}, an existing topic must match {@code
   * partitionCount} and the {@code VALIDATED_CONFIG_KEYS} of {@code config}.
   */
  private record TopicSpec(
      String name, int partitionCount, boolean strict, Map<String, String> config) {
    boolean isCompacted() {
      return CLEANUP_POLICY_COMPACT.equals(config.get(CLEANUP_POLICY_CONFIG));
    }
  }

  private final Admin admin;
  private final TopicNames topics;
  private final int defaultPartitionCount;

  public TopicCreator(Admin admin, TopicNames topics, int defaultPartitionCount) {
    this.admin = admin;
    this.topics = topics;
    this.defaultPartitionCount = defaultPartitionCount;
  }

  /**
   * Creates every topic that {@link TopicNames} names, apart from the job queues, and applies
   * {@link TopicConfigOverrides} to the job queues that exist.
   */
  public void createFixedTopics() {
    ensureTopics(
        List.of(
            new TopicSpec(
                topics.getOrderEventsTopic(), defaultPartitionCount, true, LOG_APPEND_TIME_CONFIG),
            new TopicSpec(
                topics.getEngineInternalTopic(),
                defaultPartitionCount,
                true,
                mergeConfigs(LARGE_MESSAGE_CONFIG, LOG_APPEND_TIME_CONFIG)),
            new TopicSpec(
                topics.getTransitionsTopic(), defaultPartitionCount, true, CREATE_TIME_CONFIG),
            new TopicSpec(
                topics.getProgressTopic(), defaultPartitionCount, true, CREATE_TIME_CONFIG),
            new TopicSpec(
                topics.getRejectionsTopic(), defaultPartitionCount, false, LARGE_MESSAGE_CONFIG),
            new TopicSpec(
                topics.getJobCancellationsTopic(),
                defaultPartitionCount,
                false,
                LARGE_MESSAGE_CONFIG),
            new TopicSpec(
                topics.getAlertsTopic(), defaultPartitionCount, false, LARGE_MESSAGE_CONFIG),
            new TopicSpec(
                topics.getDeletionsTopic(), defaultPartitionCount, false, LARGE_MESSAGE_CONFIG),
            new TopicSpec(topics.getLifetimesTopic(), 1, true, COMPACTED_CONFIG),
            new TopicSpec(topics.getWorkflowsTopic(), 1, true, COMPACTED_CONFIG)));
    TopicConfigOverrides.applyOverrides(
        admin,
        awaitResult(admin.listTopics().names(), "list topics").stream()
            .filter(name -> name.startsWith(topics.getJobsTopic("")))
            .toList(),
        this::isUncompressed);
  }

  /** Creates non-compacted topics, such as job queues. {@code names} include the prefix. */
  public void createTopics(Collection<String> names) {
    ensureTopics(
        names.stream()
            .distinct()
            .map(name -> new TopicSpec(name, defaultPartitionCount, false, LARGE_MESSAGE_CONFIG))
            .toList());
  }

  /** Creates a compacted topic with one partition. */
  public void createCompactedTopic(String name) {
    ensureTopics(List.of(new TopicSpec(name, 1, true, COMPACTED_CONFIG)));
  }

  /**
   * Returns Kafka's topic id, which distinguishes the topic from a deleted one with the same name.
   */
  public String getTopicId(String name) {
    var descriptions =
        waitUntilVisible(List.of(new TopicSpec(name, defaultPartitionCount, false, Map.of())));
    return requireNonNull(descriptions.get(name)).topicId().toString();
  }

  /** Returns the number of brokers, including those that are down, up to a maximum of 3. */
  public short getReplicationFactor() {
    return (short) Math.min(MAX_REPLICATION_FACTOR, countBrokers());
  }

  /** Returns the {@code min.insync.replicas} for {@code replicationFactor}. */
  public static int getMinInSyncReplicas(int replicationFactor) {
    return replicationFactor >= MAX_REPLICATION_FACTOR ? 2 : 1;
  }

  private int countBrokers() {
    try {
      var options = new DescribeClusterOptions().includeFencedBrokers(true);
      return awaitResult(admin.describeCluster(options).nodes(), "list brokers").size();
    } catch (TopicException e) {
      if (e.getCause() instanceof UnsupportedVersionException) {
        return countBrokersFromReplicas();
      }
      throw e;
    }
  }

  /**
   * Counts the live brokers and those that hold a replica of the order events. Kafka before 4.0
   * lists a broker that is down only as a replica.
   */
  private int countBrokersFromReplicas() {
    var brokerIds = new HashSet<Integer>();
    awaitResult(admin.describeCluster().nodes(), "list brokers")
        .forEach(it -> brokerIds.add(it.id()));
    describeTopics(
            List.of(
                new TopicSpec(
                    topics.getOrderEventsTopic(), defaultPartitionCount, false, Map.of())))
        .values()
        .stream()
        .flatMap(spec -> spec.partitions().stream())
        .flatMap(partition -> partition.replicas().stream())
        .forEach(replica -> brokerIds.add(replica.id()));
    return brokerIds.size();
  }

  private void ensureTopics(List<TopicSpec> specs) {
    Map<String, TopicDescription> existing = describeTopics(specs);
    List<TopicSpec> missing =
        specs.stream().filter(spec -> !existing.containsKey(spec.name())).toList();
    if (!missing.isEmpty()) {
      createMissingTopics(missing);
      existing.putAll(waitUntilVisible(missing));
    }
    for (TopicSpec spec : specs) {
      if (spec.strict()) {
        validatePartitionCount(spec, requireNonNull(existing.get(spec.name())).partitions().size());
        if (!missing.contains(spec)) {
          validateConfig(spec);
        }
      }
    }
    TopicConfigOverrides.applyOverrides(
        admin,
        specs.stream()
            .filter(spec -> !spec.isCompacted() && !missing.contains(spec))
            .map(TopicSpec::name)
            .toList(),
        this::isUncompressed);
  }

  private boolean isUncompressed(String name) {
    return name.startsWith(topics.getJobsTopic(""))
        || List.of(
                topics.getJobCancellationsTopic(),
                topics.getRejectionsTopic(),
                topics.getAlertsTopic(),
                topics.getDeletionsTopic())
            .contains(name);
  }

  private void createMissingTopics(List<TopicSpec> missing) {
    short replicationFactor = getReplicationFactor();
    var minInSyncConfig =
        Map.of(
            MIN_IN_SYNC_REPLICAS_CONFIG, String.valueOf(getMinInSyncReplicas(replicationFactor)));
    Map<String, String> retention =
        computeRetentionOverrides(missing, replicationFactor, minInSyncConfig);
    List<NewTopic> requests =
        missing.stream()
            .map(spec ->
                new NewTopic(spec.name(), spec.partitionCount(), replicationFactor)
                    .configs(
                        mergeConfigs(
                            mergeConfigs(spec.isCompacted() ? Map.of() : retention, spec.config()),
                            isUncompressed(spec.name())
                                ? mergeConfigs(
                                    minInSyncConfig, TopicConfigOverrides.UNCOMPRESSED_CONFIG)
                                : minInSyncConfig)))
            .toList();
    int topicsPerRequest = Math.max(1, PARTITIONS_PER_REQUEST / defaultPartitionCount);
    for (int fromIndex = 0; fromIndex < requests.size(); fromIndex += topicsPerRequest) {
      createTopicsIfAbsent(
          requests.subList(fromIndex, Math.min(fromIndex + topicsPerRequest, requests.size())));
    }
  }

  /**
   * Returns the retention settings for the {@code missing} topics. The broker defaults come from a
   * dry run of one creation, which needs no permission on the cluster.
   */
  private Map<String, String> computeRetentionOverrides(
      List<TopicSpec> missing, short replicationFactor, Map<String, String> minInSyncConfig) {
    for (TopicSpec spec : missing) {
      if (spec.isCompacted()) {
        continue;
      }
      var dryRun =
          admin.createTopics(
              List.of(
                  new NewTopic(spec.name(), spec.partitionCount(), replicationFactor)
                      .configs(minInSyncConfig)),
              new CreateTopicsOptions().validateOnly(true));
      try {
        return TopicConfigOverrides.computeOverrides(
            awaitResult(dryRun.config(spec.name()), "create the topic " + spec.name()));
      } catch (TopicException e) {
        if (!(e.getCause() instanceof TopicExistsException)) {
          throw e;
        }
      }
    }
    return Map.of();
  }

  private void createTopicsIfAbsent(List<NewTopic> requests) {
    admin
        .createTopics(requests)
        .values()
        .forEach((name, future) -> {
          try {
            awaitResult(future, "create the topic " + name);
          } catch (TopicException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
              throw e;
            }
          }
        });
  }

  /**
   * Polls until the brokers list all {@code created} topics. The controller acknowledges a topic
   * before the brokers have its metadata.
   */
  private Map<String, TopicDescription> waitUntilVisible(List<TopicSpec> created) {
    Instant deadline = Instant.now().plus(VISIBILITY_TIMEOUT);
    Map<String, TopicDescription> visible = describeTopics(created);
    while (visible.size() < created.size()) {
      if (Instant.now().isAfter(deadline)) {
        throw new TopicException(
            "Timed out after %d s waiting for the brokers to list new topics: %d of %d are visible."
                .formatted(VISIBILITY_TIMEOUT.toSeconds(), visible.size(), created.size()),
            null);
      }
      LockSupport.parkNanos(VISIBILITY_POLL_INTERVAL.toNanos());
      visible = describeTopics(created);
    }
    return visible;
  }

  private Map<String, TopicDescription> describeTopics(List<TopicSpec> specs) {
    var descriptions = new HashMap<String, TopicDescription>();
    admin
        .describeTopics(specs.stream().map(TopicSpec::name).toList())
        .topicNameValues()
        .forEach((name, future) -> {
          try {
            descriptions.put(name, awaitResult(future, "look up the topic " + name));
          } catch (TopicException e) {
            if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
              throw e;
            }
          }
        });
    return descriptions;
  }

  private void validatePartitionCount(TopicSpec spec, int actualPartitionCount) {
    if (actualPartitionCount == spec.partitionCount()) {
      return;
    }
    String remedy =
        spec.partitionCount() == defaultPartitionCount
            ? "Orders are placed by that number: set orderflow.partitions to what the topics were created with, or use another orderflow.topic-prefix."
            : "Delete the topic, and it will be created as it is needed.";
    throw new TopicException(
        "The topic %s has %d partition(s), but must have %d. %s"
            .formatted(spec.name(), actualPartitionCount, spec.partitionCount(), remedy),
        null);
  }

  private void validateConfig(TopicSpec spec) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, spec.name());
    Config config =
        requireNonNull(
            awaitResult(
                    admin.describeConfigs(List.of(resource)).all(),
                    "read the settings of " + spec.name())
                .get(resource));
    for (String key : VALIDATED_CONFIG_KEYS) {
      String expectedValue = spec.config().get(key);
      if (expectedValue != null && !expectedValue.equals(config.get(key).value())) {
        throw new TopicException(
            "The topic %s has %s=%s, but must have %s. Change it with kafka-configs."
                .formatted(spec.name(), key, config.get(key).value(), expectedValue),
            null);
      }
    }
  }

  static <T> T awaitResult(Future<T> future, String action) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      throw new TopicException("Cannot " + action + ": " + cause.getMessage(), cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TopicException("Interrupted while trying to " + action + ".", e);
    }
  }

  private static Map<String, String> mergeConfigs(
      Map<String, String> base, Map<String, String> overrides) {
    var merged = new HashMap<>(base);
    merged.putAll(overrides);
    return Map.copyOf(merged);
  }
}
