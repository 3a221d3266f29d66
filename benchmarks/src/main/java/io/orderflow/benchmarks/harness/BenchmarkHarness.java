package io.orderflow.benchmarks.harness;

import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * Owns the installation and clients of one benchmark run. {@link #close} or Ctrl-C stops and
 * deletes them all.
 */
@SuppressWarnings("NullAway.Init")
public final class BenchmarkHarness implements AutoCloseable {
  private static final Duration WAIT_TIMEOUT = Duration.ofMinutes(10);

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private Path directory;
  private Installation installation;
  private Connection databaseConnection;

  public BenchmarkHarness() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  public static void checkCount(String description, long expected, long actual) {
    if (expected != actual) {
      throw new IllegalStateException(
          "Expected " + expected + " " + description + ", but found " + actual + ".");
    }
  }

  static void waitUntil(String description, BooleanSupplier condition) {
    Instant start = Instant.now();
    for (Instant pollStart = start; !condition.getAsBoolean(); pollStart = Instant.now()) {
      if (pollStart.isAfter(start.plus(WAIT_TIMEOUT))) {
        throw new IllegalStateException(
            "Timed out after " + WAIT_TIMEOUT.toSeconds() + " s waiting for " + description + ".");
      }
      // Back off in proportion to the cost of the condition, so that polling does not slow down the
      // system under test.
      LockSupport.parkNanos(
          Duration.between(pollStart, Instant.now()).multipliedBy(5).plusMillis(10).toNanos());
    }
  }

  /** Creates a temporary directory with {@code workflows} in its {@code live} subdirectory. */
  public Path createWorkDirectory(Map<String, String> workflows) throws IOException {
    directory = Files.createTempDirectory("orderflow-benchmark");
    resources.push(() -> FileSystemUtils.deleteRecursively(directory));
    Path liveDirectory = Files.createDirectory(directory.resolve("live"));
    for (Map.Entry<String, String> workflow : workflows.entrySet()) {
      Path file = liveDirectory.resolve(workflow.getKey() + ".workflow.yaml");
      Files.createDirectories(file.getParent());
      Files.writeString(file, workflow.getValue());
    }
    return directory;
  }

  public void attachInstallation(Installation startedInstallation) throws SQLException {
    installation = registerResource(startedInstallation);
    databaseConnection =
        registerResource(DriverManager.getConnection(startedInstallation.getJdbcUrl()));
  }

  public EventProducer createEventProducer(boolean foreignPartitioner) {
    return registerResource(new EventProducer(createKafkaConfig(), foreignPartitioner));
  }

  public void startWorker(EventProducer eventProducer, List<String> jobs) {
    registerResource(new NoopWorker(createKafkaConfig(), eventProducer, jobs));
  }

  public ServiceClient createServiceClient() {
    return new ServiceClient(installation.getBaseUrl());
  }

  public void runCommand(String... arguments) {
    ChildProcess process = startCommand(arguments);
    if (process.process().onExit().join().exitValue() != 0) {
      throw new IllegalStateException(process.readOutput());
    }
  }

  public void runCommandInBackground(String... arguments) {
    registerResource(startCommand(arguments));
  }

  /** Returns the first value of the query {@code sql}, or 0 if it has no rows. */
  public synchronized long queryCount(String sql) {
    try (var statement = databaseConnection.prepareStatement(sql);
        var rows = statement.executeQuery()) {
      return rows.next() ? rows.getLong(1) : 0;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public synchronized void executeSql(String sql) throws SQLException {
    try (var statement = databaseConnection.createStatement()) {
      statement.execute(sql);
    }
  }

  public void waitForCount(long expected, String sql) {
    waitUntil(expected + " from: " + sql, () -> queryCount(sql) >= expected);
    checkCount("from: " + sql, expected, queryCount(sql));
  }

  /** Returns the total CPU time of the installation's JVMs and PostgreSQL. */
  public Duration getCpuTime() {
    return Stream.concat(ProcessHandle.current().descendants(), findPostgresProcesses())
        .distinct()
        .map(process -> process.info().totalCpuDuration().orElse(Duration.ZERO))
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** Returns the resident memory of the direct child processes, as reported by {@code ps}. */
  public long getResidentBytes() {
    String pids =
        ProcessHandle.current()
            .children()
            .map(child -> String.valueOf(child.pid()))
            .collect(Collectors.joining(","));
    ChildProcess ps =
        ChildProcess.start(
            directory.resolve("ps-" + System.nanoTime()), List.of("ps", "-o", "rss=", "-p", pids));
    ps.process().onExit().join();
    return ps.readOutput().lines().mapToLong(line -> Long.parseLong(line.strip()) * 1024).sum();
  }

  KafkaClientConfig createKafkaConfig() {
    return KafkaClientConfig.of(
        installation.getBootstrapServers(), new TopicNames(TopicNames.DEFAULT_PREFIX));
  }

  @Override
  public void close() {
    synchronized (resources) {
      while (!resources.isEmpty()) {
        try {
          resources.pop().close();
        } catch (Exception e) {
          System.err.println("Could not clean up: " + e);
        }
      }
    }
  }

  private Stream<ProcessHandle> findPostgresProcesses() {
    return ProcessHandle.of(queryCount("select pg_backend_pid()"))
        .flatMap(ProcessHandle::parent)
        .stream()
        .flatMap(server -> Stream.concat(Stream.of(server), server.children()));
  }

  private ChildProcess startCommand(String... arguments) {
    List<String> command = new ArrayList<>(List.of(arguments));
    int endOfOptions = command.contains("--") ? command.indexOf("--") : command.size();
    command.addAll(
        endOfOptions,
        List.of(
            "--kafka=" + installation.getBootstrapServers(), "--url=" + installation.getBaseUrl()));
    command.add(0, "./orderflow");
    return ChildProcess.start(directory.resolve("commands.log"), command);
  }

  private <T extends AutoCloseable> T registerResource(T resource) {
    resources.push(resource);
    return resource;
  }
}
