package io.orderflow.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.system.support.AwaitSupport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one fault scenario. Two instances of each service are killed, frozen and disconnected while
 * orders run. {@link GuaranteeChecker} then verifies from the topics and tables that nothing was
 * lost or duplicated.
 */
final class FaultScenarioRunner {
  private static final Logger LOG = LoggerFactory.getLogger(FaultScenarioRunner.class);

  private FaultScenarioRunner() {}

  /**
   * Runs the scenario and returns the verified history. The faults of one round are injected
   * concurrently.
   */
  static History runScenario(TestCluster cluster, long seed, List<List<Fault>> rounds)
      throws Exception {
    var random = new Random(seed);
    cluster.postgres.start();
    for (Service service : Service.values()) {
      cluster.addInstance(service);
      cluster.addInstance(service);
    }
    try (var handover = new WorkerHandoverScenario(cluster)) {
      cluster.awaitReady();
      long startNanos = System.nanoTime();
      handover.run();
      LOG.warn("The worker handover took {}.", Duration.ofNanos(System.nanoTime() - startNanos));
    }
    cluster
        .runCommand(
            "order", "add", "by-command", "--workflow=watched/order", "--var", "stuck=false")
        .assertSuccess();

    Set<String> acknowledgedIds;
    try (var loadGenerator = new LoadGenerator(cluster.createKafkaConfig(), seed)) {
      loadGenerator.start();
      for (List<Fault> round : rounds) {
        Thread.sleep(2000 + random.nextInt(3000));
        LOG.warn("Seed {}: {}", seed, round);
        injectFaults(cluster, round, random);
        cluster.awaitReady();
      }
      acknowledgedIds = loadGenerator.stop();
      LOG.warn("Waiting for {} orders to end.", acknowledgedIds.size());
      TestCluster.waitUntil(
          "all orders have ended", () -> haveAllOrdersEnded(cluster, acknowledgedIds));
    }

    // Stops the engines, because the schedule would fire indefinitely.
    for (ServiceInstance engine : cluster.getInstances(Service.ENGINE)) {
      cluster.removeInstance(engine);
    }
    AwaitSupport.waitUntilAsserted(() ->
        assertThat(
                GuaranteeChecker.findViolations(
                    History.of(cluster.createKafkaConfig(), cluster.getDatabase())))
            .as("seed %d", seed)
            .isEmpty());
    History history = History.of(cluster.createKafkaConfig(), cluster.getDatabase());
    assertThat(new HashSet<>(history.addedOrderIds())).containsAll(acknowledgedIds);
    return history;
  }

  private static boolean haveAllOrdersEnded(TestCluster cluster, Set<String> orderIds)
      throws InterruptedException {
    Thread.sleep(2000);
    var openOrderIds = new TreeSet<>(orderIds);
    History.readTransitions(cluster.createKafkaConfig()).stream()
        .filter(transition -> transition.type().isOrderEnd())
        .forEach(transition -> openOrderIds.remove(transition.toRecordKey()));
    LOG.warn(
        "{} are open, such as {}.", openOrderIds.size(), openOrderIds.stream().limit(3).toList());
    return openOrderIds.isEmpty();
  }

  private static void injectFaults(TestCluster cluster, List<Fault> round, Random random)
      throws Exception {
    var injections = new ArrayList<Callable<Void>>();
    for (Fault fault : round) {
      var faultRandom = new Random(random.nextLong());
      injections.add(() -> {
        fault.action().injectFault(cluster, faultRandom);
        return null;
      });
    }
    var executor = Executors.newCachedThreadPool();
    try {
      for (Future<Void> future : executor.invokeAll(injections)) {
        future.get();
      }
    } finally {
      executor.shutdownNow();
    }
  }
}
