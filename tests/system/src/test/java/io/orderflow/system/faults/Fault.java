package io.orderflow.system.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.springframework.util.FileSystemUtils;

/**
 * A fault that is injected and then repaired.
 *
 * @param target faults with different targets may be injected concurrently
 */
record Fault(String name, String target, Action action) {
  /** Longer than the consumer session timeout and the transaction timeout. */
  private static final Duration FREEZE_DURATION = Duration.ofSeconds(13);

  interface Action {
    void injectFault(TestCluster cluster, Random random) throws Exception;
  }

  private interface InstanceAction {
    void injectFault(TestCluster cluster, ServiceInstance instance) throws Exception;
  }

  static Fault killInstance(Service service) {
    return onRandomInstance(
        "kill -9",
        service,
        (_, instance) -> {
          instance.process().kill();
          instance.process().start();
        });
  }

  static Fault killInstanceAndDeleteState(Service service) {
    return onRandomInstance(
        "kill -9 and delete the state of",
        service,
        (_, instance) -> {
          instance.process().kill();
          FileSystemUtils.deleteRecursively(instance.stateDirectory());
          instance.process().start();
        });
  }

  static Fault freezeInstance(Service service) {
    return onRandomInstance(
        "freeze", service, (_, instance) -> instance.process().freeze(FREEZE_DURATION));
  }

  static Fault replaceInstance(Service service) {
    return onRandomInstance(
        "add and remove",
        service,
        (cluster, instance) -> {
          TestCluster.waitUntil("the new instance", cluster.addInstance(service)::isReady);
          cluster.removeInstance(instance);
        });
  }

  static Fault killBroker() {
    return new Fault(
        "kill -9",
        "broker",
        (cluster, random) -> {
          JvmProcess broker = pickRandom(cluster.brokers, random);
          broker.kill();
          broker.start();
        });
  }

  static Fault restartBroker() {
    return new Fault(
        "restart",
        "broker",
        (cluster, random) -> {
          JvmProcess broker = pickRandom(cluster.brokers, random);
          broker.stop();
          broker.start();
        });
  }

  static Fault stopPostgres(Duration duration) {
    return new Fault(
        "stop for " + duration.toSeconds() + " s",
        "postgres",
        (cluster, _) -> {
          cluster.postgres.stop();
          Thread.sleep(duration.toMillis());
          cluster.postgres.start();
        });
  }

  static List<Fault> listAllFaults() {
    var faults =
        new ArrayList<>(
            List.of(killBroker(), restartBroker(), stopPostgres(Duration.ofMinutes(1))));
    for (Service service : Service.values()) {
      faults.addAll(
          List.of(
              killInstance(service),
              killInstanceAndDeleteState(service),
              freezeInstance(service),
              replaceInstance(service)));
    }
    return faults;
  }

  static <T> T pickRandom(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Override
  public String toString() {
    return name + " " + target;
  }

  private static Fault onRandomInstance(String name, Service service, InstanceAction action) {
    return new Fault(
        name,
        service.toString(),
        (cluster, random) ->
            action.injectFault(cluster, pickRandom(cluster.getInstances(service), random)));
  }
}
