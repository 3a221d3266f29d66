package io.orderflow.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "reports",
    description =
        "Each report, view and console page over 10,000,000 executions, with few and with many open orders.")
final class ReportsWorkload extends Workload {
  private static final String DURATIONS_PATH = "/api/reports/durations?workflow=history/order";

  private static final List<String> VIEWS =
      List.of(
          "report_workflow_durations",
          "report_step_durations",
          "report_order_step_durations where order_id = 'history-77'",
          "report_running_orders where order_id = 'open-74'",
          "report_suspended_orders where order_id = 'open-74'",
          "report_daily_plan",
          "report_triggers where order_id = 'history-77'",
          "report_executions where order_id = 'history-77'");

  /**
   * These views have a row for each open step, so they are read in full only with {@code
   * SMALL_OPEN_ORDER_COUNT} orders.
   */
  private static final List<String> PER_STEP_VIEWS =
      List.of("report_running_orders", "report_suspended_orders");

  private static final int SMALL_OPEN_ORDER_COUNT = 1_000;

  @Option(names = "--open-orders", description = "Of the second round. Default 1000000.")
  int openOrderCount = 1_000_000;

  @Option(names = "--executions", description = "Default 10000000.")
  long executionCount = 10_000_000;

  @Override
  Map<String, String> getWorkflows() {
    return Map.of("history/order", "steps: " + ORDER_STEPS);
  }

  @Override
  void runMeasurements(BenchmarkHarness harness) throws IOException, SQLException {
    harness.executeSql("set orderflow.executions = " + executionCount);
    executeScript(harness, "fill-reports.sql");
    harness.executeSql("vacuum analyze");
    BenchmarkHarness.checkCount(
        "executions",
        executionCount,
        harness.queryCount("select count(*) from orderflow_ended_steps"));

    recordResult(
        "slowestMs",
        measureQueries(
            harness,
            SMALL_OPEN_ORDER_COUNT,
            Stream.concat(VIEWS.stream(), PER_STEP_VIEWS.stream()).toList()));
    recordResult("slowestWithManyOpenMs", measureQueries(harness, openOrderCount, VIEWS));
  }

  /**
   * Times every HTTP path and view with {@code orderCount} open orders, and returns the highest
   * median in milliseconds.
   */
  private double measureQueries(BenchmarkHarness harness, int orderCount, List<String> views)
      throws IOException, SQLException {
    harness.executeSql("set orderflow.open_orders = " + orderCount);
    executeScript(harness, "fill-open-orders.sql");
    harness.executeSql(
        "vacuum analyze orderflow_open_runs, orderflow_open_steps, orderflow_open_tasks,"
            + " orderflow_open_step_counts, orderflow_plan_counts");
    BenchmarkHarness.checkCount(
        "open orders",
        orderCount,
        harness.queryCount("select count(*) from report_triggers where end_time is null"));

    Map<String, Runnable> queries = new LinkedHashMap<>();
    getRequestPaths()
        .forEach(path -> queries.put(path, () -> harness.createServiceClient().sendGet(path)));
    for (String view : views) {
      queries.put(
          view,
          () -> harness.queryCount("select count(whole) from (select * from " + view + ") whole"));
    }
    double maxMillis = 0;
    for (Map.Entry<String, Runnable> query : queries.entrySet()) {
      double millis = LatencyHistogram.measureMedianMillis(9, query.getValue());
      recordResult(orderCount + " open: " + query.getKey(), millis);
      maxMillis = Math.max(maxMillis, millis);
    }
    return maxMillis;
  }

  private static void executeScript(BenchmarkHarness harness, String scriptName)
      throws IOException, SQLException {
    harness.executeSql(new ClassPathResource(scriptName).getContentAsString(UTF_8));
  }

  private static List<String> getRequestPaths() {
    Instant now = Instant.now();
    String rangeParameters =
        "&from=" + now.minus(Duration.ofHours(500)) + "&to=" + now.minus(Duration.ofHours(30));
    return List.of(
        DURATIONS_PATH,
        DURATIONS_PATH + "&step=a",
        DURATIONS_PATH + "&step=*",
        DURATIONS_PATH + "&step=*" + rangeParameters,
        DURATIONS_PATH + "&step=a&order=history-77",
        DURATIONS_PATH + "&step=a&order=*",
        DURATIONS_PATH + "&step=*&order=*" + rangeParameters,
        DURATIONS_PATH + "&step=a&order=*&after=open",
        "/api/reports/running",
        "/api/reports/running?kind=all",
        "/api/reports/running?job=a&workflow=other/7",
        "/api/reports/suspended?kind=all",
        "/api/reports/suspended",
        "/api/reports/plan",
        "/",
        "/workflows",
        "/workflow?name=history/order",
        "/orders",
        "/orders?id=history-77",
        "/orders?state=failed",
        "/orders?state=running",
        "/orders?workflow=history/order",
        "/orders?workflow=history/refund",
        "/orders?workflow=history/refund&state=failed",
        "/order?id=history-77",
        "/order?id=open-74",
        "/steps?waiting=true",
        "/steps?workflow=other/7&step=a",
        "/gates",
        "/sync",
        "/latecomers",
        "/plan",
        "/jobs",
        "/tasks",
        "/tasks?agent=nobody",
        "/rejections",
        "/actuator/prometheus");
  }
}
