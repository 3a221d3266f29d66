package io.orderflow.benchmarks.harness;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import tools.jackson.databind.node.ObjectNode;

/** Adds orders of one workflow. An order counts as completed once its row is in PostgreSQL. */
public final class LoadGenerator {
  private static final int COUNTRY_COUNT = 20;
  private static final int WAITING_ORDER_BATCH_SIZE = 100_000;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);

  private final BenchmarkHarness harness;
  private final EventProducer eventProducer;
  private final String workflow;
  private final LongFunction<ObjectNode> variablesFactory;
  private long addedCount;
  private long waitingCount;

  /** The number of completed orders, and the time of its last increase. */
  private record CompletionSample(long completedCount, long timeNanos) {
    double computeRateSince(CompletionSample earlier) {
      return (completedCount - earlier.completedCount) * 1e9 / (timeNanos - earlier.timeNanos);
    }
  }

  public LoadGenerator(BenchmarkHarness harness, EventProducer eventProducer, String workflow) {
    this(
        harness,
        eventProducer,
        workflow,
        index ->
            Json.createObject()
                .put("countryCode", "C" + index % COUNTRY_COUNT)
                .put("amount", BigDecimal.valueOf(1999 + index % 5000, 2)));
  }

  public LoadGenerator(
      BenchmarkHarness harness,
      EventProducer eventProducer,
      String workflow,
      LongFunction<ObjectNode> variablesFactory) {
    this.harness = harness;
    this.eventProducer = eventProducer;
    this.workflow = workflow;
    this.variablesFactory = variablesFactory;
  }

  public void addOrders(long count) {
    for (long i = 0; i < count; i++) {
      sendOrder();
    }
    eventProducer.flush();
  }

  public void addOrdersAndWait(int count) {
    addOrders(count);
    waitUntilCompleted(addedCount - waitingCount);
  }

  /**
   * Adds {@code count} orders that never complete, and waits until all services have processed
   * them.
   */
  public void addWaitingOrders(int count) {
    for (int remaining = count; remaining > 0; remaining -= WAITING_ORDER_BATCH_SIZE) {
      addOrders(Math.min(remaining, WAITING_ORDER_BATCH_SIZE));
      waitingCount += Math.min(remaining, WAITING_ORDER_BATCH_SIZE);
      harness.waitForCount(
          waitingCount,
          "select sum(running) from report_daily_plan where workflow = '" + workflow + "'");
    }
    ConsumerLagProbe.waitUntilCaughtUp(harness.createKafkaConfig());
  }

  public void waitUntilCompleted(long count) {
    BenchmarkHarness.waitUntil(
        count + " orders of " + workflow, () -> queryCompletedCount() >= count);
  }

  /**
   * Keeps {@code maxInFlight} orders in flight, and returns the orders per second after the
   * warm-up. Fails if the latecomer service lags, because the result would then exclude its work.
   */
  public double measureSaturatedThroughput(int maxInFlight, int warmupSeconds, int seconds) {
    CompletionSample warmupSample = maintainInFlight(maxInFlight, warmupSeconds);
    double rate = maintainInFlight(maxInFlight, seconds).computeRateSince(warmupSample);
    if (warmupSeconds > 0) {
      ConsumerLagProbe.checkLatecomerLag(harness.createKafkaConfig());
    }
    waitUntilCompleted(addedCount);
    return rate;
  }

  /** Verifies the run and step rows against the number of orders sent, and returns that number. */
  public long verifyCounts(int stepsPerOrder) {
    waitUntilCompleted(addedCount);
    String whereClause = " where workflow = '" + workflow + "' and state = 'completed'";
    BenchmarkHarness.checkCount(
        "completed runs",
        addedCount,
        harness.queryCount("select count(*) from report_triggers" + whereClause));
    BenchmarkHarness.checkCount(
        "completed steps",
        addedCount * stepsPerOrder,
        harness.queryCount("select count(*) from report_executions" + whereClause));
    return addedCount;
  }

  /** Sends one order without waiting for Kafka's acknowledgement. */
  void sendOrder() {
    eventProducer.sendEvent(
        OrderEvent.Add.of(getNextOrderId(), workflow, variablesFactory.apply(addedCount)));
    addedCount++;
  }

  String getNextOrderId() {
    return workflow + "-" + addedCount;
  }

  /** Reads the count from the rollup, which is written in the same transaction as the rows. */
  long queryCompletedCount() {
    return harness.queryCount(
        "select runs from report_workflow_durations where workflow = '" + workflow + "'");
  }

  long getAddedCount() {
    return addedCount;
  }

  private CompletionSample maintainInFlight(int maxInFlight, int seconds) {
    var lastSample = new CompletionSample(queryCompletedCount(), System.nanoTime());
    CompletionSample lastPrintedSample = lastSample;
    for (long endNanos = lastSample.timeNanos() + seconds * 1_000_000_000L;
        System.nanoTime() < endNanos; ) {
      long completedCount = queryCompletedCount();
      lastSample =
          completedCount > lastSample.completedCount()
              ? new CompletionSample(completedCount, System.nanoTime())
              : lastSample;
      if (lastSample.timeNanos() - lastPrintedSample.timeNanos() > PROGRESS_INTERVAL.toNanos()) {
        System.err.printf(
            "%s: %.0f orders/s, %d MiB resident%n",
            workflow,
            lastSample.computeRateSince(lastPrintedSample),
            harness.getResidentBytes() >> 20);
        lastPrintedSample = lastSample;
      }
      // Refill in small batches, so that orders arrive steadily although their rows are written in
      // bulk.
      addOrders(Math.min(completedCount + maxInFlight - addedCount, maxInFlight / 8));
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    return lastSample;
  }
}
