package io.orderflow.cli.demo;

import io.orderflow.cli.client.ApiClient;
import io.orderflow.cli.report.ReportFormatter;
import io.orderflow.cli.terminal.CommandException;
import io.orderflow.client.EventResult;
import io.orderflow.client.OrderflowClient;
import io.orderflow.client.PendingEvent;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Drives {@link OrderGenerator} and {@link TaskSimulator} in real time, and tracks the runs in the
 * report tables.
 */
final class DemoDriver {
  private static final Duration TICK_INTERVAL = Duration.ofMillis(200);
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final Duration LATECOMER_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration MAX_ORDER_AGE = Duration.ofMinutes(10);

  private static final String DEMO_RUNS_SQL =
      " from report_triggers where coalesce(parent_order_id, order_id) like '"
          + OrderGenerator.ID_PREFIX
          + "%' ";

  private final JdbcClient database;
  private final ApiClient apiClient;
  private final OrderflowClient eventClient;
  private final OrderGenerator orderGenerator;
  private final TaskSimulator taskSimulator;
  private final double ordersPerSecond;
  private final Deque<PendingEvent> pendingEvents = new ArrayDeque<>();
  private final Set<String> deletedOrderIds = new HashSet<>();
  private final Instant startTime = Instant.now().truncatedTo(ChronoUnit.MILLIS);

  DemoDriver(
      JdbcClient database,
      JdbcClient shopDatabase,
      ApiClient apiClient,
      OrderflowClient eventClient,
      double ordersPerSecond) {
    this.database = database;
    this.apiClient = apiClient;
    this.eventClient = eventClient;
    this.ordersPerSecond = ordersPerSecond;
    this.orderGenerator = new OrderGenerator(shopDatabase, this::sendEvent);
    this.taskSimulator = new TaskSimulator(apiClient, this::sendEvent);
  }

  /** Runs until the stack is stopped. */
  void runForever() throws InterruptedException {
    while (true) {
      runTick(Long.MAX_VALUE);
    }
  }

  /**
   * Runs {@code orderCount} orders and returns when all runs except the stuck ones have ended.
   * {@code progress} receives values from 0 to {@code orderCount}.
   */
  void runOrders(long orderCount, LongConsumer progress) throws InterruptedException {
    long endedRunCount = 0;
    Instant lastProgressTime = Instant.now();
    while (orderGenerator.getOrderCount() < orderCount
        || endedRunCount < orderGenerator.getExpectedEndedRuns()) {
      long previousProgress = endedRunCount + orderGenerator.getOrderCount();
      runTick(orderCount);
      endedRunCount = countEndedRuns();
      if (endedRunCount + orderGenerator.getOrderCount() != previousProgress) {
        lastProgressTime = Instant.now();
      } else if (endedRunCount < orderGenerator.getExpectedEndedRuns()
          && lastProgressTime.plus(TIMEOUT).isBefore(Instant.now())) {
        throw new CommandException(
            "The demo has stalled: %d of %d runs have ended."
                .formatted(endedRunCount, orderGenerator.getExpectedEndedRuns()));
      }
      progress.accept(
          Math.min(
              orderCount,
              orderGenerator.getOrderCount()
                  * endedRunCount
                  / Math.max(1, orderGenerator.getExpectedEndedRuns())));
    }
  }

  /** Waits up to {@code LATECOMER_TIMEOUT} until all stuck runs are reported as latecomers. */
  void awaitLatecomers() throws InterruptedException {
    Instant deadline = Instant.now().plus(LATECOMER_TIMEOUT);
    while (countLateRuns() != orderGenerator.getExpectedStuckRuns()
        && Instant.now().isBefore(deadline)) {
      Thread.sleep(TICK_INTERVAL.toMillis());
    }
  }

  private void runTick(long maxOrderCount) throws InterruptedException {
    double targetOrderCount =
        1 + Duration.between(startTime, Instant.now()).toMillis() * ordersPerSecond / 1000;
    // Bounded per tick, so that tasks are processed too, and a machine resuming from sleep is not
    // overloaded.
    for (int i = 0;
        i <= ordersPerSecond
            && orderGenerator.getOrderCount() < Math.min((long) targetOrderCount, maxOrderCount);
        i++) {
      orderGenerator.generateOrder();
    }
    taskSimulator.completeDueTasks(deleteStaleOrders());
    Thread.sleep(TICK_INTERVAL.toMillis());
    while (!pendingEvents.isEmpty()) {
      if (pendingEvents.remove().awaitResult(TIMEOUT).orElse(null)
              instanceof EventResult.Rejected rejected
          && rejected.rejection().code() == RejectionCode.UNKNOWN_WORKFLOW) {
        throw new CommandException(rejected.rejection().message());
      }
    }
  }

  private void sendEvent(OrderEvent event) {
    pendingEvents.add(eventClient.sendEvent(event));
  }

  /**
   * Deletes the open demo orders that predate this start or are older than {@code MAX_ORDER_AGE}.
   * Returns the ids of the others.
   */
  private Set<String> deleteStaleOrders() {
    Instant cutoff = Collections.max(List.of(startTime, Instant.now().minus(MAX_ORDER_AGE)));
    Set<String> activeOrderIds = new HashSet<>();
    database
        .sql("select order_id, start_time < ?" + DEMO_RUNS_SQL + "and end_time is null")
        .param(cutoff.atOffset(ZoneOffset.UTC))
        .query(row -> {
          String orderId = row.getString(1);
          if (!row.getBoolean(2)) {
            activeOrderIds.add(orderId);
          } else if (deletedOrderIds.add(orderId)) {
            sendEvent(
                new OrderEvent.Delete(
                    orderId, null, "The demo deleted this stale order.", null, null));
          }
        });
    return activeOrderIds;
  }

  private long countEndedRuns() {
    return database
        .sql("select count(end_time)" + DEMO_RUNS_SQL + "and start_time >= ?")
        .param(startTime.atOffset(ZoneOffset.UTC))
        .query(Long.class)
        .single();
  }

  private long countLateRuns() {
    return ReportFormatter.fetchCheckResults(apiClient).stream()
        .mapToLong(CheckResult::total)
        .max()
        .orElse(0);
  }
}
