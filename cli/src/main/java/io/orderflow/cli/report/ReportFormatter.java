package io.orderflow.cli.report;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.client.ApiRequest;
import io.orderflow.cli.terminal.Table;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.http.DurationReport;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Fetches and formats latecomer and duration reports, for the report commands and the demo. */
public final class ReportFormatter {
  static final Table<DurationReport.Row> DURATION_TABLE =
      new Table<DurationReport.Row>()
          .addTextColumn("workflow", DurationReport.Row::workflow)
          .addTextColumn("order id", DurationReport.Row::orderId)
          .addTextColumn("step", DurationReport.Row::step)
          .addNumberColumn("runs", DurationReport.Row::runs)
          .addDurationColumn("min", DurationReport.Row::minMs)
          .addDurationColumn("max", DurationReport.Row::maxMs)
          .addDurationColumn("avg", DurationReport.Row::avgMs)
          .addDurationColumn("p50", DurationReport.Row::p50Ms)
          .addDurationColumn("p95", DurationReport.Row::p95Ms)
          .addDurationColumn("p99", DurationReport.Row::p99Ms);

  private ReportFormatter() {}

  /** Fetches the results of the configured checks. */
  public static List<CheckResult> fetchCheckResults(ApiClient apiClient) {
    return List.of(apiClient.get(new ApiRequest("/api/latecomers"), CheckResult[].class));
  }

  public static String formatCheckResults(List<CheckResult> results) {
    return results.stream()
        .map(CheckResultFormatter::formatResult)
        .collect(Collectors.joining("\n"));
  }

  /**
   * Fetches the durations of {@code workflows} and formats one table, with a row for each workflow
   * and each of its steps.
   */
  public static String formatDurations(ApiClient apiClient, List<String> workflows) {
    List<DurationReport.Row> rows = new ArrayList<>();
    for (String workflow : workflows) {
      rows.addAll(fetchAllPages(apiClient, createDurationRequest(workflow)).rows());
      rows.addAll(
          fetchAllPages(apiClient, createDurationRequest(workflow).withParameter("step", "*"))
              .rows());
    }
    return DURATION_TABLE.formatText(rows);
  }

  static ApiRequest createDurationRequest(String workflow) {
    return new ApiRequest("/api/reports/durations").withParameter("workflow", workflow);
  }

  static DurationReport fetchAllPages(ApiClient apiClient, ApiRequest request) {
    List<DurationReport.Row> rows = new ArrayList<>();
    DurationReport page;
    String after = null;
    do {
      page =
          apiClient.get(
              request.withParameter("limit", ApiClient.PAGE_SIZE).withParameter("after", after),
              DurationReport.class);
      rows.addAll(page.rows());
      after = page.nextAfter();
    } while (after != null);
    return new DurationReport(rows, page.from(), page.to(), null);
  }
}
