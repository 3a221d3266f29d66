package io.orderflow.cli.order;

import io.orderflow.common.message.OrderEvent;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code orderflow gaps}. */
@Command(
    name = "gaps",
    description = "Accepts the loss of records that Kafka deleted before they were read.")
public final class GapsCommand {
  @Command(name = "accept", description = "Clears the gaps that the three services report.")
  void acceptGaps(@Mixin EventOptions eventOptions) {
    eventOptions.sendEvent(new OrderEvent.AcceptGaps(null), "Accepted the gaps.");
  }
}
