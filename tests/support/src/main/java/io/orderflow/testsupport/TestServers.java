package io.orderflow.testsupport;

import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.EmbeddedPostgres;
import io.orderflow.embedded.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * One Kafka and one PostgreSQL for each JVM, started on first use: containers where Docker answers,
 * the embedded servers elsewhere or with {@code -Dtest.embedded}. Tests share them, each with a
 * topic prefix and a database of its own.
 *
 * <p>To test another version of PostgreSQL, start an empty server and set {@code
 * -Dtest.postgres.url} to the JDBC URL of its database {@code postgres}. The login is the superuser
 * {@code postgres}, with the password {@code postgres}.
 */
public final class TestServers {
  private static final boolean USE_DOCKER =
      !Boolean.getBoolean("test.embedded") && DockerClientFactory.instance().isDockerAvailable();
  private static final AtomicInteger NAME_COUNTER = new AtomicInteger();

  private static @Nullable String bootstrapServers;
  private static @Nullable Database adminDatabase;

  /** A JDBC URL with its credentials. */
  public record Database(String url, String user, String password) {
    public Connection openConnection() throws SQLException {
      return DriverManager.getConnection(url, user, password);
    }
  }

  private TestServers() {}

  /**
   * Returns the bootstrap servers, starting the broker if needed. Automatic topic creation is
   * disabled.
   */
  public static synchronized String getBootstrapServers() {
    if (bootstrapServers == null) {
      bootstrapServers = USE_DOCKER ? startKafkaContainer() : startEmbeddedKafka();
    }
    return bootstrapServers;
  }

  /** Returns a topic prefix that is unique in this JVM. */
  public static String createTopicPrefix() {
    return "test" + NAME_COUNTER.incrementAndGet() + ".";
  }

  /** Creates an empty database and returns it with superuser credentials. */
  public static synchronized Database createDatabase() {
    if (adminDatabase == null) {
      adminDatabase = startPostgres();
    }
    String name = "test" + NAME_COUNTER.incrementAndGet();
    try (var connection = adminDatabase.openConnection();
        var statement = connection.createStatement()) {
      statement.execute("create database " + name);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return new Database(
        adminDatabase.url().replaceFirst("/postgres(\\?.*)?$", "/" + name),
        adminDatabase.user(),
        adminDatabase.password());
  }

  private static Database startPostgres() {
    String url = System.getProperty("test.postgres.url");
    if (url != null) {
      return new Database(url, "postgres", "postgres");
    }
    return USE_DOCKER ? startPostgresContainer() : startEmbeddedPostgres();
  }

  private static String startKafkaContainer() {
    var container =
        new KafkaContainer("apache/kafka:4.4.0")
            .withEnv("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
            .withEnv("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000");
    container.start();
    return container.getBootstrapServers();
  }

  private static Database startPostgresContainer() {
    var container = new PostgreSQLContainer("postgres:17.12").withDatabaseName("postgres");
    container.start();
    return new Database(container.getJdbcUrl(), container.getUsername(), container.getPassword());
  }

  private static String startEmbeddedKafka() {
    Path directory = createTemporaryDirectory();
    var broker = EmbeddedKafka.createSingleBroker(directory, Ports.findFreePort(), Map.of());
    registerShutdownHook(broker::stop, directory);
    return broker.start().getBootstrapServers();
  }

  private static Database startEmbeddedPostgres() {
    Path directory = createTemporaryDirectory();
    var server =
        new EmbeddedPostgres(directory, Ports.findFreePort(), UUID.randomUUID().toString());
    registerShutdownHook(server::stop, directory);
    return new Database(
        server.start().getJdbcUrl("postgres"), EmbeddedPostgres.USER, server.getPassword());
  }

  private static Path createTemporaryDirectory() {
    try {
      return Files.createTempDirectory("orderflow-test");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void registerShutdownHook(Runnable stopAction, Path directory) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              stopAction.run();
              FileUtils.deleteQuietly(directory.toFile());
            }));
  }
}
