package io.orderflow.engine.worker.sql;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.orderflow.embedded.Ports;
import io.orderflow.testsupport.TestServers;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A real PgBouncer in transaction mode, whose clients all share one server connection. */
final class PgBouncer implements AutoCloseable {
  private final Process process;
  private final TestServers.Database pooledDatabase;

  /** Skips the calling test if PgBouncer is not installed. */
  PgBouncer(TestServers.Database database, Path directory, String extraSettings)
      throws IOException {
    Optional<Path> executable =
        Stream.of((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator, -1))
            .map(entry -> Path.of(entry, "pgbouncer"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(executable.isPresent(), "pgbouncer is not installed");
    URI server = URI.create(database.url().substring("jdbc:".length()));
    int port = Ports.findFreePort();
    Path configuration =
        Files.writeString(
            directory.resolve("pgbouncer.ini"),
            """
            [databases]
            pooled = host=%s port=%d dbname=%s user=%s password=%s
            [pgbouncer]
            listen_addr = %s
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            default_pool_size = 1
            %s
            """
                .formatted(
                    server.getHost(),
                    server.getPort(),
                    server.getPath().substring(1),
                    database.user(),
                    database.password(),
                    Ports.LOOPBACK,
                    port,
                    extraSettings));
    List<String> command = new ArrayList<>(List.of(executable.get().toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("-u", "nobody"));
    }
    command.add(configuration.toString());
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("pgbouncer.log").toFile())
            .start();
    pooledDatabase =
        new TestServers.Database(
            "jdbc:postgresql://%s:%d/pooled".formatted(Ports.LOOPBACK, port),
            database.user(),
            database.password());
    try {
      await()
          .atMost(Duration.ofSeconds(30))
          .ignoreExceptions()
          .untilAsserted(() -> pooledDatabase.openConnection().close());
    } catch (RuntimeException e) {
      close();
      throw new AssertionError(Files.readString(directory.resolve("pgbouncer.log")), e);
    }
  }

  TestServers.Database getDatabase() {
    return pooledDatabase;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
