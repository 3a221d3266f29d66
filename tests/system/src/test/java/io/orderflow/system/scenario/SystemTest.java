package io.orderflow.system.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.cli.dev.DevOptions;
import io.orderflow.cli.dev.DevStack;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.system.support.CommandResult;
import io.orderflow.system.support.ExternalClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * The base class of tests that share one dev stack with four partitions. Each test uses its own
 * workflows, jobs and order ids.
 */
abstract class SystemTest {
  static final List<String> TERMINAL_MESSAGES = new CopyOnWriteArrayList<>();
  static final DevStack STACK = startStack();
  static final TopicNames TOPICS = STACK.createKafkaConfig().topics();
  static final ExternalClient EXTERNAL_CLIENT =
      STACK.registerResource(new ExternalClient(STACK.createKafkaConfig()));

  @TempDir Path directory;

  /**
   * Runs a client command. {@code commandLine} is split at spaces, and {@code extraArguments} are
   * passed unchanged.
   */
  static CommandResult runCommand(String commandLine, String... extraArguments) {
    return CommandResult.runCommand(
        Stream.of(
                commandLine.split(" "),
                extraArguments,
                new String[] {"--kafka", STACK.getBootstrapServers(), "--url", STACK.getUrl()})
            .flatMap(Stream::of)
            .toArray(String[]::new));
  }

  void deployWorkflow(String workflow, String yaml) throws IOException {
    Path root = Files.createTempDirectory(directory, "live");
    FileUtils.write(root.resolve(workflow + ".workflow.yaml").toFile(), yaml, UTF_8);
    runCommand("deploy", root.toString()).assertSuccess();
  }

  /** Runs {@code query} and returns the first column of each row. */
  static List<String> queryFirstColumn(String query) throws SQLException {
    try (var connection = STACK.openDatabaseConnection();
        var resultSet = connection.createStatement().executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (resultSet.next()) {
        values.add(resultSet.getString(1));
      }
      return values;
    }
  }

  static Instant getTimestamp(JsonNode transition) {
    return Instant.parse(transition.get("at").asString());
  }

  private static DevStack startStack() {
    Path dataDirectory = Path.of("target", "system-tests");
    FileUtils.deleteQuietly(dataDirectory.toFile());
    return DevStack.start(
        DevOptions.of(dataDirectory)
            .withSettings(
                Map.of(
                    "orderflow.latecomer.checks.default.every",
                    "1s",
                    "orderflow.records.order.table",
                    "shop.orders",
                    "orderflow.records.order.key",
                    "number",
                    "orderflow.records.customer.table",
                    "shop.customers",
                    "orderflow.records.customer.key",
                    "id")),
        TERMINAL_MESSAGES::add);
  }
}
