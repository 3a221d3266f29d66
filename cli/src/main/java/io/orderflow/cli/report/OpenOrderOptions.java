package io.orderflow.cli.report;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.client.ApiRequest;
import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.cli.terminal.Table;
import io.orderflow.common.http.OpenOrderReport;
import io.orderflow.common.http.OpenOrderReport.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options and the output that {@code report running} and {@code report suspended} share. */
final class OpenOrderOptions {
  @Spec private CommandSpec spec;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "Only steps of this kind, or all (default: sync, unless --job is given).")
  private @Nullable String kind;

  @Option(names = "--job", paramLabel = "JOB", description = "Only steps of this job.")
  private @Nullable String job;

  @Option(
      names = "--warn-percent",
      paramLabel = "N",
      description = "Marks steps that are this far over their average (default 10).")
  private BigDecimal warnPercent = BigDecimal.TEN;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "At most this many rows, furthest over the average first (default 1000).")
  private int limit = ApiClient.PAGE_SIZE;

  @Mixin private OutputOptions outputOptions;
  @Mixin private ConnectionOptions connectionOptions;

  /** Fetches and prints a report. {@code reportName} is {@code running} or {@code suspended}. */
  void printReport(String reportName) {
    if (limit < 1) {
      throw new ParameterException(spec.commandLine(), "--limit must be 1 or more.");
    }
    OpenOrderReport report = fetchReport(reportName);
    Table<Row> table =
        new Table<Row>()
            .addTextColumn("order id", Row::orderId)
            .addTextColumn("workflow", Row::workflow)
            .addTextColumn("state", Row::state)
            .addTextColumn("step", Row::step)
            .addTextColumn("kind", Row::kind)
            .addTextColumn("job", Row::job)
            .addTextColumn("reason", Row::reason)
            .addTextColumn("waiting on", Row::waitingOn)
            .addDurationColumn("elapsed", Row::elapsedMs)
            .addDurationColumn("avg", Row::avgMs)
            .addPercentColumn("excess", Row::excessPercent)
            .addTextColumn(
                "warning",
                row -> row.warning() ? "over " + warnPercent.toPlainString() + "%" : null);
    outputOptions.printResult(
        report,
        table,
        report.rows(),
        () ->
            report.rows().isEmpty()
                ? "No " + reportName + " order matches."
                : table.formatText(report.rows()));
    if (report.total() > report.rows().size()) {
      outputOptions.printNote(
          "These are "
              + report.rows().size()
              + " of "
              + report.total()
              + " rows; --limit shows more.");
    }
    if (report.hiddenOrders() > 0) {
      outputOptions.printNote(
          "Orders hidden by the filter: "
              + (report.hiddenOrdersExact() ? "" : "up to ")
              + report.hiddenOrders()
              + ". --kind all"
              + (job == null ? "" : " without --job")
              + " shows them.");
    }
  }

  private OpenOrderReport fetchReport(String reportName) {
    ApiClient apiClient = connectionOptions.createApiClient();
    var request =
        new ApiRequest("/api/reports/" + reportName)
            .withParameter("kind", kind)
            .withParameter("job", job)
            .withParameter("warnPercent", warnPercent.toPlainString());
    List<Row> rows = new ArrayList<>();
    OpenOrderReport page;
    do {
      page =
          apiClient.get(
              request
                  .withParameter("offset", rows.size())
                  .withParameter("limit", Math.min(ApiClient.PAGE_SIZE, limit - rows.size())),
              OpenOrderReport.class);
      rows.addAll(page.rows());
    } while (!page.rows().isEmpty() && rows.size() < Math.min(limit, page.total()));
    return new OpenOrderReport(rows, page.total(), page.hiddenOrders(), page.hiddenOrdersExact());
  }
}
