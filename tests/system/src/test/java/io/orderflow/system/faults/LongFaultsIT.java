package io.orderflow.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * The long fault test: injects {@code -Dfaults=N} random faults with three brokers, seeded by
 * {@code -Dseed=N}.
 */
@EnabledIfSystemProperty(named = "faults", matches = "\\d+", disabledReason = "needs -Dfaults=N")
class LongFaultsIT {
  @Test
  void nothingIsLostOrDuplicated(@TempDir Path dataDirectory) throws Exception {
    int faultCount = Integer.getInteger("faults");
    long seed = Long.getLong("seed", System.nanoTime());
    try (var cluster = new TestCluster("long", dataDirectory)) {
      cluster.startBrokers(3);
      History history =
          FaultScenarioRunner.runScenario(
              cluster, seed, generateRounds(faultCount, new Random(seed)));

      assertReplicated(cluster.createKafkaConfig());
      var summary =
          Json.createObject()
              .put("seed", seed)
              .put("faults", faultCount)
              .put("orders", history.runRows().size())
              .put("transitions", history.transitions().size())
              .put("jobs", history.jobRequests().size())
              .put("alerts", history.alerts().size());
      Files.writeString(Path.of("target", "faults", "long", "result.json"), summary + "\n");
    }
  }

  /**
   * Groups {@code faultCount} random faults into rounds of up to three, each with a different
   * target.
   */
  private static List<List<Fault>> generateRounds(int faultCount, Random random) {
    var rounds = new ArrayList<List<Fault>>();
    int remainingCount = faultCount;
    while (remainingCount > 0) {
      var round = new LinkedHashMap<String, Fault>();
      for (int i = Math.min(remainingCount, 1 + random.nextInt(3)); i > 0; i--) {
        Fault fault = Fault.pickRandom(Fault.listAllFaults(), random);
        round.put(fault.target(), fault);
      }
      rounds.add(List.copyOf(round.values()));
      remainingCount -= round.size();
    }
    return rounds;
  }

  private static void assertReplicated(KafkaClientConfig kafkaConfig) throws Exception {
    try (Admin admin = Admin.create(kafkaConfig.producerProperties())) {
      for (var topic :
          admin.describeTopics(admin.listTopics().names().get()).allTopicNames().get().values()) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
        var config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
        assertThat(topic.partitions())
            .as(topic.name())
            .allMatch(partition -> partition.replicas().size() == 3);
        assertThat(config.get("min.insync.replicas").value()).as(topic.name()).isEqualTo("2");
      }
    }
  }
}
