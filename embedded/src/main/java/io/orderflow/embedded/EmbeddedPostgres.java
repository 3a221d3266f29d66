package io.orderflow.embedded;

import static io.orderflow.embedded.Ports.LOOPBACK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL server that stops when this JVM exits. It runs with fsync, requires a password from
 * every client, and can be stopped and restarted.
 */
public final class EmbeddedPostgres implements AutoCloseable {
  /** The name of the superuser. */
  public static final String USER = "orderflow";

  private static final List<String> SERVER_SETTINGS =
      List.of(
          "listen_addresses=" + LOOPBACK,
          "unix_socket_directories=",
          "shared_buffers=512MB",
          "max_wal_size=4GB",
          "wal_level=minimal",
          "max_wal_senders=0",
          "checkpoint_timeout=15min",
          "work_mem=16MB",
          "random_page_cost=1.1",
          "log_checkpoints=off",
          "jit=off");

  /**
   * A shell script that stops the server when its standard input closes, which happens on any exit
   * of this JVM.
   */
  private static final String WATCHDOG_SCRIPT = "trap '' INT HUP TERM; read _; exec \"$@\"";

  private final Path directory;
  private final Path dataDirectory;
  private final int port;
  private final String password;
  private @Nullable Process watchdog;

  /**
   * Creates the server without starting it. {@code password} is set only when {@code directory} is
   * first initialized.
   */
  public EmbeddedPostgres(Path directory, int port, String password) {
    this.directory = directory.toAbsolutePath();
    this.dataDirectory = this.directory.resolve("data");
    this.port = port;
    this.password = password;
  }

  public int getPort() {
    return port;
  }

  public String getPassword() {
    return password;
  }

  public String getJdbcUrl(String database) {
    return "jdbc:postgresql://" + LOOPBACK + ":" + port + "/" + database;
  }

  /** Starts the server and blocks until it accepts connections. */
  public synchronized EmbeddedPostgres start() {
    if (watchdog != null) {
      return this;
    }
    try {
      Files.createDirectories(directory);
      stopOrphanedServer();
      if (!Files.exists(dataDirectory)) {
        initializeDataDirectory();
      }
      ProcessBuilder watchdogBuilder =
          createProcessBuilder("pg_ctl", "stop", "--mode=fast", "--silent");
      watchdogBuilder
          .command()
          .addAll(0, List.of("sh", "-c", WATCHDOG_SCRIPT, "postgres-watchdog"));
      watchdog = watchdogBuilder.start();
      String options = "-p " + port + " -c " + String.join(" -c ", SERVER_SETTINGS);
      runProcess(
          createProcessBuilder(
              "pg_ctl", "start", "--silent", "--timeout=600", "--log=server.log", "-o", options));
      return this;
    } catch (IOException e) {
      stop();
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Stops a server that an earlier JVM left running in this directory, if there is one. */
  public synchronized void stopOrphanedServer() throws IOException {
    Path pidFile = dataDirectory.resolve("postmaster.pid");
    if (watchdog != null || !Files.exists(pidFile)) {
      return;
    }
    if (isServerRunning(pidFile)) {
      createProcessBuilder("pg_ctl", "stop", "--mode=fast", "--silent").start().onExit().join();
    }
    // After a reboot, the PID in the file may belong to an unrelated process.
    if (!isServerRunning(pidFile)) {
      Files.deleteIfExists(pidFile);
    }
  }

  /** Creates the database {@code name} if it does not exist, and returns its JDBC URL. */
  public String ensureDatabase(String name) {
    try (var connection = DriverManager.getConnection(getJdbcUrl("postgres"), USER, password);
        var existsQuery = connection.prepareStatement("select from pg_database where datname = ?");
        var createStatement = connection.createStatement()) {
      existsQuery.setString(1, name);
      if (!existsQuery.executeQuery().next()) {
        createStatement.execute("create database " + createStatement.enquoteIdentifier(name, true));
      }
      return getJdbcUrl(name);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot open the embedded PostgreSQL: " + e.getMessage(), e);
    }
  }

  public synchronized void stop() {
    if (watchdog == null) {
      return;
    }
    try {
      watchdog.getOutputStream().close();
      watchdog.onExit().join();
      watchdog = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    stop();
  }

  private boolean isServerRunning(Path pidFile) throws IOException {
    List<String> lines;
    try {
      lines = Files.readAllLines(pidFile);
    } catch (NoSuchFileException _) {
      return false;
    }
    // The second line is the data directory, which differs if this is a copy of a running server's
    // data.
    return lines.size() > 1
        && Files.exists(Path.of(lines.get(1)))
        && Files.isSameFile(Path.of(lines.get(1)), dataDirectory)
        && ProcessHandle.of(Long.parseLong(lines.get(0)))
            .flatMap(process -> process.info().command())
            .filter(command -> command.endsWith("/postgres"))
            .isPresent();
  }

  /**
   * Runs {@code initdb} in a temporary directory and then renames it, so that an interrupted first
   * start leaves no partial data directory.
   */
  private void initializeDataDirectory() throws IOException {
    Path temporaryDirectory = directory.resolve("data.partial");
    if (Files.exists(temporaryDirectory)) {
      PathUtils.deleteDirectory(temporaryDirectory);
    }
    Path passwordFile =
        Files.writeString(Files.createTempFile(directory, "password", ""), password);
    try {
      runProcess(
          createProcessBuilder(
              "initdb",
              "--pgdata=" + temporaryDirectory.getFileName(),
              "--username=" + USER,
              "--pwfile=" + passwordFile.getFileName(),
              "--auth=scram-sha-256",
              "--encoding=UTF8",
              "--locale=C",
              "--locale-provider=builtin",
              "--builtin-locale=C.UTF-8"));
    } finally {
      Files.delete(passwordFile);
    }
    Files.move(temporaryDirectory, dataDirectory);
  }

  private ProcessBuilder createProcessBuilder(String programName, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    if (new UnixSystem().getUid() == 0) {
      // PostgreSQL does not run as root. In a new user namespace it has no privileges.
      command.addAll(List.of("unshare", "--user"));
    }
    command.add(PostgresBinaries.getBinDirectory(directory).resolve(programName).toString());
    command.addAll(List.of(arguments));
    var builder =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
    builder.environment().keySet().removeIf(variable -> variable.startsWith("PG"));
    builder.environment().put("PGDATA", dataDirectory.toString());
    builder.environment().put("LC_ALL", "C");
    return builder;
  }

  private void runProcess(ProcessBuilder processBuilder) throws IOException {
    Process process = processBuilder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(
          output.startsWith("unshare:")
              ? "PostgreSQL cannot run as root here (" + output + "). Run as an ordinary user."
              : "PostgreSQL did not start; its log is "
                  + directory.resolve("server.log")
                  + ". "
                  + output);
    }
  }
}
