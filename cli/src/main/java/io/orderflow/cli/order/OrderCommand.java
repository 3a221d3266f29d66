package io.orderflow.cli.order;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.TransitionType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** {@code orderflow order}. */
@Command(
    name = "order",
    description = "Adds, shows and controls orders.",
    subcommands = {AddCommand.class, ShowCommand.class})
public final class OrderCommand {
  private static final String ID_DESCRIPTION = "The order id.";
  private static final String REASON_DESCRIPTION = "Why; kept in the transition and the report.";

  private static final String FORCE_DESCRIPTION =
      "Ends it at once, without waiting for its jobs in flight. Also for a terminating order.";

  @Command(name = "signal", description = "Feeds an await step, now or when the order gets there.")
  void signalOrder(
      @Parameters(paramLabel = "ID", description = ID_DESCRIPTION) String orderId,
      @Parameters(paramLabel = "SIGNAL", description = "The name that the step awaits.")
          String signalName,
      @Mixin VariableOptions variableOptions,
      @Option(
              names = "--event-id",
              paramLabel = "ID",
              description = "Makes a repeat of this command harmless.")
          @Nullable String eventId,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(
        new OrderEvent.Signal(orderId, eventId, signalName, variableOptions.parseVariables()),
        "Signalled " + signalName + " to order " + orderId + ".");
  }

  @Command(name = "suspend", description = "Starts no new step of an order until it is resumed.")
  void suspendOrder(
      @Parameters(paramLabel = "ID", description = ID_DESCRIPTION) String orderId,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(
        new OrderEvent.Suspend(orderId, null), "Suspended order " + orderId + ".");
  }

  @Command(name = "resume", description = "Lets a suspended order go on.")
  void resumeOrder(
      @Parameters(paramLabel = "ID", description = ID_DESCRIPTION) String orderId,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(new OrderEvent.Resume(orderId, null), "Resumed order " + orderId + ".");
  }

  @Command(name = "cancel", description = "Ends an order as cancelled.")
  void cancelOrder(
      @Parameters(paramLabel = "ID", description = ID_DESCRIPTION) String orderId,
      @Option(names = "--reason", paramLabel = "TEXT", description = REASON_DESCRIPTION)
          @Nullable String reason,
      @Option(names = "--force", description = FORCE_DESCRIPTION) boolean force,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(
        new OrderEvent.Cancel(orderId, null, reason, force),
        transition -> formatEndMessage("Cancelled", orderId, transition));
  }

  @Command(name = "delete", description = "Ends an order as deleted.")
  void deleteOrder(
      @Parameters(paramLabel = "ID", description = ID_DESCRIPTION) String orderId,
      @Option(names = "--reason", paramLabel = "TEXT", description = REASON_DESCRIPTION)
          @Nullable String reason,
      @Option(
              names = "--run-id",
              paramLabel = "RUN_ID",
              description = "Only if this is the live run.")
          @Nullable String runId,
      @Option(
              names = "--expected-seq",
              paramLabel = "SEQ",
              description = "Only if the run has not moved past this transition.")
          @Nullable Long expectedSeq,
      @Option(names = "--force", description = FORCE_DESCRIPTION) boolean force,
      @Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(
        new OrderEvent.Delete(orderId, null, reason, runId, expectedSeq, force),
        transition -> formatEndMessage("Deleted", orderId, transition));
  }

  private static String formatEndMessage(String verb, String orderId, JsonNode transition) {
    return TransitionType.of(transition.path("type").asString(""))
            == TransitionType.ORDER_TERMINATING
        ? "Order "
            + orderId
            + " is terminating. It ends when its jobs in flight have stopped; --force ends it now."
        : verb + " order " + orderId + ".";
  }
}
