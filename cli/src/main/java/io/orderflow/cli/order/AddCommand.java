package io.orderflow.cli.order;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.TransitionType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "add", description = "Starts an order, or all orders of a file.")
final class AddCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "ID",
      arity = "0..1",
      description = "The order id (default: a new UUID).")
  private @Nullable String orderId;

  @Option(
      names = {"-w", "--workflow"},
      paramLabel = "NAME",
      description = "The workflow, like shop/checkout.")
  private @Nullable String workflow;

  @Mixin private VariableOptions variableOptions;

  @Option(
      names = "--at",
      paramLabel = "TIME",
      description = "Starts it later, like 2027-01-31T08:00:00Z.")
  private @Nullable Instant scheduledFor;

  @Option(
      names = "--run",
      paramLabel = "NAME",
      description = "Tells this run from earlier ones of the same id.")
  private @Nullable String runName;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description =
          "JSON Lines, one order.add event a line; - is standard input. 'type' may be left out, and 'workflow' if --workflow is given.")
  private @Nullable Path file;

  @Mixin private EventOptions eventOptions;

  @Override
  public Integer call() throws IOException {
    if (file != null) {
      return addOrdersFromFile(file) ? 0 : 1;
    }
    if (workflow == null) {
      throw new ParameterException(spec.commandLine(), "Give --workflow NAME, or --file FILE.");
    }
    String id = requireNonNullElse(orderId, UUID.randomUUID().toString());
    eventOptions.sendEvent(
        new OrderEvent.Add(
            id, null, workflow, variableOptions.parseVariables(), scheduledFor, runName),
        transition ->
            transition.path("type").asString().equals(TransitionType.ORDER_SCHEDULED.getWireName())
                ? "Scheduled order " + id + " in " + workflow + " for " + scheduledFor + "."
                : "Started order " + id + " in " + workflow + ".");
    return 0;
  }

  private boolean addOrdersFromFile(Path path) throws IOException {
    if (orderId != null || scheduledFor != null || runName != null || !variableOptions.isEmpty()) {
      throw new ParameterException(
          spec.commandLine(),
          "With --file, each line gives its own orderId, variables, scheduledFor and run.");
    }
    try (var reader = new OrderFileReader(path, workflow)) {
      return new BulkOrderSender(reader, eventOptions, spec.commandLine().getErr())
          .sendAll(spec.commandLine().getOut());
    }
  }
}
