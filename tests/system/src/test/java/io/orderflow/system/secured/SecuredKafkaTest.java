package io.orderflow.system.secured;

import static io.orderflow.system.secured.SecuredKafka.DENIED_REQUESTS;
import static io.orderflow.system.secured.SecuredKafka.TOPICS;
import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.JobWorker;
import io.orderflow.embedded.Ports;
import io.orderflow.engine.EngineService;
import io.orderflow.latecomer.LatecomerService;
import io.orderflow.report.ReportService;
import io.orderflow.system.support.CommandResult;
import io.orderflow.system.support.ExternalClient;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.logging.LoggingSystem;

/** Tests that every client works over TLS as its own principal, with only its documented ACLs. */
class SecuredKafkaTest {
  private static final String RESTRICTED_WORKER = "restricted";

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final String url = "http://127.0.0.1:" + Ports.findFreePort();
  private SecuredKafka kafka;
  @TempDir Path directory;

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
  }

  @Test
  void documentedAclsSufficeForEveryClient() throws Exception {
    var acls = new DocumentedAcls("pack");
    acls.copyUser("worker", RESTRICTED_WORKER, TOPICS.getJobCancellationsTopic());
    kafka = registerResource(new SecuredKafka(directory, acls.users));
    kafka.createAcls(acls.bindings);
    Path initialDirectory =
        writeWorkflow(
            "early",
            "packed",
            "steps: [{job: pack}, {sql: select 7, datasource: default, into: n, as: value}]");
    assertThat(runCommand("deploy", "deploy " + initialDirectory).assertSuccess())
        .contains("Deployed packed");
    startServices(writeWorkflow("live", "watched", "steps: [{if: stuck, then: [{job: never}]}]"));
    JobWorker documentedWorker = startWorker("worker");
    ExternalClient producer =
        registerResource(new ExternalClient(kafka.createKafkaConfig("producer")));
    ExternalClient consumer =
        registerResource(new ExternalClient(kafka.createKafkaConfig("consumer")));

    producer.addOrder("first", "packed", "{}");
    assertThat(consumer.awaitResult("first")).isEqualTo("{\"by\":\"worker\",\"n\":7}");
    waitUntilAsserted(
        () -> assertThat(runCommand("command", "order show first").stdout()).contains("completed"));
    assertThat(runCommand("command", "order add first -w packed").assertFailure())
        .contains("duplicate-order");
    assertThat(postEvent("{\"type\": \"job.stop\", \"job\": \"pack\"}")).contains("job.stopped");

    runCommand("command", "order add quick -w watched --var stuck=false").assertSuccess();
    runCommand("command", "order add late -w watched --var stuck=true").assertSuccess();
    consumer.awaitMessage(TOPICS.getAlertsTopic(), hasField("orderId", "late"));
    consumer.awaitMessage(TOPICS.getDeletionsTopic(), hasField("orderId", "late"));
    assertThat(runCommand("deploy", "retire packed").assertSuccess())
        .isEqualTo("Retired packed.\n");
    assertThat(DENIED_REQUESTS).isEmpty();

    assertThat(documentedWorker.getStatus().warning()).isNull();
    documentedWorker.close();
    JobWorker restrictedWorker = startWorker(RESTRICTED_WORKER);
    runCommand("deploy", "deploy " + initialDirectory).assertSuccess();
    runCommand("command", "job unstop pack").assertSuccess();
    runCommand("command", "order add second -w packed").assertSuccess();
    assertThat(consumer.awaitResult("second")).isEqualTo("{\"by\":\"restricted\",\"n\":7}");
    assertThat(restrictedWorker.getStatus().error()).isNull();
    assertThat(restrictedWorker.getStatus().warning()).contains(TOPICS.getJobCancellationsTopic());
    runCommand("deploy", "retire packed").assertSuccess();

    assertThat(runCommand("producer", "job unstop pack").assertFailure())
        .contains("Not authorized", TOPICS.getTransitionsTopic());
    assertThat(runCommand("command", "deploy " + initialDirectory).assertFailure())
        .contains(TOPICS.getWorkflowsTopic());
    assertThat(
            CommandResult.runCommand(
                    "job", "unstop", "pack", kafka.createConfigOption("command", "guess"))
                .assertFailure())
        .contains("Authentication failed")
        .doesNotContain("guess");
  }

  private JobWorker startWorker(String user) {
    return registerResource(
        JobWorker.builder(kafka.createKafkaConfig(user), "pack").start(_ -> Map.of("by", user)));
  }

  /**
   * Starts the services, using both of Spring's ways to trust a certificate: a trust store and an
   * SSL bundle.
   */
  private void startServices(Path liveDirectory) {
    // Otherwise the services would reset the logging configuration that they share with other
    // tests.
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    TestServers.Database database = TestServers.createDatabase();
    String trustStoreSetting =
        "spring.kafka.ssl.trust-store-location=" + kafka.getCertificatePath().toUri();
    String trustStoreTypeSetting = "spring.kafka.ssl.trust-store-type=PEM";
    registerResource(
        EngineService.start(
            buildArguments(
                "engine",
                trustStoreSetting,
                trustStoreTypeSetting,
                "server.port=" + Ports.findFreePort(),
                "orderflow.engine.live=" + liveDirectory,
                "orderflow.datasources.default.url=" + database.url(),
                "orderflow.datasources.default.username=" + database.user(),
                "orderflow.datasources.default.password=" + database.password())));
    int latecomerPort = Ports.findFreePort();
    registerResource(
        LatecomerService.start(
            buildArguments(
                "latecomer",
                "spring.kafka.ssl.bundle=kafka",
                "spring.ssl.bundle.pem.kafka.truststore.certificate="
                    + kafka.getCertificatePath().toUri(),
                "server.port=" + latecomerPort,
                "orderflow.latecomer.checks.sweep.action=delete",
                "orderflow.latecomer.checks.sweep.workflows=watched",
                "orderflow.latecomer.checks.sweep.predecessors=1",
                "orderflow.latecomer.checks.sweep.every=1s")));
    registerResource(
        ReportService.start(
            buildArguments(
                "report",
                trustStoreSetting,
                trustStoreTypeSetting,
                "server.port=" + URI.create(url).getPort(),
                "orderflow.report.latecomer-url=http://127.0.0.1:" + latecomerPort,
                "spring.datasource.url=" + database.url(),
                "spring.datasource.username=" + database.user(),
                "spring.datasource.password=" + database.password())));
  }

  private String[] buildArguments(String user, String... extraSettings) {
    return Stream.of(
            kafka.getServiceSettings(user),
            List.of("orderflow.state-dir=" + directory.resolve(user)),
            List.of(extraSettings))
        .flatMap(List::stream)
        .map(setting -> "--" + setting)
        .toArray(String[]::new);
  }

  private CommandResult runCommand(String user, String commandLine) throws IOException {
    return CommandResult.runCommand(
        Stream.concat(
                Stream.of(commandLine.split(" ")),
                Stream.of("--url=" + url, kafka.createConfigOption(user, kafka.password)))
            .toArray(String[]::new));
  }

  private String postEvent(String event) throws IOException, InterruptedException {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(url + "/api/order-events"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(event))
                .build(),
            HttpResponse.BodyHandlers.ofString())
        .body();
  }

  /** Writes a workflow file into a new directory and returns that directory. */
  private Path writeWorkflow(String directoryName, String name, String yaml) throws IOException {
    Path root = Files.createDirectory(directory.resolve(directoryName));
    Files.writeString(root.resolve(name + ".workflow.yaml"), yaml);
    return root;
  }

  private <T extends AutoCloseable> T registerResource(T resource) {
    resources.push(resource);
    return resource;
  }
}
