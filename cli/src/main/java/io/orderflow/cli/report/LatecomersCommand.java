package io.orderflow.cli.report;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.client.ApiRequest;
import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.cli.terminal.Table;
import io.orderflow.common.alert.AtomicFileWriter;
import io.orderflow.common.alert.CheckRequest;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.message.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code orderflow latecomers}. */
@Command(
    name = "latecomers",
    description = "Runs one latecomer check now, over all instances of the service.")
public final class LatecomersCommand implements Callable<Integer> {
  enum Action {
    LIST,
    DELETE
  }

  @Spec private CommandSpec spec;

  @Option(
      names = "--percent",
      paramLabel = "N",
      description = "Late by this share of the average (default 30).")
  private @Nullable BigDecimal percent;

  @Option(
      names = "--absolute",
      paramLabel = "DURATION",
      description = "Late by this much, in place of --percent.")
  private @Nullable Duration absolute;

  @Option(
      names = "--min-excess",
      paramLabel = "DURATION",
      description = "Overlooks a smaller excess (default 1s).")
  private @Nullable Duration minExcess;

  @Option(
      names = "--predecessors",
      paramLabel = "N",
      description = "How many completed orders make the average (default 10).")
  private @Nullable Integer predecessors;

  @Option(
      names = "--past-plan-day",
      description = "An order that outlives its plan day is late too.")
  private boolean pastPlanDay;

  @Option(
      names = "--folder",
      paramLabel = "FOLDER",
      description = "Only this folder and its subfolders; / is all. May be repeated.")
  private @Nullable List<String> folders;

  @Option(
      names = {"-w", "--workflow"},
      paramLabel = "NAME",
      description = "Only this workflow. May be repeated.")
  private @Nullable List<String> workflows;

  @Option(
      names = "--action",
      paramLabel = "ACTION",
      description = "list (the default), or delete, which needs --folder or --workflow.")
  private Action action = Action.LIST;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Also writes the text list to this file, replacing it atomically.")
  private @Nullable Path outputFile;

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "Repeats the check until Ctrl-C.")
  private @Nullable Duration repeatInterval;

  @Option(
      names = "--configured",
      description = "Shows the lists of the service's own checks instead. It deletes nothing.")
  private boolean configured;

  @Mixin private OutputOptions outputOptions;
  @Mixin private ConnectionOptions connectionOptions;

  @Override
  public Integer call() throws InterruptedException {
    CheckRequest request = buildCheckRequest();
    ApiClient apiClient = connectionOptions.createApiClient();
    while (true) {
      List<CheckResult> results =
          configured
              ? ReportFormatter.fetchCheckResults(apiClient)
              : List.of(
                  apiClient.post(
                      new ApiRequest("/api/latecomers/check"), request, CheckResult.class));
      printResults(results);
      if (repeatInterval == null) {
        return results.stream().allMatch(CheckResult::complete) ? 0 : 1;
      }
      Thread.sleep(repeatInterval.toMillis());
    }
  }

  private CheckRequest buildCheckRequest() {
    var request =
        new CheckRequest(
            percent,
            Objects.toString(absolute, null),
            Objects.toString(minExcess, null),
            predecessors,
            pastPlanDay ? Boolean.TRUE : null,
            folders,
            workflows,
            action == Action.DELETE ? "delete" : null);
    failUsageIf(percent != null && absolute != null, "Give --percent or --absolute, not both.");
    failUsageIf(
        action == Action.DELETE && folders == null && workflows == null,
        "--action delete needs --folder or --workflow. --folder / is all.");
    failUsageIf(
        configured && !Json.MAPPER.valueToTree(request).isEmpty(),
        "--configured takes the service's settings, and no others.");
    failUsageIf(
        repeatInterval != null && repeatInterval.toSeconds() < 1, "--every must be 1s or more.");
    return request;
  }

  private void failUsageIf(boolean isInvalid, String message) {
    if (isInvalid) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }

  private void printResults(List<CheckResult> results) {
    String text = ReportFormatter.formatCheckResults(results);
    outputOptions.printResult(
        configured ? results : results.getFirst(),
        new Table<Latecomer>()
            .addTextColumn("check", Latecomer::check)
            .addTextColumn("order id", Latecomer::orderId)
            .addTextColumn("run id", Latecomer::runId)
            .addTextColumn("workflow", Latecomer::workflow)
            .addDurationColumn("excess", Latecomer::excessMs)
            .addPercentColumn("excess", Latecomer::excessPercent)
            .addDurationColumn("lifetime", Latecomer::lifetimeMs)
            .addDurationColumn("average", Latecomer::averageMs)
            .addNumberColumn("samples", Latecomer::samples)
            .addTextColumn("waiting at", CheckResultFormatter::formatWaitLocations),
        results.stream().flatMap(result -> result.latecomers().stream()).toList(),
        () -> text);
    if (!outputOptions.isText()) {
      for (CheckResult result : results) {
        result.warnings().forEach(outputOptions::printNote);
        if (result.total() > result.latecomers().size()) {
          outputOptions.printNote(
              "These are the first " + result.latecomers().size() + " of " + result.total() + ".");
        }
      }
    }
    if (outputFile != null) {
      try {
        AtomicFileWriter.replaceFile(outputFile, text);
      } catch (IOException e) {
        throw CommandException.fromIoFailure("write " + outputFile, e);
      }
    }
  }
}
