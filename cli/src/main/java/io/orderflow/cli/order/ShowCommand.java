package io.orderflow.cli.order;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.client.ApiRequest;
import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.cli.terminal.Table;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.http.OrderDetail;
import io.orderflow.common.http.Page;
import io.orderflow.common.http.RunSummary;
import io.orderflow.common.http.StepExecution;
import io.orderflow.common.message.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "Shows an order: its state, its steps, their attempts and its variables.")
final class ShowCommand implements Runnable {
  @Parameters(paramLabel = "ID", description = "The order id.")
  private String orderId;

  @Option(
      names = "--run-id",
      paramLabel = "RUN_ID",
      description = "An earlier run (default: the latest).")
  private @Nullable String runId;

  @Mixin private OutputOptions outputOptions;
  @Mixin private ConnectionOptions connectionOptions;

  @Override
  public void run() {
    OrderDetail order = fetchOrderWithAllSteps(connectionOptions.createApiClient());
    List<StepExecution> steps = order.steps().items();
    Table<StepExecution> table =
        new Table<StepExecution>()
            .addNumberColumn("no", StepExecution::stepNo)
            .addTextColumn("step", StepExecution::step)
            .addNumberColumn("item", StepExecution::index)
            .addTextColumn("kind", StepExecution::kind)
            .addTextColumn("state", StepExecution::state)
            .addNumberColumn("attempts", StepExecution::attempts)
            .addTimeColumn("start", StepExecution::startTime)
            .addDurationColumn("wait", StepExecution::waitMs)
            .addDurationColumn("duration", StepExecution::durationMs)
            .addTextColumn(
                "waits for",
                step ->
                    step.waiting() == null
                        ? null
                        : step.waiting().reason() + " " + step.waiting().on())
            .addTextColumn("error", step -> formatError(step.error()));
    outputOptions.printResult(
        order,
        table,
        steps,
        () ->
            formatHeader(order)
                + (steps.isEmpty() ? "" : "\n" + table.formatText(steps))
                + AttemptFormatter.formatAttempts(steps));
  }

  private OrderDetail fetchOrderWithAllSteps(ApiClient apiClient) {
    var request =
        new ApiRequest("/api/order")
            .withParameter("id", orderId)
            .withParameter("limit", ApiClient.PAGE_SIZE);
    OrderDetail firstPage = apiClient.get(request.withParameter("run", runId), OrderDetail.class);
    List<StepExecution> steps = new ArrayList<>(firstPage.steps().items());
    for (Page<StepExecution> page = firstPage.steps();
        page.next() != null;
        steps.addAll(page.items())) {
      page =
          apiClient
              .get(
                  request
                      .withParameter("run", firstPage.run().runId())
                      .withParameter("after", page.next()),
                  OrderDetail.class)
              .steps();
    }
    return new OrderDetail(
        firstPage.run(),
        firstPage.variables(),
        firstPage.openSteps(),
        new Page<>(steps, null),
        firstPage.otherRuns());
  }

  private static String formatHeader(OrderDetail order) {
    RunSummary run = order.run();
    return formatField("Order", run.orderId())
        + formatField("Workflow", run.workflow() + ", version " + run.version())
        + formatField("Run id", run.runId())
        + formatField("State", run.state())
        + formatField("Reason", run.reason())
        + formatField("Error", formatError(run.error()))
        + formatField("Parent", run.parentOrderId())
        + formatField("Plan day", run.planDay())
        + formatField("Scheduled", run.scheduledFor())
        + formatField("Started", run.startTime())
        + formatField("Ended", run.endTime())
        + formatField(
            "Duration",
            run.durationMs() == null ? null : CheckResultFormatter.formatDuration(run.durationMs()))
        + formatField("Variables", order.variables())
        + order.otherRuns().stream()
            .map(otherRun -> formatField("Other run", otherRun.runId() + ", " + otherRun.state()))
            .collect(Collectors.joining());
  }

  private static String formatField(String label, @Nullable Object value) {
    return value == null
        ? ""
        : "%-10s %s\n".formatted(label, TerminalEscaper.escapeLine(value.toString()));
  }

  static @Nullable String formatError(@Nullable Failure error) {
    return error == null ? null : error.code() + ": " + error.message();
  }
}
