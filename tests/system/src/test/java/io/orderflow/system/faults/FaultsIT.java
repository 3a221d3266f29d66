package io.orderflow.system.faults;

import static io.orderflow.system.faults.GuaranteeChecker.Guarantee.*;
import static io.orderflow.system.faults.Service.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The short fault test: injects each kind of fault once, with one broker. */
class FaultsIT {
  @TempDir private Path dataDirectory;

  @Test
  void nothingIsLostOrDuplicated() throws Exception {
    try (var cluster = new TestCluster("short", dataDirectory)) {
      cluster.startBrokers(1);
      History history =
          FaultScenarioRunner.runScenario(
              cluster,
              1,
              List.of(
                  List.of(
                      Fault.killInstance(ENGINE),
                      Fault.killInstanceAndDeleteState(LATECOMER),
                      Fault.stopPostgres(Duration.ofSeconds(5))),
                  List.of(
                      Fault.killBroker(),
                      Fault.killInstance(REPORT),
                      Fault.killInstanceAndDeleteState(ENGINE)),
                  List.of(
                      Fault.freezeInstance(ENGINE),
                      Fault.freezeInstance(REPORT),
                      Fault.replaceInstance(LATECOMER))));

      assertCheckerDetectsCorruption(history);
    }
  }

  @Test
  void checkerDetectsInputThatIsAppliedTwice() throws Exception {
    try (var cluster = new TestCluster("replay", dataDirectory)) {
      cluster.startBrokers(1);
      ServiceInstance engine = cluster.addInstance(ENGINE);
      cluster.awaitReady();
      KafkaClientConfig kafkaConfig = cluster.createKafkaConfig();
      try (var loadGenerator = new LoadGenerator(kafkaConfig, 1)) {
        loadGenerator.addBatch();
        TestCluster.waitUntil(
            "an order has started", () -> !History.readTransitions(kafkaConfig).isEmpty());
      }
      cluster.removeInstance(engine);
      assertThat(hasDuplicates(GuaranteeChecker.findViolations(History.fromTopics(kafkaConfig))))
          .isFalse();

      // With neither state nor offsets, the next engine reads its input from the start.
      String group = kafkaConfig.topics().prefix() + "engine";
      try (var admin = Admin.create(kafkaConfig.producerProperties())) {
        admin
            .deleteTopics(List.of(group + "-state-changelog", group + "-ended-runs-changelog"))
            .all()
            .get();
        admin.deleteConsumerGroups(List.of(group)).all().get();
      }
      cluster.addInstance(ENGINE);

      TestCluster.waitUntil(
          "the checker finds a duplicate",
          () -> hasDuplicates(GuaranteeChecker.findViolations(History.fromTopics(kafkaConfig))));
    }
  }

  /**
   * Checks only for duplicates, because missing records are expected while orders are still
   * running.
   */
  private static boolean hasDuplicates(Map<GuaranteeChecker.Guarantee, List<String>> violations) {
    return violations.containsKey(SEQ_HAS_NO_GAP_OR_REPEAT)
        || violations.containsKey(NO_ORDER_STARTS_TWICE);
  }

  private static void assertCheckerDetectsCorruption(History history) {
    history.jobRequests().add(history.jobRequests().get(0));
    history.jobCancellations().add(history.jobCancellations().get(0));
    history.alerts().add(history.alerts().get(0));
    history.stepRows().remove(0);
    history
        .transitions()
        .add(
            findFirstTransition(
                history, transition -> transition.toRecordKey().startsWith("clock/tick")));
    history
        .transitions()
        .add(
            findFirstTransition(history, transition -> transition.toRecordKey().equals("right-0")));
    history
        .transitions()
        .remove(
            findFirstTransition(
                history,
                transition ->
                    transition.toRecordKey().equals("left-0") && transition.type().isOrderEnd()));
    history.transitions().remove(findFirstTransition(history, FaultsIT::isGroupExit));
    var healthyOrder =
        (Transition.OfOrder)
            findFirstTransition(
                history, transition -> transition.toRecordKey().equals("healthy-1"));
    history
        .transitions()
        .add(
            new Transition.OfOrder(
                TransitionType.ORDER_DELETED,
                healthyOrder.run(),
                0,
                healthyOrder.at(),
                null,
                null,
                null,
                null,
                0L,
                null,
                null,
                null,
                null));

    assertThat(GuaranteeChecker.findViolations(history))
        .containsOnlyKeys(GuaranteeChecker.Guarantee.values());
  }

  private static boolean isGroupExit(Transition.OfRun transition) {
    return transition instanceof Transition.OfStep step
        && GuaranteeChecker.isCountryGroup(step)
        && step.type().isStepEnd();
  }

  private static Transition.OfRun findFirstTransition(
      History history, Predicate<Transition.OfRun> filter) {
    return history.transitions().stream().filter(filter).findFirst().orElseThrow();
  }
}
