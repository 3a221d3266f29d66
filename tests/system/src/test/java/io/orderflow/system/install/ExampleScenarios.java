package io.orderflow.system.install;

import static io.orderflow.system.support.Installation.HOME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.system.support.CommandResult;
import io.orderflow.system.support.ExternalClient;
import io.orderflow.system.support.TestProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the packaged example clients against a dev stack that has the workflow {@code greeting} and
 * the latecomer {@code overdue}. The scenarios mostly wait, so they all run concurrently.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ExampleScenarios {
  /** Longer than the workers' session timeout of 10 s. */
  private static final int LONG_JOB_SECONDS = 13;

  /** Debian's python3-confluent-kafka is installed for this interpreter. */
  private static final String PYTHON = "/usr/bin/python3";

  private static final String ALERT_TEXT = "Order \"overdue\" is ";

  private interface Scenario {
    void run(Example example) throws Exception;
  }

  private final KafkaClientConfig kafkaConfig;
  private final Map<String, String> environment;
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final Map<String, Future<?>> results = new HashMap<>();

  ExampleScenarios(KafkaClientConfig kafkaConfig, Map<String, String> environment) {
    this.kafkaConfig = kafkaConfig;
    this.environment = environment;
  }

  @BeforeAll
  void startScenarios(@TempDir Path directory) throws IOException {
    Map<String, Scenario> scenarios =
        Map.of(
            "spring-boot", example -> runSpringBoot(example, directory.resolve("repository")),
            "node", ExampleScenarios::runNode,
            "python", ExampleScenarios::runPython,
            "kcat", ExampleScenarios::runKcat,
            "script", ExampleScenarios::runScript);
    Path liveDirectory = Files.createDirectory(directory.resolve("live"));
    for (String name : scenarios.keySet()) {
      // Inside a group, a cancelled order ends only when the worker has stopped its job.
      Files.writeString(
          liveDirectory.resolve(name + ".workflow.yaml"),
          "steps: [{group: \"'key'\", steps: [{job: greet, queue: %s, cancel-grace: 1h}]}]"
              .formatted(getQueue(name)));
    }
    CommandResult.runCommand(
            "deploy", liveDirectory.toString(), "--kafka", environment.get("ORDERFLOW_KAFKA"))
        .assertSuccess();
    scenarios.forEach((name, scenario) ->
        results.put(
            name,
            executor.submit(() -> {
              try (var client = new ExternalClient(kafkaConfig)) {
                scenario.run(new Example(name, client));
              }
              return null;
            })));
  }

  @AfterAll
  void awaitScenarios() {
    executor.close();
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"spring-boot", "node", "python", "kcat", "script"})
  void examplePassesItsScenario(String name) throws Throwable {
    try {
      results.get(name).get();
    } catch (ExecutionException e) {
      throw e.getCause();
    }
  }

  private static void runSpringBoot(Example example, Path repository) throws Exception {
    assumeTrue(TestProcess.isInstalled("mvn"), "mvn is not installed");
    ReactorArtifacts.installInto(repository);
    // Maven writes only to the first repository, and reads the second to avoid downloads.
    example.runToSuccess(
        "mvn",
        "-B",
        "-ntp",
        "-Dmaven.repo.local=" + repository,
        "-Dmaven.repo.local.tail=" + System.getProperty("localRepository"),
        "package");
    try (TestProcess application =
        example.start(
            TestProcess.getJavaExecutable(),
            "-XX:TieredStopAtLevel=1",
            "-jar",
            "target/greeter.jar",
            "by-spring-boot",
            "O'Neil")) {
      example.addLongOrder();
      assertThat(example.client.awaitResult("by-spring-boot")).contains("Hello, O'Neil");
      example.assertSurvivesBadRecords();
      example.assertStopsCancelledJob();
      example.assertLongOrderCompletes();
      application.awaitOutput(ALERT_TEXT);
    }
  }

  private static void runNode(Example example) throws Exception {
    assumeTrue(TestProcess.isInstalled("npm"), "npm is not installed");
    example.runToSuccess("npm", "ci", "--prefer-offline", "--no-audit", "--no-fund");
    example.assertAddsOrder("node", "add-order.js");
    example.assertWorkerGroupIsSafe("node", "worker.js");
  }

  private static void runPython(Example example) throws Exception {
    assumeTrue(
        Files.isExecutable(Path.of(PYTHON))
            && example.start(PYTHON, "-c", "import confluent_kafka").awaitExit().exitCode() == 0,
        "python3-confluent-kafka is not installed");
    example.assertAddsOrder(PYTHON, "add_order.py");
    example.assertWorkerGroupIsSafe(PYTHON, "worker.py");
  }

  private static void runKcat(Example example) throws Exception {
    assumeTrue(
        TestProcess.isInstalled("kcat") && TestProcess.isInstalled("jq"),
        "kcat and jq are not installed");
    example.assertAddsOrder("./add-order.sh");
    try (TestProcess worker = example.start("./worker.sh");
        TestProcess alerts = example.start("./alerts.sh")) {
      example.assertSurvivesBadRecords();
      example.addLongOrder();
      example.awaitLongJobStart();
      alerts.awaitOutput(ALERT_TEXT);
      worker.assertAlive();
    }
    // The first worker was killed during the long job, which is therefore the only one left.
    try (TestProcess worker = example.start("./worker.sh")) {
      example.assertLongOrderCompletes();
      worker.awaitOutput("Started the job of order \"kcat-long\"");
    }
  }

  private static void runScript(Example example) throws Exception {
    assumeTrue(TestProcess.isInstalled("jq"), "jq is not installed");
    try (TestProcess worker =
        example.start("orderflow", "worker", "--job", getQueue("script"), "--", "./greet.sh")) {
      example.assertSurvivesBadRecords();
      example.assertStopsCancelledJob();

      assertThat(example.client.readTransitions("script-valid"))
          .anyMatch(ExternalClient.hasField("log", "Greeting World\n"));
      assertThat(worker.stop().stdout())
          .contains("script-valid, attempt 1, stderr: Greeting World\n")
          .contains("script-cancelled, attempt 1: cancelled\n");
    }
  }

  /** The Spring Boot example has a fixed queue, and the others read {@code ORDERFLOW_QUEUE}. */
  private static String getQueue(String exampleName) {
    return exampleName.equals("spring-boot") ? "greet" : "greet-" + exampleName;
  }

  /** One directory of {@code examples/clients}, with its own workflow and queue. */
  private final class Example {
    private final String name;
    private final ExternalClient client;

    Example(String name, ExternalClient client) {
      this.name = name;
      this.client = client;
    }

    TestProcess start(String... command) throws IOException {
      Map<String, String> variables = new HashMap<>(environment);
      variables.put("ORDERFLOW_QUEUE", getQueue(name));
      variables.put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
      variables.put("LC_ALL", "C.UTF-8");
      // env resolves the program with the PATH of the environment.
      return new TestProcess(
          HOME.resolve("examples/clients").resolve(name),
          variables,
          Stream.concat(Stream.of("env"), Stream.of(command)).toList());
    }

    void runToSuccess(String... command) throws Exception {
      start(command).awaitExit().assertSuccess();
    }

    void assertAddsOrder(String... command) throws Exception {
      String orderId = "by-" + name;
      runToSuccess(
          Stream.concat(Stream.of(command), Stream.of(orderId, "O'Neil")).toArray(String[]::new));
      assertThat(client.awaitTransition(orderId, "order.started").at("/variables/name").asString())
          .isEqualTo("O'Neil");
    }

    /** A second instance joins during the long job, which must still run exactly once. */
    void assertWorkerGroupIsSafe(String... command) throws Exception {
      try (TestProcess firstWorker = start(command)) {
        assertSurvivesBadRecords();
        addLongOrder();
        awaitLongJobStart();
        try (TestProcess secondWorker = start(command)) {
          assertLongOrderCompletes();
          assertStopsCancelledJob();

          assertThat(firstWorker.stop().assertSuccess() + secondWorker.stop().assertSuccess())
              .containsOnlyOnce("Started the job of order \"" + name + "-long\"")
              .containsOnlyOnce("Started the job of order \"" + name + "-valid\"");
        }
      }
    }

    void assertSurvivesBadRecords() throws Exception {
      sendMalformedRecords();
      client.addOrder(name + "-blank", name, "{\"name\":\" \"}");
      assertThat(client.awaitTransition(name + "-blank", "order.failed").toString())
          .contains("name must not be blank.");

      client.addOrder(name + "-valid", name, "{\"name\":\"World\"}");
      assertThat(client.awaitResult(name + "-valid")).contains("Hello, World");
    }

    void addLongOrder() {
      client.addOrder(
          name + "-long", name, "{\"name\":\"Köln\",\"delaySeconds\":" + LONG_JOB_SECONDS + "}");
    }

    void awaitLongJobStart() {
      client.awaitTransition(name + "-long", "step.activated");
    }

    void assertLongOrderCompletes() {
      assertThat(client.awaitResult(name + "-long")).contains("Hello, Köln");
    }

    void assertStopsCancelledJob() {
      String orderId = name + "-cancelled";
      client.addOrder(orderId, name, "{\"name\":\"World\",\"delaySeconds\":600}");
      client.awaitTransition(orderId, "step.activated");

      client.send(new OrderEvent.Cancel(orderId, null, null));

      client.awaitTransition(orderId, "order.terminating");
      client.awaitTransition(orderId, "order.cancelled");
    }

    private void sendMalformedRecords() throws Exception {
      String topic = kafkaConfig.topics().getJobsTopic(getQueue(name));
      List<byte[]> values =
          Arrays.asList(
              null,
              new byte[] {(byte) 0xFF, '\n', '{'},
              "null".getBytes(UTF_8),
              "[1]".getBytes(UTF_8),
              "{\"type\":\"job.requested\"}".getBytes(UTF_8));
      try (var producer = kafkaConfig.createProducer(Map.of("linger.ms", 0))) {
        for (var partitionInfo : producer.partitionsFor(topic)) {
          for (byte[] value : values) {
            producer
                .send(new ProducerRecord<>(topic, partitionInfo.partition(), null, value))
                .get();
          }
        }
      }
    }
  }
}
