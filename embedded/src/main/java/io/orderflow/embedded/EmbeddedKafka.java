package io.orderflow.embedded;

import static io.orderflow.embedded.Ports.LOOPBACK;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** A Kafka broker and its controller in this JVM. It can be stopped and restarted. */
public final class EmbeddedKafka implements AutoCloseable {
  private static final String CLUSTER_ID = "b3JkZXJmbG93LWthZmthAQ";
  private static final String BASE_CONFIG_RESOURCE = "broker.properties";

  private final Properties config;
  private @Nullable KafkaNode node;

  private EmbeddedKafka(Properties config) {
    this.config = config;
  }

  /** Creates a single broker without starting it. {@code overrides} are broker properties. */
  public static EmbeddedKafka createSingleBroker(
      Path directory, int port, Map<String, String> overrides) {
    return createNodes(List.of(directory), List.of(port), overrides).getFirst();
  }

  /**
   * Creates a cluster of {@code brokerCount} brokers on free ports, without starting them. No
   * broker becomes ready until a majority is running.
   */
  public static List<EmbeddedKafka> createCluster(
      Path directory, int brokerCount, Map<String, String> overrides) {
    return createNodes(
        IntStream.rangeClosed(1, brokerCount)
            .mapToObj(id -> directory.resolve("broker-" + id))
            .toList(),
        Stream.generate(Ports::findFreePort).limit(brokerCount).toList(),
        overrides);
  }

  /** Returns the broker overrides that require clients to authenticate with SASL/PLAIN. */
  public static Map<String, String> createSaslPlainConfig(String user, String password) {
    return Map.of(
        "listener.security.protocol.map",
        "CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
        "sasl.enabled.mechanisms",
        "PLAIN",
        "sasl.mechanism.inter.broker.protocol",
        "PLAIN",
        "listener.name.client.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%1$s\" password=\"%2$s\" user_%1$s=\"%2$s\";"
            .formatted(user, password));
  }

  /**
   * Runs a broker in its own process, which a test can kill. {@code args[0]} is a file from {@link
   * #writeConfig}.
   */
  public static void main(String[] args) throws IOException {
    var config = new Properties();
    try (var input = Files.newInputStream(Path.of(args[0]))) {
      config.load(input);
    }
    var broker = new EmbeddedKafka(config);
    broker.start();
    Runtime.getRuntime().addShutdownHook(new Thread(broker::stop));
  }

  /**
   * Runs {@code listener} before any broker ends this JVM, as Kafka does when it cannot write to
   * its directory. The JVM then halts, since a shutdown hook would wait for the failed broker.
   */
  public static void setFatalErrorListener(Runnable listener) {
    var lock = new Object();
    Exit.Procedure halt =
        (status, _) -> {
          // Several threads may fail at once, and only the first is to report.
          synchronized (lock) {
            try {
              listener.run();
            } finally {
              Runtime.getRuntime().halt(status);
            }
          }
        };
    Exit.setHaltProcedure(halt);
    Exit.setExitProcedure(halt);
  }

  public void writeConfig(Path file) throws IOException {
    try (var output = Files.newOutputStream(file)) {
      config.store(output, null);
    }
  }

  public String getBootstrapServers() {
    return config.getProperty("advertised.listeners").replace("CLIENT://", "");
  }

  /** Starts the broker and blocks until it serves clients. */
  public synchronized EmbeddedKafka start() {
    if (node == null) {
      KafkaConfig kafkaConfig = KafkaConfig.fromProps(config, false);
      formatStorageIfNew(kafkaConfig.nodeId());
      var newNode = new KafkaNode(kafkaConfig);
      try {
        newNode.start();
      } catch (RuntimeException e) {
        newNode.stop();
        throw e;
      }
      node = newNode;
    }
    return this;
  }

  public synchronized void stop() {
    if (node != null) {
      node.stop();
      node = null;
    }
  }

  @Override
  public void close() {
    stop();
  }

  private void formatStorageIfNew(int nodeId) {
    String directory = config.getProperty("log.dirs");
    if (Files.exists(Path.of(directory, "meta.properties"))) {
      return;
    }
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(nodeId)
          .setClusterId(CLUSTER_ID)
          .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
          .setControllerListenerName("CONTROLLER")
          .setMetadataLogDirectory(directory)
          .addDirectory(directory)
          .run();
    } catch (Exception e) {
      throw new IllegalStateException(
          "Cannot prepare " + directory + " for Kafka: " + e.getMessage(), e);
    }
  }

  private static List<EmbeddedKafka> createNodes(
      List<Path> directories, List<Integer> ports, Map<String, String> overrides) {
    int brokerCount = ports.size();
    List<Integer> controllerPorts =
        Stream.generate(Ports::findFreePort)
            .filter(port -> !ports.contains(port))
            .limit(brokerCount)
            .toList();
    String voters =
        IntStream.range(0, brokerCount)
            .mapToObj(i -> (i + 1) + "@" + LOOPBACK + ":" + controllerPorts.get(i))
            .collect(Collectors.joining(","));
    String replicationFactor = String.valueOf(Math.min(brokerCount, 3));
    List<EmbeddedKafka> nodes = new ArrayList<>();
    for (int i = 0; i < brokerCount; i++) {
      String clientListener = "CLIENT://" + LOOPBACK + ":" + ports.get(i);
      Properties config = loadBaseConfig();
      config.put("node.id", String.valueOf(i + 1));
      config.put("log.dirs", directories.get(i).toAbsolutePath().toString());
      config.put(
          "listeners", clientListener + ",CONTROLLER://" + LOOPBACK + ":" + controllerPorts.get(i));
      config.put("advertised.listeners", clientListener);
      config.put("controller.quorum.voters", voters);
      config.put("default.replication.factor", replicationFactor);
      config.put("offsets.topic.replication.factor", replicationFactor);
      config.put("transaction.state.log.replication.factor", replicationFactor);
      config.put("transaction.state.log.min.isr", brokerCount < 3 ? "1" : "2");
      // A single broker has no peer to move partitions to, so a controlled shutdown would only
      // wait.
      config.put("controlled.shutdown.enable", String.valueOf(brokerCount > 1));
      // A single broker has no failover either, so a long pause must not leave its partitions
      // leaderless.
      config.put("broker.session.timeout.ms", brokerCount > 1 ? "8000" : "86400000");
      config.putAll(overrides);
      nodes.add(new EmbeddedKafka(config));
    }
    return nodes;
  }

  private static Properties loadBaseConfig() {
    try (var input = EmbeddedKafka.class.getResourceAsStream(BASE_CONFIG_RESOURCE)) {
      var baseConfig = new Properties();
      baseConfig.load(input);
      return baseConfig;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
