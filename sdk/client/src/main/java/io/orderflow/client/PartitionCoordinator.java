package io.orderflow.client;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's membership in its consumer group: restores and commits the progress of the partitions
 * that it owns, and hands over those that it loses. Used only on the thread that polls.
 *
 * <p>A revoked partition is <em>released</em>: its running jobs continue here, and {@link
 * HandoverAssignor} publishes them to the new owner. When they have ended, another rebalance
 * publishes that. The partition is dropped once the new owner has committed their offsets.
 */
final class PartitionCoordinator implements ConsumerRebalanceListener, HandoverAssignor.Member {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionCoordinator.class);
  private static final Duration COMMIT_INTERVAL = Duration.ofMillis(125);
  private static final Duration REVOCATION_COMMIT_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration RELEASE_CHECK_INTERVAL = Duration.ofMillis(250);

  /** The least time between rebalances that report ended jobs while others are still running. */
  private static final Duration PUBLISH_INTERVAL = Duration.ofSeconds(30);

  /** How long a released partition without running jobs waits for the new owner's commit. */
  private static final Duration RELEASE_TIMEOUT = Duration.ofMinutes(1);

  /** The default of the broker's {@code offset.metadata.max.bytes}. */
  private static final int DEFAULT_MAX_METADATA_CHARS = 4096;

  /**
   * Differs from every real commit, so that a new partition is committed at once. Otherwise its
   * next owner would take it for one whose offset has expired, and request its running jobs again.
   */
  private static final OffsetAndMetadata NO_COMMIT = new OffsetAndMetadata(0, "none");

  private final Consumer<String, byte[]> consumer;
  private final JobExecutor executor;
  private final OffsetRecovery offsetRecovery;
  private final Map<TopicPartition, PartitionProgress> owned = new HashMap<>();
  private final Map<TopicPartition, PartitionProgress> released = new HashMap<>();

  /** The owned partitions whose commit has not been read yet. They stay paused. */
  private final Set<TopicPartition> unrestored = new HashSet<>();

  private final Map<TopicPartition, OffsetAndMetadata> confirmedCommits = new HashMap<>();
  private final Map<TopicPartition, Set<Long>> publishedRunningOffsets = new HashMap<>();
  private List<HandoverAssignor.Claim> receivedClaims = List.of();
  private int maxMetadataChars = DEFAULT_MAX_METADATA_CHARS;
  private boolean commitInFlight;
  private boolean leaving;
  private final Stopwatch sinceCommit = new Stopwatch();
  private final Stopwatch sinceReleaseCheck = new Stopwatch();
  private final Stopwatch sincePublish = new Stopwatch();

  PartitionCoordinator(
      KafkaClientConfig kafka, String groupName, Collection<String> queues, JobExecutor executor) {
    this.executor = executor;
    Map<String, Object> properties = new HashMap<>();
    properties.put("group.id", kafka.topics().prefix() + "workers." + groupName);
    properties.put("group.protocol", "classic");
    // The second assignor applies while the group has a member that is not a JobWorker.
    properties.put(
        "partition.assignment.strategy",
        List.of(HandoverAssignor.class, CooperativeStickyAssignor.class));
    properties.put(HandoverAssignor.MEMBER_CONFIG, this);
    properties.put("session.timeout.ms", 10_000);
    properties.put("heartbeat.interval.ms", 1_000);
    properties.put("retry.backoff.ms", KafkaClientConfig.GROUP_BACKOFF_MS);
    properties.put("fetch.max.wait.ms", 2_000);
    properties.put("default.api.timeout.ms", 10_000);
    consumer = kafka.createConsumer(properties);
    offsetRecovery = new OffsetRecovery(kafka, consumer);
    consumer.subscribe(queues.stream().map(kafka.topics()::getJobsTopic).toList(), this);
  }

  Consumer<String, byte[]> getConsumer() {
    return consumer;
  }

  OffsetRecovery getOffsetRecovery() {
    return offsetRecovery;
  }

  PartitionProgress getProgress(TopicPartition ownedPartition) {
    return Objects.requireNonNull(owned.get(ownedPartition));
  }

  /** Reads the commits of newly assigned partitions. It can be repeated after an exception. */
  void restoreAssignedPartitions() throws InterruptedException {
    if (unrestored.isEmpty()) {
      return;
    }
    var commits = offsetRecovery.recoverOffsets(unrestored);
    for (TopicPartition partition : unrestored) {
      OffsetAndMetadata commit = commits.get(partition);
      getProgress(partition).restoreCommit(commit);
      confirmedCommits.put(partition, commit == null ? NO_COMMIT : commit);
      if (commit != null) {
        consumer.seek(partition, commit.offset());
      }
    }
    unrestored.clear();
  }

  /** Commits the progress that has changed. A commit that fails is repeated by a later call. */
  void commitProgressIfDue() {
    if (commitInFlight || !sinceCommit.restartIfElapsed(COMMIT_INTERVAL)) {
      return;
    }
    Map<TopicPartition, OffsetAndMetadata> commits = createChangedCommits(owned.keySet());
    if (commits.isEmpty()) {
      return;
    }
    consumer.commitAsync(
        commits,
        (_, failure) -> {
          commitInFlight = false;
          if (failure == null) {
            commits.forEach(confirmedCommits::replace);
          } else if (failure instanceof OffsetMetadataTooLarge) {
            maxMetadataChars /= 2;
            LOG.warn(
                "The broker's offset.metadata.max.bytes is below 4096. Trying {} bytes.",
                maxMetadataChars);
          }
        });
    commitInFlight = true;
  }

  /** Reports the ended jobs of released partitions, and drops the partitions that are settled. */
  void advanceHandover() {
    if (released.isEmpty() || !sinceReleaseCheck.restartIfElapsed(RELEASE_CHECK_INTERVAL)) {
      return;
    }
    boolean hasRunningJobs = released.values().stream().anyMatch(PartitionProgress::hasLocalJobs);
    if (released.values().stream().anyMatch(this::hasUnpublishedChange)) {
      if (!hasRunningJobs || sincePublish.hasElapsed(PUBLISH_INTERVAL)) {
        consumer.enforceRebalance("jobs of released partitions have ended");
      }
    } else if (!hasRunningJobs) {
      dropSettledPartitions();
    }
  }

  /** Gives all partitions to the other workers, while the running jobs continue here. */
  void releaseAllPartitions() {
    if (!leaving) {
      leaving = true;
      consumer.enforceRebalance("the worker is stopping");
    }
  }

  /** Returns whether the group's commits record every job that this worker has finished. */
  boolean isFullyCommitted() {
    return released.isEmpty()
        && unrestored.stream().allMatch(partition -> getProgress(partition).isCoveredBy(null))
        && createChangedCommits(owned.keySet()).isEmpty();
  }

  @Override
  public HandoverAssignor.MemberState publishState() {
    List<HandoverAssignor.Claim> claims =
        released.values().stream().map(PartitionProgress::createClaim).toList();
    publishedRunningOffsets.clear();
    claims.forEach(
        claim -> publishedRunningOffsets.put(claim.toTopicPartition(), claim.runningOffsets()));
    receivedClaims = List.of();
    sincePublish.restart();
    return new HandoverAssignor.MemberState(leaving, claims);
  }

  @Override
  public void receiveClaims(List<HandoverAssignor.Claim> claims) {
    receivedClaims = claims;
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
    consumer.pause(assigned);
    unrestored.addAll(assigned);
    for (TopicPartition partition : assigned) {
      PartitionProgress progress = released.remove(partition);
      owned.put(partition, progress == null ? new PartitionProgress(partition) : progress);
    }
    owned.values().forEach(progress -> progress.applyClaims(receivedClaims));
    executor.reviewRemoteJobs();
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
    executor.discardWaitingJobs(revoked::contains);
    try {
      var commits = createChangedCommits(revoked);
      if (!commits.isEmpty()) {
        consumer.commitSync(commits, REVOCATION_COMMIT_TIMEOUT);
        confirmedCommits.putAll(commits);
      }
    } catch (KafkaException e) {
      LOG.warn("Cannot commit the offsets of the revoked {}: {}", revoked, e.getMessage());
    }
    releasePartitions(revoked);
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> lost) {
    LOG.warn("The worker was removed from its group, so others may repeat its jobs of {}.", lost);
    executor.discardWaitingJobs(lost::contains);
    releasePartitions(lost);
  }

  private void releasePartitions(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      unrestored.remove(partition);
      PartitionProgress progress = owned.remove(partition);
      OffsetAndMetadata commit = confirmedCommits.remove(partition);
      if (progress != null && (progress.hasLocalJobs() || !progress.isCoveredBy(commit))) {
        released.put(partition, progress);
      }
    }
    sincePublish.restart();
  }

  private Map<TopicPartition, OffsetAndMetadata> createChangedCommits(
      Collection<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
    for (TopicPartition partition : partitions) {
      OffsetAndMetadata confirmed = confirmedCommits.get(partition);
      if (confirmed != null) {
        OffsetAndMetadata commit = getProgress(partition).createCommit(maxMetadataChars);
        if (commit.offset() != confirmed.offset()
            || !commit.metadata().equals(confirmed.metadata())) {
          commits.put(partition, commit);
        }
      }
    }
    return commits;
  }

  private boolean hasUnpublishedChange(PartitionProgress progress) {
    return !publishedRunningOffsets.getOrDefault(progress.getPartition(), Set.of()).stream()
        .allMatch(progress::isLocal);
  }

  private void dropSettledPartitions() {
    if (sincePublish.hasElapsed(RELEASE_TIMEOUT)) {
      released.clear();
      return;
    }
    try {
      var commits = consumer.committed(Set.copyOf(released.keySet()), RELEASE_CHECK_INTERVAL);
      // Without a commit the topic may have been recreated, and a claim would skip its requests.
      released.keySet().removeIf(partition -> commits.get(partition) == null);
      released
          .values()
          .removeIf(progress -> progress.isCoveredBy(commits.get(progress.getPartition())));
    } catch (TimeoutException _) {
      // The coordinator does not respond during a rebalance. The next call asks again.
    }
  }
}
