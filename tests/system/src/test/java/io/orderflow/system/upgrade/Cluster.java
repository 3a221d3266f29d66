package io.orderflow.system.upgrade;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static io.orderflow.system.support.ExternalClient.hasField;
import static io.orderflow.system.support.ExternalClient.parseObject;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Json;
import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.Ports;
import io.orderflow.system.support.ExternalClient;
import io.orderflow.system.support.TestProcess;
import io.orderflow.testsupport.TestServers;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A broker, a database and the three services of one unpacked package, with a client for them. */
final class Cluster implements AutoCloseable {
  static final int PARTITION_COUNT = 2;
  static final TopicNames TOPICS = new TopicNames(TopicNames.DEFAULT_PREFIX);

  /** Disables retention, compaction and offset expiry, which would remove an old fixture's data. */
  private static final Map<String, String> BROKER_SETTINGS =
      Map.of(
          "log.initial.task.delay.ms", "86400000",
          "log.cleaner.backoff.ms", "86400000",
          "log.retention.ms", "-1",
          "offsets.retention.minutes", String.valueOf(Integer.MAX_VALUE));

  final TestServers.Database database = TestServers.createDatabase();
  final KafkaClientConfig kafkaConfig;
  final ExternalClient client;

  private final Path directory;
  private final EmbeddedKafka broker;
  private final HttpClient httpClient = HttpClient.newHttpClient();
  private final Map<String, TestProcess> services = new HashMap<>();
  private final Map<String, Integer> ports =
      Map.of(
          "engine",
          Ports.findFreePort(),
          "latecomer",
          Ports.findFreePort(),
          "report",
          Ports.findFreePort());

  /** Starts the broker on {@code directory/kafka}, which may hold the data of a fixture. */
  Cluster(Path directory) {
    this.directory = directory;
    broker =
        EmbeddedKafka.createSingleBroker(
                directory.resolve("kafka"), Ports.findFreePort(), BROKER_SETTINGS)
            .start();
    kafkaConfig = KafkaClientConfig.of(broker.getBootstrapServers(), TOPICS);
    client = new ExternalClient(kafkaConfig);
  }

  /** Starts the services in {@code packageHome} and waits until all are healthy. */
  void startServices(Path packageHome, String... extraArguments) throws IOException {
    for (var service : ports.entrySet()) {
      var command =
          new ArrayList<>(
              List.of(
                  TestProcess.getJavaExecutable(),
                  "-XX:TieredStopAtLevel=1",
                  "-XX:+UseSerialGC",
                  "-jar",
                  packageHome.resolve("services/" + service.getKey() + "-service.jar").toString(),
                  "--server.port=" + service.getValue(),
                  "--spring.kafka.bootstrap-servers=" + broker.getBootstrapServers(),
                  "--orderflow.partitions=" + PARTITION_COUNT,
                  "--orderflow.state-dir=state-" + service.getKey(),
                  "--orderflow.records.article.table=articles",
                  "--orderflow.records.article.key=id",
                  "--orderflow.latecomer.checks.quick.every=1s",
                  "--orderflow.latecomer.checks.quick.workflows=watched",
                  "--orderflow.report.latecomer-url=http://127.0.0.1:" + ports.get("latecomer")));
      for (String prefix : List.of("--spring.datasource.", "--orderflow.datasources.default.")) {
        command.add(prefix + "url=" + database.url());
        command.add(prefix + "username=" + database.user());
        command.add(prefix + "password=" + database.password());
      }
      command.addAll(List.of(extraArguments));
      services.put(service.getKey(), new TestProcess(directory, Map.of(), command));
    }
    for (String service : ports.keySet()) {
      waitUntilAsserted(() -> {
        services.get(service).assertAlive();
        JsonNode health = getJson(service, "/actuator/health");
        assertThat(health.path("status").asString("")).as("%s", health).isEqualTo("UP");
      });
    }
  }

  void stopService(String service) throws IOException, InterruptedException {
    services.remove(service).stop();
  }

  /** Returns the response body, or an empty object if the service does not accept connections. */
  JsonNode getJson(String service, String path) {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + ports.get(service) + path));
    return Json.MAPPER.readTree(
        httpClient
            .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
            .thenApply(HttpResponse::body)
            .exceptionally(_ -> "{}")
            .join());
  }

  /** Returns the first column of each row. */
  List<String> queryColumn(String query) throws SQLException {
    try (var connection = database.openConnection();
        var rows = connection.createStatement().executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  void executeSql(String statements) throws SQLException {
    try (var connection = database.openConnection();
        var statement = connection.createStatement()) {
      statement.execute(statements);
    }
  }

  /** Sends an event to its order's partition. {@code fields} is JSON with single quotes. */
  void sendEvent(String type, String orderId, String fields) {
    var event = parseJson(fields).asObject().put("type", type).put("orderId", orderId);
    client.sendToPartition(
        KeyPartitioner.getPartition(orderId, PARTITION_COUNT), Json.serialize(event));
  }

  void addOrder(String orderId, String workflow, String variables) {
    sendEvent(
        "order.add", orderId, "{'workflow':'%s','variables':%s}".formatted(workflow, variables));
  }

  /** Sends {@code job.stop} or {@code job.unstop}. */
  void sendJobEvent(String type, String job) {
    client.sendToPartition(0, Json.serialize(Map.of("type", type, "job", job)));
  }

  /** Completes a job with one variable: its name, set to the number of the attempt. */
  void completeJob(JsonNode request) {
    sendEvent(
        "job.complete",
        request.get("orderId").asString(),
        "{'jobId':%s,'variables':{%s:%s}}"
            .formatted(request.get("jobId"), request.get("job"), request.get("attempt")));
  }

  /** Waits until the order has started {@code count} tasks, and returns the last one's start. */
  JsonNode awaitTask(String orderId, int count) {
    var isTaskStart = hasField("type", "step.started").and(hasField("kind", "task"));
    return client
        .awaitMessages(
            TOPICS.getTransitionsTopic(), isTaskStart.and(hasField("orderId", orderId)), count)
        .get(count - 1);
  }

  void completeTask(JsonNode task, String user, String variables) {
    sendEvent(
        "task.complete",
        task.get("orderId").asString(),
        "{'taskId':%s,'user':'%s','variables':%s}".formatted(task.get("taskId"), user, variables));
  }

  static JsonNode parseJson(String singleQuoted) {
    return parseObject(singleQuoted.replace('\'', '"'));
  }

  @Override
  public void close() {
    services.values().forEach(TestProcess::close);
    client.close();
    httpClient.close();
    broker.stop();
  }
}
