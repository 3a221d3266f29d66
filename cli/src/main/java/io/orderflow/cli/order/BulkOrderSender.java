package io.orderflow.cli.order;

import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.cli.terminal.ProgressBar;
import io.orderflow.cli.terminal.TerminalEscaper;
import io.orderflow.client.EventResult;
import io.orderflow.client.OrderflowClient;
import io.orderflow.client.PendingEvent;
import io.orderflow.common.message.Json;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Sends the orders of a file, up to {@code MAX_IN_FLIGHT} at a time, and counts their results. */
final class BulkOrderSender {
  private static final int MAX_IN_FLIGHT = 5000;

  private record InFlightOrder(String location, PendingEvent pendingEvent) {}

  private final Deque<InFlightOrder> inFlight = new ArrayDeque<>();
  private final OrderFileReader reader;
  private final EventOptions eventOptions;
  private final PrintWriter err;
  private final long totalCount;
  private final ProgressBar progressBar;
  private long addedCount;
  private long rejectedCount;
  private long timedOutCount;

  BulkOrderSender(OrderFileReader reader, EventOptions eventOptions, PrintWriter err) {
    this.reader = reader;
    this.eventOptions = eventOptions;
    this.err = err;
    this.totalCount = reader.validateAndCount();
    this.progressBar = new ProgressBar(err, totalCount);
  }

  /** Sends all orders and prints a summary. Returns whether every order was added. */
  boolean sendAll(PrintWriter out) {
    try (var client = new OrderflowClient(eventOptions.connectionOptions.createKafkaConfig())) {
      reader.forEachEvent((location, event) -> {
        inFlight.add(new InFlightOrder(location, client.sendEvent(event)));
        awaitUntilInFlightAtMost(MAX_IN_FLIGHT);
      });
      awaitUntilInFlightAtMost(0);
    } finally {
      progressBar.clear();
    }
    out.println(
        eventOptions.jsonOutput
            ? OutputOptions.formatJson(
                Json.createObject()
                    .put("added", addedCount)
                    .put("rejected", rejectedCount)
                    .put("unanswered", timedOutCount))
            : formatSummary());
    return addedCount == totalCount;
  }

  private void awaitUntilInFlightAtMost(int maxInFlight) {
    while (inFlight.size() > maxInFlight) {
      InFlightOrder order = inFlight.remove();
      // After the first timeout, the remaining results are not awaited.
      EventResult result =
          order
              .pendingEvent()
              .awaitResult(timedOutCount == 0 ? eventOptions.timeout : Duration.ZERO)
              .orElse(null);
      switch (result) {
        case EventResult.Applied _ -> addedCount++;
        case EventResult.Rejected rejected -> {
          rejectedCount++;
          progressBar.clear();
          err.println(
              TerminalEscaper.escapeLine(order.location())
                  + ": "
                  + EventOptions.formatRejection(rejected.rejection()));
        }
        case null -> timedOutCount++;
      }
      progressBar.updateProgress(addedCount + rejectedCount + timedOutCount);
    }
  }

  private String formatSummary() {
    return "Added "
        + addedCount
        + " of "
        + totalCount
        + (totalCount == 1 ? " order." : " orders.")
        + (rejectedCount == 0 ? "" : " Rejected: " + rejectedCount + ".")
        + (timedOutCount == 0 ? "" : " In Kafka, but not answered yet: " + timedOutCount + ".");
  }
}
