package io.orderflow.benchmarks.harness;

import io.orderflow.embedded.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs {@code ./orderflow dev}: the broker and the three services in one process. */
public final class DevInstallation implements Installation {
  private final int kafkaPort = Ports.findFreePort();
  private final int postgresPort = Ports.findFreePort();
  private final int httpPort = Ports.findFreePort();
  private final ChildProcess devProcess;
  private final String password;

  public DevInstallation(Path directory, Map<String, String> brokerOverrides) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "./orderflow",
                "dev",
                "--data=" + directory.resolve("data"),
                "--live=" + directory.resolve("live"),
                "--kafka-port=" + kafkaPort,
                "--pg-port=" + postgresPort,
                "--http-port=" + httpPort));
    brokerOverrides.forEach((name, value) -> command.add("--broker=" + name + "=" + value));
    devProcess = ChildProcess.start(directory.resolve("dev.log"), command);
    devProcess.waitUntil("dev", () -> devProcess.readOutput().contains("Orderflow is ready"));
    password = Files.readString(directory.resolve("data/pg-password")).strip();
  }

  @Override
  public String getBootstrapServers() {
    return "127.0.0.1:" + kafkaPort;
  }

  @Override
  public String getJdbcUrl() {
    return "jdbc:postgresql://127.0.0.1:"
        + postgresPort
        + "/orderflow?user=orderflow&password="
        + password;
  }

  @Override
  public String getBaseUrl() {
    return "http://127.0.0.1:" + httpPort;
  }

  @Override
  public void close() {
    devProcess.close();
  }
}
