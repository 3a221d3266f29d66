package io.orderflow.cli.dev;

import static io.orderflow.embedded.Ports.LOOPBACK;

import io.orderflow.embedded.EmbeddedPostgres;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Builds the command lines that connect the three services to each other and to the embedded
 * servers.
 */
record ServiceArguments(
    UserSettings userSettings,
    String bootstrapServers,
    EmbeddedPostgres postgres,
    int mailPort,
    Path stateDirectory,
    Path liveDirectory,
    int enginePort,
    int latecomerPort,
    int reportPort) {
  static final String DATABASE_NAME = "orderflow";

  static String formatUrl(int port) {
    return "http://" + LOOPBACK + ":" + port;
  }

  String[] buildEngineArguments() {
    Map<String, String> defaults = new HashMap<>();
    if (!userSettings.hasSetting("orderflow.datasources.default.url")) {
      defaults.putAll(
          createDatasourceSettings(
              "orderflow.datasources.default.", WorkflowDatabase.NAME, WorkflowDatabase.NAME));
    }
    if (!userSettings.hasSetting("spring.mail.host")) {
      defaults.putAll(
          Map.of(
              "spring.mail.host",
              LOOPBACK,
              "spring.mail.port",
              String.valueOf(mailPort),
              // The mail catcher sends its EHLO response in several packets, which would delay each
              // mail by 40 ms.
              "spring.mail.properties.mail.smtp.ehlo",
              "false",
              "orderflow.mail.role-domain",
              "localhost"));
    }
    return userSettings.buildArguments(
        defaults,
        createOverrides(enginePort, Map.of("orderflow.engine.live", liveDirectory.toString())));
  }

  String[] buildLatecomerArguments() {
    return userSettings.buildArguments(Map.of(), createOverrides(latecomerPort, Map.of()));
  }

  String[] buildReportArguments() {
    Map<String, String> serviceSettings =
        new HashMap<>(
            createDatasourceSettings("spring.datasource.", DATABASE_NAME, EmbeddedPostgres.USER));
    serviceSettings.put("orderflow.report.latecomer-url", formatUrl(latecomerPort));
    return userSettings.buildArguments(Map.of(), createOverrides(reportPort, serviceSettings));
  }

  private Map<String, String> createOverrides(int port, Map<String, String> serviceSettings) {
    Map<String, String> overrides = new HashMap<>(serviceSettings);
    overrides.put("server.address", LOOPBACK);
    overrides.put("server.port", String.valueOf(port));
    overrides.put("spring.kafka.bootstrap-servers", bootstrapServers);
    overrides.put("orderflow.state-dir", stateDirectory.toString());
    // The stack stops the services itself, before the servers. An application.yaml in the working
    // directory belongs to another program.
    overrides.put("spring.main.register-shutdown-hook", "false");
    overrides.put("spring.config.name", "orderflow-dev");
    return overrides;
  }

  private Map<String, String> createDatasourceSettings(String prefix, String name, String login) {
    return Map.of(
        prefix + "url",
        postgres.getJdbcUrl(name),
        prefix + "username",
        login,
        prefix + "password",
        postgres.getPassword());
  }
}
