package io.orderflow.system.faults;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.EmbeddedPostgres;
import io.orderflow.embedded.Ports;
import io.orderflow.system.support.CommandResult;
import io.orderflow.testsupport.TestServers.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.awaitility.Awaitility;
import org.springframework.util.FileSystemUtils;

/**
 * Runs brokers, PostgreSQL and service processes, with their logs under {@code target/faults}. The
 * brokers require SASL, so any client that ignores the Kafka settings fails the test.
 */
final class TestCluster implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final String KAFKA_USER = "orderflow";

  private final String secret = UUID.randomUUID().toString();
  private final Path logDirectory;
  private final Map<String, Object> clientProperties = new TreeMap<>();
  private final Thread shutdownHook = new Thread(this::killAll);
  private int instanceCounter;

  final Path dataDirectory;
  final List<JvmProcess> brokers = new ArrayList<>();
  final List<ServiceInstance> instances = new CopyOnWriteArrayList<>();
  final EmbeddedPostgres postgres;

  TestCluster(String name, Path dataDirectory) throws IOException {
    this.dataDirectory = dataDirectory;
    this.logDirectory = Path.of("target", "faults", name);
    FileSystemUtils.deleteRecursively(logDirectory);
    Files.createDirectories(logDirectory);
    this.postgres =
        new EmbeddedPostgres(dataDirectory.resolve("postgres"), Ports.findFreePort(), secret);
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  void startBrokers(int count) throws IOException {
    var embeddedBrokers =
        EmbeddedKafka.createCluster(
            dataDirectory, count, EmbeddedKafka.createSaslPlainConfig(KAFKA_USER, secret));
    for (EmbeddedKafka broker : embeddedBrokers) {
      String name = "broker-" + (brokers.size() + 1);
      Path configFile = dataDirectory.resolve(name + ".properties");
      broker.writeConfig(configFile);
      JvmProcess process = createProcess(name, EmbeddedKafka.class, configFile.toString());
      brokers.add(process);
      process.start();
    }
    clientProperties.put(
        "bootstrap.servers",
        embeddedBrokers.stream()
            .map(EmbeddedKafka::getBootstrapServers)
            .collect(Collectors.joining(",")));
    clientProperties.put("security.protocol", "SASL_PLAINTEXT");
    clientProperties.put("sasl.mechanism", "PLAIN");
    clientProperties.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
            .formatted(KAFKA_USER, secret));
    try (Admin admin = Admin.create(clientProperties)) {
      waitUntil("all brokers", () -> countAvailableBrokers(admin) == count);
    }
  }

  private int countAvailableBrokers(Admin admin) throws InterruptedException {
    brokers.forEach(JvmProcess::requireAlive);
    try {
      return admin.describeCluster().nodes().get().size();
    } catch (ExecutionException _) {
      return 0;
    }
  }

  KafkaClientConfig createKafkaConfig() {
    return KafkaClientConfig.of(clientProperties, new TopicNames(TopicNames.DEFAULT_PREFIX));
  }

  /** Creates a process that runs {@code mainClass} from the test's class path. */
  JvmProcess createProcess(String name, Class<?> mainClass, String... args) {
    var arguments =
        new ArrayList<>(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
    arguments.addAll(List.of(args));
    return new JvmProcess(logDirectory.resolve(name + ".log"), arguments);
  }

  /** Writes the brokers' addresses and credentials to a file, and returns its path. */
  Path writeClientProperties() throws IOException {
    var properties = new Properties();
    properties.putAll(clientProperties);
    Path file = dataDirectory.resolve("client.properties");
    try (var out = Files.newOutputStream(file)) {
      properties.store(out, null);
    }
    return file;
  }

  /** Runs the {@code orderflow} command with the brokers' credentials. */
  CommandResult runCommand(String... args) throws IOException {
    Path file = writeClientProperties();
    return CommandResult.runCommand(
        Stream.concat(Stream.of(args), Stream.of("--kafka-config=" + file)).toArray(String[]::new));
  }

  Database getDatabase() {
    return new Database(postgres.getJdbcUrl("postgres"), EmbeddedPostgres.USER, secret);
  }

  ServiceInstance addInstance(Service service, String... extraSettings) throws IOException {
    String name;
    synchronized (this) {
      name = service + "-" + ++instanceCounter;
    }
    int port = Ports.findFreePort();
    Path stateDirectory = dataDirectory.resolve(name);
    var arguments = new ArrayList<>(List.of("-jar", service.findJar().toString()));
    Stream.of(
            getCommonSettings().stream(),
            Stream.of("server.port=" + port, "orderflow.state-dir=" + stateDirectory),
            Stream.of(extraSettings))
        .flatMap(Function.identity())
        .forEach(setting -> arguments.add("--" + setting));
    var instance =
        new ServiceInstance(
            service,
            new JvmProcess(logDirectory.resolve(name + ".log"), arguments),
            port,
            stateDirectory);
    instance.process().start();
    instances.add(instance);
    return instance;
  }

  void removeInstance(ServiceInstance instance) throws InterruptedException {
    instance.process().stop();
    instances.remove(instance);
  }

  List<ServiceInstance> getInstances(Service service) {
    return instances.stream().filter(instance -> instance.service() == service).toList();
  }

  void awaitReady() {
    brokers.forEach(JvmProcess::requireAlive);
    instances.forEach(instance ->
        waitUntil(instance.stateDirectory().getFileName() + " is ready", instance::isReady));
  }

  static void waitUntil(String description, Callable<Boolean> condition) {
    Awaitility.await(description)
        .atMost(TIMEOUT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .until(condition);
  }

  @Override
  public void close() {
    killAll();
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
  }

  private void killAll() {
    instances.forEach(instance -> instance.process().kill());
    brokers.forEach(JvmProcess::kill);
    postgres.stop();
  }

  private List<String> getCommonSettings() {
    return List.of(
        "spring.kafka.bootstrap-servers=" + clientProperties.get("bootstrap.servers"),
        "spring.kafka.security.protocol=" + clientProperties.get("security.protocol"),
        "spring.kafka.properties.sasl.mechanism=" + clientProperties.get("sasl.mechanism"),
        "spring.kafka.properties.sasl.jaas.config=" + clientProperties.get("sasl.jaas.config"),
        "spring.datasource.url=" + getDatabase().url(),
        "spring.datasource.username=" + getDatabase().user(),
        "spring.datasource.password=" + secret,
        "orderflow.security.service-token=" + secret,
        "orderflow.engine.live=" + Path.of("src/test/resources/faults").toAbsolutePath(),
        "orderflow.latecomer.checks.all.every=1s",
        "orderflow.latecomer.checks.sweep.every=1s",
        "orderflow.latecomer.checks.sweep.action=delete",
        "orderflow.latecomer.checks.sweep.folders=watched",
        "orderflow.latecomer.checks.sweep.absolute=10s");
  }
}
