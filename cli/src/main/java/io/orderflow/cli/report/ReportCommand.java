package io.orderflow.cli.report;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.client.ApiRequest;
import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.Converters;
import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.cli.terminal.Table;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.common.http.DurationReport;
import io.orderflow.common.http.PlanReport;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code orderflow report}. */
@Command(
    name = "report",
    description = "Durations, running and suspended orders, and the daily plan.")
public final class ReportCommand {

  /** Parses a timestamp, or a date as the start of that day in UTC. */
  static final class DateOrInstantConverter implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      return text.contains("T")
          ? Converters.parseInstant(text)
          : Converters.parseDate(text).atStartOfDay(ZoneOffset.UTC).toInstant();
    }
  }

  @Command(
      name = "durations",
      description = "Minimum, maximum, average and percentiles of what has completed.")
  void printDurationReport(
      @Option(
              names = {"-w", "--workflow"},
              required = true,
              paramLabel = "NAME",
              description = "The workflow.")
          String workflow,
      @Option(names = "--step", paramLabel = "STEP", description = "One step, or '*' for each.")
          @Nullable String step,
      @Option(names = "--order", paramLabel = "ID", description = "One order id, or '*' for each.")
          @Nullable String orderId,
      @Option(
              names = "--from",
              paramLabel = "TIME",
              converter = DateOrInstantConverter.class,
              description = "Ended at or after this time, or the start of this day in UTC.")
          @Nullable Instant from,
      @Option(
              names = "--to",
              paramLabel = "TIME",
              converter = DateOrInstantConverter.class,
              description = "Ended before this.")
          @Nullable Instant to,
      @Mixin OutputOptions outputOptions,
      @Mixin ConnectionOptions connectionOptions) {
    ApiRequest request =
        ReportFormatter.createDurationRequest(workflow)
            .withParameter("step", step)
            .withParameter("order", orderId)
            .withParameter("from", from)
            .withParameter("to", to);
    DurationReport report =
        ReportFormatter.fetchAllPages(connectionOptions.createApiClient(), request);
    outputOptions.printResult(
        report,
        ReportFormatter.DURATION_TABLE,
        report.rows(),
        () ->
            report.rows().isEmpty()
                ? "Nothing that matches has completed in "
                    + TerminalEscaper.escapeLine(workflow)
                    + "."
                : ReportFormatter.DURATION_TABLE.formatText(report.rows()));
    if (!Objects.equals(from, report.from()) || !Objects.equals(to, report.to())) {
      outputOptions.printNote(
          "The figures cover "
              + Objects.toString(report.from(), "the beginning")
              + " to "
              + Objects.toString(report.to(), "now")
              + ".");
    }
  }

  @Command(name = "running", description = "The open steps of the orders that have not ended.")
  void printRunningReport(@Mixin OpenOrderOptions options) {
    options.printReport("running");
  }

  @Command(name = "suspended", description = "The orders that wait or are suspended, and why.")
  void printSuspendedReport(@Mixin OpenOrderOptions options) {
    options.printReport("suspended");
  }

  @Command(name = "plan", description = "The daily plan.")
  void printPlanReport(
      @Option(
              names = "--day",
              paramLabel = "DAY",
              description = "Like 2027-01-31 (default: the current plan day).")
          @Nullable LocalDate day,
      @Mixin OutputOptions outputOptions,
      @Mixin ConnectionOptions connectionOptions) {
    PlanReport plan =
        connectionOptions
            .createApiClient()
            .get(
                new ApiRequest("/api/reports/plan")
                    .withParameter("day", day)
                    .withParameter("limit", ApiClient.PAGE_SIZE),
                PlanReport.class);
    Table<PlanReport.Row> countsTable =
        new Table<PlanReport.Row>()
            .addTextColumn("plan day", _ -> plan.day())
            .addTextColumn("workflow", PlanReport.Row::workflow)
            .addNumberColumn("scheduled", PlanReport.Row::scheduled)
            .addNumberColumn("running", PlanReport.Row::running)
            .addNumberColumn("suspended", PlanReport.Row::suspended)
            .addNumberColumn("completed", PlanReport.Row::completed)
            .addNumberColumn("failed", PlanReport.Row::failed)
            .addNumberColumn("cancelled", PlanReport.Row::cancelled)
            .addNumberColumn("deleted", PlanReport.Row::deleted)
            .addNumberColumn("carried over", PlanReport.Row::carriedOver)
            .addNumberColumn("terminating", PlanReport.Row::terminating);
    outputOptions.printResult(
        plan,
        countsTable,
        plan.rows(),
        () ->
            plan.rows().isEmpty()
                ? "No order belongs to " + plan.day() + "."
                : countsTable.formatText(plan.rows())
                    + formatOrderSection("Scheduled", plan.scheduled())
                    + formatOrderSection("Carried over", plan.carriedOver()));
  }

  private static String formatOrderSection(String title, List<PlanReport.Order> orders) {
    if (orders.isEmpty()) {
      return "";
    }
    return "\n\n"
        + title
        + (orders.size() < ApiClient.PAGE_SIZE ? "" : " (the first " + orders.size() + ")")
        + "\n"
        + new Table<PlanReport.Order>()
            .addTextColumn("order id", PlanReport.Order::orderId)
            .addTextColumn("workflow", PlanReport.Order::workflow)
            .addTextColumn("plan day", PlanReport.Order::planDay)
            .addTextColumn("state", PlanReport.Order::state)
            .addTimeColumn("scheduled for", PlanReport.Order::scheduledFor)
            .addTimeColumn("started", PlanReport.Order::startTime)
            .formatText(orders);
  }
}
