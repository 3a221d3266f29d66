package io.orderflow.benchmarks;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.EventProducer;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import io.orderflow.benchmarks.harness.LoadGenerator;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "group",
    description =
        "The order workload inside a group with 20 keys in turn, and the release of 100,000 waiters.")
final class GroupWorkload extends Workload {
  private static final int WAITER_COUNT = 100_000;
  private static final int ITERATIONS = 3;

  @Override
  Map<String, String> getWorkflows() {
    return Map.of(
        "grouped",
        "steps: [{group: countryCode, steps: " + ORDER_STEPS + "}]",
        "cohort",
        "steps: [{group: first, steps: [{if: first, then: [{await: open}], else: [{job: a}]}]}]");
  }

  @Override
  void runMeasurements(BenchmarkHarness harness) {
    EventProducer eventProducer = harness.createEventProducer(false);
    harness.startWorker(eventProducer, ORDER_JOBS);
    compareThroughput(
        new LoadGenerator(harness, eventProducer, "order"),
        new LoadGenerator(harness, eventProducer, "grouped"));
    measureRelease(harness, eventProducer);
  }

  /** Measures both loads alternately, so that JIT warm-up and machine noise affect them equally. */
  private void compareThroughput(LoadGenerator baselineLoad, LoadGenerator groupedLoad) {
    // Only one of the 20 keys runs at a time, so saturating the engine takes more orders in flight.
    int groupedInFlight = 2 * maxInFlight;
    baselineLoad.measureSaturatedThroughput(maxInFlight, 0, warmupSeconds);
    groupedLoad.measureSaturatedThroughput(groupedInFlight, 0, warmupSeconds);
    double baselineSum = 0;
    double groupedSum = 0;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
      baselineSum +=
          baselineLoad.measureSaturatedThroughput(
              maxInFlight, STABILIZATION_SECONDS, measurementSeconds);
      groupedSum +=
          groupedLoad.measureSaturatedThroughput(
              groupedInFlight, STABILIZATION_SECONDS, measurementSeconds);
    }
    recordResult("plainOrdersPerSecond", baselineSum / ITERATIONS);
    recordResult("ordersPerSecond", groupedSum / ITERATIONS);
    results.put("orders", groupedLoad.verifyCounts(ORDER_JOBS.size() + 1));
  }

  private void measureRelease(BenchmarkHarness harness, EventProducer eventProducer) {
    eventProducer.sendEvent(
        OrderEvent.Add.of("holder", "cohort", Json.createObject().put("first", true)));
    harness.waitForCount(
        1, "select count(*) from report_executions where workflow = 'cohort' and kind = 'await'");
    LoadGenerator waiterLoad =
        new LoadGenerator(
            harness, eventProducer, "cohort", _ -> Json.createObject().put("first", false));
    waiterLoad.addOrders(WAITER_COUNT);
    harness.waitForCount(
        WAITER_COUNT, "select count(*) from report_suspended_orders where reason = 'group'");
    recordResult(
        "releaseSeconds",
        LatencyHistogram.measureMillis(() -> {
          eventProducer.sendEvent(new OrderEvent.Signal("holder", null, "open", null));
          waiterLoad.waitUntilCompleted(WAITER_COUNT + 1);
        })
            / 1000);
  }
}
