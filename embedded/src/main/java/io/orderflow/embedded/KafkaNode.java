package io.orderflow.embedded;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A controller and its broker for one start and stop. Unlike {@code KafkaRaftServer}, it can run
 * code between starting the two.
 */
final class KafkaNode {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaNode.class);
  private static final Duration CONTROLLER_TIMEOUT = Duration.ofMinutes(1);

  static {
    KafkaYammerMetrics.defaultRegistry().addListener(new BrokerMeterDisabler());
  }

  private final KafkaConfig config;
  private final ControllerServer controller;
  private final BrokerServer broker;

  KafkaNode(KafkaConfig config) {
    var logDirMetadata = KafkaRaftServer.initializeLogDirs(config, LOG, "");
    var sharedServer =
        new SharedServer(
            config,
            logDirMetadata._1(),
            Time.SYSTEM,
            Server.initializeMetrics(
                config, Time.SYSTEM, logDirMetadata._1().clusterId().orElseThrow()),
            CompletableFuture.completedFuture(
                QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
            QuorumConfig.parseBootstrapServers(config.quorumConfig().bootstrapServers()),
            new StandardFaultHandlerFactory(),
            ServerSocketFactory.INSTANCE);
    this.config = config;
    this.controller =
        new ControllerServer(sharedServer, KafkaRaftServer.configSchema(), logDirMetadata._2());
    this.broker = new BrokerServer(sharedServer);
  }

  void start() {
    controller.startup();
    if (config.quorumConfig().voters().size() == 1) {
      unregisterPreviousBroker();
    }
    broker.startup();
  }

  void stop() {
    broker.shutdown();
    controller.shutdown();
    broker.awaitShutdown();
    controller.awaitShutdown();
  }

  /**
   * Removes the broker's registration from the previous run. A broker that is still registered acts
   * as leader, without a listener, until its old session expires and all partitions become
   * leaderless. Kafka 4.4 then treats them as deleted and drops the markers of completing
   * transactions, which blocks their consumers permanently.
   */
  private void unregisterPreviousBroker() {
    waitUntil(
        "become active", () -> controller.controller().isActive() && !getMetadataImage().isEmpty());
    if (isBrokerRegistered()) {
      var context =
          new ControllerRequestContext(
              new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty());
      controller.controller().unregisterBroker(context, config.nodeId()).join();
      waitUntil("unregister the last broker", () -> !isBrokerRegistered());
    }
  }

  private boolean isBrokerRegistered() {
    return getMetadataImage().cluster().brokers().containsKey(config.nodeId());
  }

  private MetadataImage getMetadataImage() {
    return controller.metadataCache().currentImage();
  }

  private static void waitUntil(String description, BooleanSupplier condition) {
    long deadlineNanos = System.nanoTime() + CONTROLLER_TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new IllegalStateException(
            "Kafka's controller did not "
                + description
                + " within "
                + CONTROLLER_TIMEOUT.toSeconds()
                + " s.");
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }
}
