package io.orderflow.system.install;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.Installation.HOME;
import static io.orderflow.system.support.Installation.buildCommand;
import static org.assertj.core.api.Assertions.assertThat;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import io.orderflow.common.message.Json;
import io.orderflow.embedded.Ports;
import io.orderflow.system.support.AwaitSupport;
import io.orderflow.system.support.CommandResult;
import io.orderflow.system.support.TestProcess;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/**
 * Runs the three service jars with the environment from docker-compose.yml, against an external
 * Kafka and PostgreSQL.
 */
class ComposeIT {
  private static final Pattern SECRET_PLACEHOLDER = Pattern.compile("\\$\\{(\\w+):\\?[^}]*}");
  private static final String OPERATOR_PASSWORD = UUID.randomUUID().toString();
  private static final String WORKFLOWS_PASSWORD = UUID.randomUUID().toString();

  @TempDir Path workDirectory;
  private final JsonNode services = readComposeServices().get("services");
  private final List<TestProcess> processes = new ArrayList<>();
  private final GreenMail mailServer = new GreenMail(createSmtpSetup());

  @AfterEach
  void stopServices() {
    processes.forEach(TestProcess::close);
    mailServer.stop();
  }

  @Test
  void noPortIsPublicAndNoSecretIsBuiltIn() {
    assertThat(services).hasSize(6).allMatch(service -> service.has("healthcheck"));
    assertThat(services.findValues("ports"))
        .allSatisfy(
            ports -> assertThat(ports).allMatch(port -> port.asString().startsWith("127.0.0.1:")));
    assertThat(services.findValues("environment").stream().flatMap(JsonNode::propertyStream))
        .filteredOn(variable -> variable.getKey().matches(".*(PASSWORD|TOKEN)"))
        .isNotEmpty()
        .allMatch(variable -> SECRET_PLACEHOLDER.matcher(variable.getValue().asString()).matches());
  }

  @Test
  void servicesWorkTogether() throws Exception {
    mailServer.start();
    Map<String, Integer> ports =
        Map.of(
            "engine",
            Ports.findFreePort(),
            "latecomer",
            Ports.findFreePort(),
            "report",
            Ports.findFreePort());
    TestServers.Database database = TestServers.createDatabase();
    runInitScript(database);
    for (var service : ports.entrySet()) {
      String jar = services.at("/" + service.getKey() + "/build/args/SERVICE").asString() + ".jar";
      processes.add(
          new TestProcess(
              workDirectory,
              buildEnvironment(service.getKey(), ports, database),
              List.of(
                  TestProcess.getJavaExecutable(),
                  "-XX:TieredStopAtLevel=1",
                  "-jar",
                  HOME.resolve("services").resolve(jar).toString())));
    }
    ports.values().forEach(this::awaitReady);
    Path liveDirectory = Files.createDirectory(workDirectory.resolve("live"));
    Files.writeString(
        liveDirectory.resolve("composed.workflow.yaml"),
        """
        steps:
          - sql: select concat_ws(' ', current_database(), user, current_setting('is_superuser'))
            into: answer
            as: value
          - email: {to: merchant@example.com, subject: 'It is ${answer}', body: Hello}
        """);

    CommandResult.runCommand(
            "deploy", liveDirectory.toString(), "--kafka", TestServers.getBootstrapServers())
        .assertSuccess();
    CommandResult.runCommand(
            "order", "add", "c1", "-w", "composed", "--kafka", TestServers.getBootstrapServers())
        .assertSuccess();

    String url = "http://127.0.0.1:" + ports.get("report");
    waitUntilAsserted(() ->
        assertThat(
                runAsOperator(OPERATOR_PASSWORD, "order", "show", "c1", "--url", url)
                    .assertSuccess())
            .contains("State      completed"));
    assertThat(mailServer.getReceivedMessages()[0].getSubject())
        .isEqualTo("It is workflows workflows off");
    waitUntilAsserted(() ->
        assertThat(runAsOperator(OPERATOR_PASSWORD, "latecomers", "--url", url).assertSuccess())
            .contains(": none"));
    assertThat(runAsOperator("wrong", "task", "list", "--url", url).assertFailure())
        .contains("refused the login");
    assertThat(CommandResult.runCommand("task", "list", "--url", url).assertFailure())
        .contains("asks for a login");
  }

