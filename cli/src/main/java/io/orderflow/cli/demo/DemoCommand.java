package io.orderflow.cli.demo;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.dev.DevOptions;
import io.orderflow.cli.dev.DevOptionsMixin;
import io.orderflow.cli.dev.DevStack;
import io.orderflow.cli.report.ReportFormatter;
import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.ProgressBar;
import io.orderflow.client.OrderflowClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code orderflow demo}. */
@Command(
    name = "demo",
    description = {
      "Runs 'dev' with an example shop, its workers and people, and a stream of orders.",
      "A few orders get stuck on purpose. By default the data is in .orderflow/demo."
    })
public final class DemoCommand implements Callable<Integer> {
  private static final int MAX_RATE = 100;
  private static final List<String> WORKFLOWS =
      List.of("shop/checkout", "shop/retail", "shop/retail-wftk", "closing/sales", "closing/stock");

  @Spec private CommandSpec spec;

  @Option(
      names = "--orders",
      paramLabel = "N",
      description = "Ends after N orders, and prints the latecomers and the durations.")
  private @Nullable Integer orderCount;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Orders a second. Default 2, or 15 with --orders.")
  private @Nullable Integer ordersPerSecond;

  @Mixin private DevOptionsMixin devOptionsMixin;

  @Override
  public Integer call() throws InterruptedException, SQLException {
    if ((orderCount != null && orderCount < 1)
        || (ordersPerSecond != null && (ordersPerSecond < 1 || ordersPerSecond > MAX_RATE))) {
      throw new ParameterException(
          spec.commandLine(),
          "--orders must be 1 or more, and --rate between 1 and " + MAX_RATE + ".");
    }
    DevOptions options = devOptionsMixin.toDevOptions(Path.of(".orderflow", "demo"));
    try {
      var example = ExampleFiles.copyTo(options.dataDirectory().resolve("example"));
      Path liveDirectory = requireNonNullElse(options.liveDirectory(), example.getLiveDirectory());
      getOut().println("Starting Kafka, PostgreSQL and the services...");
      try (DevStack stack =
          DevStack.start(
              options.withLiveDirectory(liveDirectory).withBaseConfig(example.getSettingsFile()),
              this::printLogMessage,
              getOut()::println)) {
        runDemo(stack, example.readSchemaSql());
      }
      return 0;
    } catch (IOException e) {
      throw CommandException.fromIoFailure("use " + options.dataDirectory(), e);
    }
  }

  private void runDemo(DevStack stack, String schemaSql) throws InterruptedException, SQLException {
    getOut().println(stack.formatReadyMessage());
    JdbcClient reports = createJdbcClient(stack.registerResource(stack.openDatabaseConnection()));
    JdbcClient shop = createJdbcClient(stack.registerResource(stack.connectToWorkflowDatabase()));
    shop.sql(schemaSql).update();
    var client = stack.registerResource(new OrderflowClient(stack.createKafkaConfig()));
    var apiClient = new ApiClient(stack.getUrl(), null);
    var driver =
        new DemoDriver(
            reports,
            shop,
            apiClient,
            client,
            requireNonNullElse(ordersPerSecond, orderCount == null ? 2 : 15));
    stack.registerResource(DemoWorkers.start(stack.createKafkaConfig()));
    var stopping = new AtomicBoolean();
    stack.<AutoCloseable>registerResource(() -> stopping.set(true));
    try {
      if (orderCount == null) {
        getOut().println("\nThe shop is open. Watch it at " + stack.getUrl());
        driver.runForever();
      } else {
        runFixedOrderCount(driver, apiClient, orderCount);
      }
    } catch (RuntimeException e) {
      // Ctrl-C stops the servers while the driver is still using them, so ignore failures during
      // shutdown.
      if (!stopping.get()) {
        throw e;
      }
    }
  }

  private static JdbcClient createJdbcClient(Connection connection) {
    return JdbcClient.create(new SingleConnectionDataSource(connection, true));
  }

  private void runFixedOrderCount(DemoDriver driver, ApiClient apiClient, int count)
      throws InterruptedException {
    getOut()
        .println("\nRunning " + count + " orders through the shop. A few get stuck on purpose.");
    var progressBar = new ProgressBar(spec.commandLine().getErr(), count);
    driver.runOrders(count, progressBar::updateProgress);
    driver.awaitLatecomers();
    progressBar.clear();
    getOut().println();
    getOut()
        .println(ReportFormatter.formatCheckResults(ReportFormatter.fetchCheckResults(apiClient)));
    getOut().println("Durations of completed runs and steps\n");
    getOut().println(ReportFormatter.formatDurations(apiClient, WORKFLOWS));
  }

  /**
   * Prints {@code message} unless {@code --orders} is set, in which case the latecomers are printed
   * once at the end. The log file has all messages.
   */
  private void printLogMessage(String message) {
    if (orderCount == null) {
      getOut().println(message);
    }
  }

  private PrintWriter getOut() {
    return spec.commandLine().getOut();
  }
}
