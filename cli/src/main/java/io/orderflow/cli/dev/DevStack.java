package io.orderflow.cli.dev;

import static io.orderflow.embedded.Ports.LOOPBACK;

import io.orderflow.cli.terminal.CommandException;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.embedded.EmbeddedKafka;
import io.orderflow.embedded.EmbeddedPostgres;
import io.orderflow.embedded.Ports;
import io.orderflow.engine.EngineService;
import io.orderflow.latecomer.LatecomerService;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.report.ReportService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Runs Kafka, PostgreSQL and the three services from one JVM. It reconfigures the JVM's logging,
 * and shuts down cleanly when the JVM exits.
 */
public final class DevStack implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DevStack.class);
  private static final List<String> SERVICE_NAMES = List.of("engine", "latecomer", "report");

  private final ShutdownCoordinator shutdownCoordinator;
  private final Path dataDirectory;
  private final ServiceArguments serviceArguments;
  private final TopicNames topics;

  private DevStack(
      DevOptions options,
      Consumer<String> messageSink,
      Consumer<String> delayReasons,
      ShutdownCoordinator shutdownCoordinator)
      throws IOException {
    this.shutdownCoordinator = shutdownCoordinator;
    this.dataDirectory = options.dataDirectory();
    ComponentLifecycle components = shutdownCoordinator.components;
    var userSettings = new UserSettings(options);
    if (options.liveDirectory() != null && !Files.isDirectory(options.liveDirectory())) {
      throw new CommandException("There is no directory " + options.liveDirectory() + ".");
    }
    DataDirectory directory = components.addComponent(new DataDirectory(dataDirectory));
    Path liveDirectory =
        options.liveDirectory() != null
            ? options.liveDirectory()
            : Files.createDirectories(directory.resolve("live"));
    var postgres =
        new EmbeddedPostgres(
            directory.resolve("postgres"),
            resolvePort(options.postgresPort()),
            directory.getOrCreatePostgresPassword());
    postgres.stopOrphanedServer();
    int kafkaPort = requireFreePort(resolvePort(options.kafkaPort()), "--kafka-port");
    requireFreePort(postgres.getPort(), "--pg-port");
    int httpPort = requireFreePort(resolvePort(options.httpPort()), "--http-port");

    DevLogAppender logAppender =
        new DevLogAppender(
            getLogFile(dataDirectory),
            userSettings.getSettingsWithPrefix("logging.level."),
            messageSink);
    EmbeddedKafka.setFatalErrorListener(() ->
        System.err.println(
            FailureMessages.formatFailure(
                "Orderflow ends, because Kafka has stopped: " + logAppender.formatBrokerError(),
                getLogFile(options.dataDirectory()))));
    var kafka =
        EmbeddedKafka.createSingleBroker(
            directory.resolve("kafka"), kafkaPort, options.brokerProperties());
    components.<AutoCloseable>startStage(List.of(kafka::start, postgres::start));
    postgres.ensureDatabase(ServiceArguments.DATABASE_NAME);
    WorkflowDatabase.createIfAbsent(postgres);
    MailCatcher mailCatcher = components.addComponent(new MailCatcher(directory.resolve("mail")));

    serviceArguments =
        new ServiceArguments(
            userSettings,
            kafka.getBootstrapServers(),
            postgres,
            mailCatcher.getPort(),
            directory.resolve("state"),
            liveDirectory,
            Ports.findFreePort(),
            Ports.findFreePort(),
            httpPort);
    List<ConfigurableApplicationContext> services =
        components.startStage(
            List.of(
                () -> EngineService.start(serviceArguments.buildEngineArguments()),
                () -> LatecomerService.start(serviceArguments.buildLatecomerArguments()),
                () -> ReportService.start(serviceArguments.buildReportArguments())));
    topics = services.getFirst().getBean(TopicNames.class);
    components.addComponent(logAppender);
    for (int i = 0; i < services.size(); i++) {
      ReadinessProbe.awaitReady(
          SERVICE_NAMES.get(i),
          services.get(i).getBean(HealthEndpoint.class),
          shutdownCoordinator::isShuttingDown,
          ReadinessProbe.REPORT_INTERVAL,
          reason -> delayReasons.accept(reason + "\n" + formatPostgresLine()));
    }
  }

  /**
   * Starts the stack. Returns once the topics exist, the workflows are loaded and all services are
   * ready.
   *
   * @param messageSink receives the messages for the terminal: deployment results, the latecomer
   *     list and warnings
   * @throws CommandException if startup fails; nothing is left running
   */
  public static DevStack start(DevOptions options, Consumer<String> messageSink) {
    return start(options, messageSink, messageSink);
  }

  /** Starts as above, but tells {@code delayReasons} why a service is still not ready. */
  public static DevStack start(
      DevOptions options, Consumer<String> messageSink, Consumer<String> delayReasons) {
    var shutdownCoordinator = new ShutdownCoordinator(messageSink);
    try {
      return new DevStack(options, messageSink, delayReasons, shutdownCoordinator);
    } catch (IOException e) {
      shutdownCoordinator.close();
      throw CommandException.fromIoFailure("use " + options.dataDirectory(), e);
    } catch (CommandException e) {
      shutdownCoordinator.close();
      throw e;
    } catch (RuntimeException e) {
      LOG.info("The start failed", e);
      shutdownCoordinator.close();
      throw new CommandException(
          FailureMessages.formatFailure(
              "Orderflow did not start. " + StartupException.describeFailure(e),
              getLogFile(options.dataDirectory())),
          e);
    }
  }

  public String getBootstrapServers() {
    return serviceArguments.bootstrapServers();
  }

  public KafkaClientConfig createKafkaConfig() {
    return KafkaClientConfig.of(getBootstrapServers(), topics);
  }

  /** Returns the base URL of the console and the HTTP API. */
  public String getUrl() {
    return ServiceArguments.formatUrl(serviceArguments.reportPort());
  }

  /** A new connection to the database of the reports. */
  public java.sql.Connection openDatabaseConnection() throws SQLException {
    return DriverManager.getConnection(
        serviceArguments.postgres().getJdbcUrl(ServiceArguments.DATABASE_NAME),
        EmbeddedPostgres.USER,
        serviceArguments.postgres().getPassword());
  }

  /** Opens a connection to the embedded database of the datasource {@code default}. */
  public java.sql.Connection connectToWorkflowDatabase() throws SQLException {
    return WorkflowDatabase.connect(serviceArguments.postgres());
  }

  public Path getLiveDirectory() {
    return serviceArguments.liveDirectory();
  }

  public Path getMailDirectory() {
    return dataDirectory.resolve("mail");
  }

  /** Registers {@code resource}, such as a worker, to be closed before the stack. */
  public <T extends AutoCloseable> T registerResource(T resource) {
    return shutdownCoordinator.components.addComponent(resource);
  }

  /** Formats the startup message, which lists the addresses and directories. */
  public String formatReadyMessage() {
    return String.join(
        "\n",
        "Orderflow is ready. Ctrl-C stops it.",
        "  Console     " + getUrl(),
        "  Kafka       " + getBootstrapServers(),
        formatPostgresLine(),
        "  SQL steps   the same with -U " + WorkflowDatabase.NAME,
        "  Workflows   " + getLiveDirectory(),
        "  Mail        " + getMailDirectory(),
        "  Log         " + getLogFile(dataDirectory),
        "  Metrics     /actuator/prometheus on ports %d (engine), %d (latecomers) and %d (reports)"
            .formatted(
                serviceArguments.enginePort(),
                serviceArguments.latecomerPort(),
                serviceArguments.reportPort()));
  }

  /** Blocks until the stack has been closed by {@link #close} or by Ctrl-C. */
  public void awaitClose() throws InterruptedException {
    shutdownCoordinator.awaitShutdown();
  }

  @Override
  public void close() {
    shutdownCoordinator.close();
  }

  private String formatPostgresLine() {
    return "  PostgreSQL  PGPASSWORD=$(cat '%s') psql -h %s -p %d -U %s"
        .formatted(
            dataDirectory.resolve("pg-password"),
            LOOPBACK,
            serviceArguments.postgres().getPort(),
            EmbeddedPostgres.USER);
  }

  private static Path getLogFile(Path dataDirectory) {
    return dataDirectory.resolve("orderflow.log");
  }

  private static int resolvePort(int port) {
    return port == 0 ? Ports.findFreePort() : port;
  }

  private static int requireFreePort(int port, String optionName) {
    if (!Ports.isFree(port)) {
      throw new CommandException(
          "Port " + port + " is taken. Stop what uses it, or give another " + optionName + ".");
    }
    return port;
  }
}
