package io.orderflow.cli.order;

import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.CommandException;
import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.client.EventResult;
import io.orderflow.client.OrderflowClient;
import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

/** The options of a command that sends events, and the methods that send them. */
final class EventOptions {
  /** Uses lax limits, because the engine enforces its own configured ones. */
  static final EventDecoder DECODER = new EventDecoder(500, Integer.MAX_VALUE);

  @Spec private CommandSpec spec;
  @Mixin ConnectionOptions connectionOptions;

  @Option(
      names = "--wait",
      paramLabel = "DURATION",
      description = "How long to wait for the engine's answer (default 30s).")
  Duration timeout = Duration.ofSeconds(30);

  @Option(names = "--json", description = "Prints the engine's answer as JSON.")
  boolean jsonOutput;

  /**
   * Sends {@code event} and prints {@code successMessage} if the engine applies it. Throws on a
   * rejection or a timeout.
   */
  void sendEvent(OrderEvent event, String successMessage) {
    sendEvent(event, _ -> successMessage);
  }

  void sendEvent(OrderEvent event, Function<JsonNode, String> successMessage) {
    if (DECODER.decode(Json.serialize(event)) instanceof EventDecoder.Invalid invalid) {
      throw new ParameterException(spec.commandLine(), invalid.reason().message());
    }
    EventResult result;
    try (var client = new OrderflowClient(connectionOptions.createKafkaConfig())) {
      result =
          client
              .sendEvent(event)
              .awaitResult(timeout)
              .orElseThrow(() -> createTimeoutException(event));
    }
    PrintWriter out = spec.commandLine().getOut();
    switch (result) {
      case EventResult.Applied(var transition, _, _) ->
          out.println(
              jsonOutput
                  ? OutputOptions.formatJson(transition)
                  : TerminalEscaper.escapeLine(successMessage.apply(transition)));
      case EventResult.Rejected(var rejection) -> {
        if (jsonOutput) {
          out.println(OutputOptions.formatJson(rejection));
        }
        throw new CommandException(formatRejection(rejection));
      }
    }
  }

  static String formatRejection(Rejection rejection) {
    return TerminalEscaper.escapeLine(rejection.code().getWireName() + ": " + rejection.message());
  }

  private CommandException createTimeoutException(OrderEvent event) {
    return new CommandException(
        "No answer within "
            + CheckResultFormatter.formatDuration(timeout.toMillis())
            + ". "
            + (event instanceof OrderEvent.Signal
                ? "A signal for an order that has not been added is kept for an hour."
                : "Kafka has the event, and the engine will take it when it runs."));
  }
}
