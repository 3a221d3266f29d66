package io.orderflow.client;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Json;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Assigns partitions like {@link CooperativeStickyAssignor}, and tells the new owner of a partition
 * which jobs its former owners are still running. Public only because Kafka instantiates it.
 *
 * <p>A partition therefore moves at once, however long its jobs take. The claims travel in the
 * group's subscriptions, so those of a crashed worker disappear with its membership, and the new
 * owner then runs the jobs.
 */
public final class HandoverAssignor implements ConsumerPartitionAssignor, Configurable {
  /** The consumer property whose value is the {@link Member}. */
  static final String MEMBER_CONFIG = "orderflow.handover.member";

  /** A worker's progress on a partition that it no longer owns. */
  record Claim(String topic, int partition, String finishedOffsets, Set<Long> runningOffsets) {
    TopicPartition toTopicPartition() {
      return new TopicPartition(topic, partition);
    }
  }

  /** A member that is {@code leaving} gets only the partitions that no other member can take. */
  record MemberState(boolean leaving, List<Claim> claims) {}

  record AssignedClaims(List<Claim> claims) {}

  /** The local worker. It is called on the thread that polls. */
  interface Member {
    MemberState publishState();

    /** Receives the other members' claims on the assigned partitions, in each rebalance. */
    void receiveClaims(List<Claim> claims);
  }

  private @Nullable Member member;

  @Override
  public void configure(Map<String, ?> properties) {
    member = (Member) properties.get(MEMBER_CONFIG);
  }

  @Override
  public String name() {
    return "orderflow-handover-1";
  }

  @Override
  public List<RebalanceProtocol> supportedProtocols() {
    return List.of(RebalanceProtocol.COOPERATIVE);
  }

  @Override
  public ByteBuffer subscriptionUserData(Set<String> topics) {
    return ByteBuffer.wrap(Json.serialize(requireNonNull(member).publishState()));
  }

  @Override
  public GroupAssignment assign(Cluster cluster, GroupSubscription group) {
    Map<String, MemberState> states = new HashMap<>();
    Set<String> topicsOfStayingMembers = new HashSet<>();
    group
        .groupSubscription()
        .forEach((memberId, subscription) -> {
          MemberState state = decodeUserData(subscription.userData(), MemberState.class);
          states.put(memberId, state);
          if (!state.leaving()) {
            topicsOfStayingMembers.addAll(subscription.topics());
          }
        });

    // The sticky assignor can mistake an empty subscription for the others', so it sees none.
    Map<String, Subscription> subscriptions = new HashMap<>();
    Map<String, Assignment> assignments = new HashMap<>();
    Set<TopicPartition> awaitingRevocation = new HashSet<>();
    for (var entry : group.groupSubscription().entrySet()) {
      boolean leaving = requireNonNull(states.get(entry.getKey())).leaving();
      Subscription subscription =
          excludeTopics(entry.getValue(), leaving ? topicsOfStayingMembers : Set.of());
      if (subscription.topics().isEmpty()) {
        awaitingRevocation.addAll(subscription.ownedPartitions());
        assignments.put(entry.getKey(), addClaims(entry.getKey(), List.of(), states));
      } else {
        subscriptions.put(entry.getKey(), subscription);
      }
    }

    new CooperativeStickyAssignor()
        .assign(cluster, new GroupSubscription(subscriptions))
        .groupAssignment()
        .forEach((memberId, assignment) -> {
          var partitions = new ArrayList<>(assignment.partitions());
          partitions.removeAll(awaitingRevocation);
          assignments.put(memberId, addClaims(memberId, partitions, states));
        });
    return new GroupAssignment(assignments);
  }

  @Override
  public void onAssignment(Assignment assignment, ConsumerGroupMetadata metadata) {
    requireNonNull(member)
        .receiveClaims(decodeUserData(assignment.userData(), AssignedClaims.class).claims());
  }

  private static Subscription excludeTopics(Subscription subscription, Set<String> excluded) {
    return new Subscription(
        subscription.topics().stream().filter(topic -> !excluded.contains(topic)).toList(),
        null,
        subscription.ownedPartitions(),
        subscription.generationId().orElse(-1),
        subscription.rackId());
  }

  private static Assignment addClaims(
      String memberId, List<TopicPartition> partitions, Map<String, MemberState> states) {
    List<Claim> claims =
        states.entrySet().stream()
            .filter(state -> !state.getKey().equals(memberId))
            .flatMap(state -> state.getValue().claims().stream())
            .filter(claim -> partitions.contains(claim.toTopicPartition()))
            .toList();
    return new Assignment(partitions, ByteBuffer.wrap(Json.serialize(new AssignedClaims(claims))));
  }

  private static <T> T decodeUserData(ByteBuffer userData, Class<T> type) {
    return Json.deserialize(Utils.toArray(userData), type);
  }
}
