package io.orderflow.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.EmbeddedPostgres;
import io.orderflow.embedded.Ports;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Runs each service from its own jar with 1 GiB of heap. The broker runs in this process. */
public final class JarInstallation implements Installation {
  private final Path directory;
  private final EmbeddedKafka kafka;
  private final EmbeddedPostgres postgres;
  private final String jdbcUrl;
  private final Map<String, Integer> ports =
      Map.of(
          "engine",
          Ports.findFreePort(),
          "latecomer",
          Ports.findFreePort(),
          "report",
          Ports.findFreePort());
  private final Map<String, ChildProcess> services = new HashMap<>();

  public JarInstallation(Path directory, Map<String, String> brokerOverrides) {
    this.directory = directory;
    kafka =
        EmbeddedKafka.createSingleBroker(
                directory.resolve("kafka"), Ports.findFreePort(), brokerOverrides)
            .start();
    postgres =
        new EmbeddedPostgres(
                directory.resolve("postgres"), Ports.findFreePort(), UUID.randomUUID().toString())
            .start();
    jdbcUrl =
        postgres.ensureDatabase("orderflow")
            + "?user="
            + EmbeddedPostgres.USER
            + "&password="
            + postgres.getPassword();
    ports.keySet().forEach(this::startService);
    services.forEach((serviceName, process) ->
        process.waitUntil(
            serviceName,
            () ->
                new ServiceClient(getServiceUrl(serviceName)).isUp("/actuator/health/readiness")));
  }

  public void killAndRestartEngine() {
    requireNonNull(services.get("engine")).process().destroyForcibly().onExit().join();
    startService("engine");
  }

  @Override
  public String getBootstrapServers() {
    return kafka.getBootstrapServers();
  }

  @Override
  public String getJdbcUrl() {
    return jdbcUrl;
  }

  @Override
  public String getBaseUrl() {
    return getServiceUrl("report");
  }

  @Override
  public void close() {
    services.values().forEach(ChildProcess::close);
    postgres.close();
    kafka.close();
  }

  private void startService(String serviceName) {
    services.put(
        serviceName,
        ChildProcess.start(
            directory.resolve(serviceName + ".log"),
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseParallelGC",
                "-XX:MaxInlineLevel=6",
                "-XX:FreqInlineSize=100",
                "-XX:InlineSmallCode=800",
                "-jar",
                serviceName + "-service/target/" + serviceName + "-service-0.1.0-exec.jar",
                "--server.port=" + ports.get(serviceName),
                "--spring.kafka.bootstrap-servers=" + getBootstrapServers(),
                "--spring.datasource.url=" + jdbcUrl,
                "--orderflow.state-dir=" + directory.resolve(serviceName),
                "--orderflow.engine.live=" + directory.resolve("live"),
                "--orderflow.report.latecomer-url=" + getServiceUrl("latecomer"))));
  }

  private String getServiceUrl(String serviceName) {
    return "http://127.0.0.1:" + ports.get(serviceName);
  }
}
