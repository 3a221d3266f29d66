package io.orderflow.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.HandoverAssignor.AssignedClaims;
import io.orderflow.client.HandoverAssignor.Claim;
import io.orderflow.client.HandoverAssignor.MemberState;
import io.orderflow.common.message.Json;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandoverAssignorTest {
  private static final TopicPartition FIRST = new TopicPartition("jobs", 0);
  private static final TopicPartition SECOND = new TopicPartition("jobs", 1);
  private static final Claim CLAIM = new Claim("jobs", 0, "", Set.of(7L));

  @ParameterizedTest
  @CsvSource({"a, b", "b, a"})
  void leavingMemberHandsOverItsPartitionsAfterRevokingThem(String leavingId, String stayingId) {
    Subscription staying = createSubscription(false, List.of(), SECOND);

    var beforeRevocation =
        assignPartitions(
            Map.of(leavingId, createSubscription(true, List.of(), FIRST), stayingId, staying));
    var afterRevocation =
        assignPartitions(
            Map.of(leavingId, createSubscription(true, List.of(CLAIM)), stayingId, staying));

    assertThat(beforeRevocation.get(leavingId).partitions()).isEmpty();
    assertThat(beforeRevocation.get(stayingId).partitions()).containsExactly(SECOND);
    assertThat(afterRevocation.get(stayingId).partitions()).containsOnly(FIRST, SECOND);
    assertThat(decodeClaims(afterRevocation.get(stayingId))).containsExactly(CLAIM);
  }

  @Test
  void lastMemberGetsAllPartitionsWhileLeaving() {
    Assignment assignment =
        assignPartitions(Map.of("a", createSubscription(true, List.of(CLAIM)))).get("a");

    assertThat(assignment.partitions()).containsOnly(FIRST, SECOND);
    assertThat(decodeClaims(assignment)).isEmpty();
  }

  private static Subscription createSubscription(
      boolean leaving, List<Claim> claims, TopicPartition... owned) {
    var userData = ByteBuffer.wrap(Json.serialize(new MemberState(leaving, claims)));
    return new Subscription(List.of("jobs"), userData, List.of(owned), 1, Optional.empty());
  }

  private static Map<String, Assignment> assignPartitions(Map<String, Subscription> subscriptions) {
    var node = new Node(0, "localhost", 0);
    Node[] replicas = {node};
    List<PartitionInfo> partitions =
        List.of(
            new PartitionInfo("jobs", 0, node, replicas, replicas),
            new PartitionInfo("jobs", 1, node, replicas, replicas));
    return new HandoverAssignor()
        .assign(
            new Cluster("test", List.of(node), partitions, Set.of(), Set.of()),
            new GroupSubscription(subscriptions))
        .groupAssignment();
  }

  private static List<Claim> decodeClaims(Assignment assignment) {
    return Json.deserialize(assignment.userData().array(), AssignedClaims.class).claims();
  }
}