  /** Runs the script that the PostgreSQL container runs on its first start. */
  private void runInitScript(TestServers.Database database) throws SQLException {
    String name = services.at("/postgres/configs/0/source").asString();
    String script = readComposeServices().at("/configs/" + name + "/content").asString();
    try (var connection = database.openConnection();
        var statement = connection.createStatement()) {
      for (String line :
          SECRET_PLACEHOLDER.matcher(script).replaceAll(WORKFLOWS_PASSWORD).lines().toList()) {
        statement.execute(line);
      }
    }
  }

  /**
   * Returns the environment of {@code service}, with local addresses, ports and directories
   * substituted for the containers'.
   */
  private Map<String, String> buildEnvironment(
      String service, Map<String, Integer> ports, TestServers.Database database) {
    Map<String, String> secrets =
        Map.of(
            "POSTGRES_PASSWORD",
            database.password(),
            "WORKFLOWS_PASSWORD",
            WORKFLOWS_PASSWORD,
            "SERVICE_TOKEN",
            "0123456789abcdef0123",
            "OPERATOR_PASSWORD",
            OPERATOR_PASSWORD);
    Map<String, String> localValues =
        Map.of(
            "0.0.0.0",
            Ports.LOOPBACK,
            "kafka:19092",
            TestServers.getBootstrapServers(),
            "jdbc:postgresql://postgres:5432/orderflow",
            database.url(),
            "jdbc:postgresql://postgres:5432/workflows",
            database.url().replaceFirst("[^/]*$", "workflows"),
            "orderflow",
            database.user(),
            "mail",
            Ports.LOOPBACK,
            "1025",
            String.valueOf(mailServer.getSmtp().getPort()),
            "http://latecomer:" + services.at("/latecomer/environment/SERVER_PORT"),
            "http://127.0.0.1:" + ports.get("latecomer"),
            "/var/lib/orderflow/state",
            workDirectory.resolve(service).toString(),
            services.at("/" + service + "/environment/SERVER_PORT").asString(),
            ports.get(service).toString());
    Map<String, String> environment = new HashMap<>();
    services
        .get(service)
        .get("environment")
        .forEachEntry((name, value) ->
            environment.put(
                name,
                localValues.getOrDefault(
                    value.asString(),
                    SECRET_PLACEHOLDER
                        .matcher(value.asString())
                        .replaceAll(match -> secrets.get(match.group(1))))));
    return environment;
  }

  private void awaitReady(int port) {
    var client = HttpClient.newHttpClient();
    var probe =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + port + "/actuator/health/readiness"))
            .build();
    waitUntilAsserted(() -> {
      for (TestProcess process : processes) {
        process.assertAlive();
      }
      assertThat(
              client
                  .sendAsync(probe, HttpResponse.BodyHandlers.discarding())
                  .thenApply(HttpResponse::statusCode)
                  .exceptionally(_ -> 0)
                  .join())
          .isEqualTo(200);
    });
  }

  private CommandResult runAsOperator(String password, String... args) throws Exception {
    return new TestProcess(
            workDirectory,
            Map.of("ORDERFLOW_LOGIN", "operator", "ORDERFLOW_PASSWORD", password),
            buildCommand(args))
        .awaitExit();
  }

  private static ServerSetup createSmtpSetup() {
    var setup = new ServerSetup(Ports.findFreePort(), Ports.LOOPBACK, ServerSetup.PROTOCOL_SMTP);
    setup.setServerStartupTimeout(AwaitSupport.TIMEOUT.toMillis());
    return setup;
  }

  private static JsonNode readComposeServices() {
    try {
      Object document = new Yaml().load(Files.readString(Path.of("../../docker-compose.yml")));
      return Json.MAPPER.valueToTree(document);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
