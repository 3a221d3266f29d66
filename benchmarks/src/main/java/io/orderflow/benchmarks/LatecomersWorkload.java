package io.orderflow.benchmarks;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.EventProducer;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import io.orderflow.benchmarks.harness.LoadGenerator;
import io.orderflow.common.message.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "latecomers",
    description = "A check and its list, with 1,000,000 orders open and 1,000 of them late.")
final class LatecomersWorkload extends Workload {
  private static final int LATE_ORDER_COUNT = 1_000;
  private static final int STEP_SECONDS = 5;

  @Option(names = "--open", description = "Default 1000000.")
  int openOrderCount = 1_000_000;

  @Override
  Map<String, String> getWorkflows() {
    return Map.of("nightly", "steps: [{if: quick, then: [{noop: {}}], else: [{await: never}]}]");
  }

  /**
   * Adds all orders to one workflow, and chooses a threshold that only the oldest {@code
   * LATE_ORDER_COUNT} exceed.
   */
  @Override
  void runMeasurements(BenchmarkHarness harness) throws InterruptedException {
    EventProducer eventProducer = harness.createEventProducer(false);
    LoadGenerator loadGenerator =
        new LoadGenerator(
            harness,
            eventProducer,
            "nightly",
            number -> Json.createObject().put("quick", number < 10));
    loadGenerator.addOrdersAndWait(10);
    loadGenerator.addWaitingOrders(LATE_ORDER_COUNT);
    Instant lateOrdersAddedAt = Instant.now();
    Thread.sleep(30_000);
    loadGenerator.addWaitingOrders(openOrderCount - LATE_ORDER_COUNT);

    // Engine lag does not count towards an order's lifetime, so search for the threshold instead of
    // computing it from the clock.
    long excessSeconds = Duration.between(lateOrdersAddedAt, Instant.now()).toSeconds();
    while (excessSeconds > STEP_SECONDS && countLatecomers(harness, excessSeconds) == 0) {
      excessSeconds -= STEP_SECONDS;
    }
    long thresholdSeconds = excessSeconds - STEP_SECONDS;
    recordResult(
        "checkMs",
        LatencyHistogram.measureMedianMillis(
            9,
            () ->
                BenchmarkHarness.checkCount(
                    "latecomers", LATE_ORDER_COUNT, countLatecomers(harness, thresholdSeconds))));
  }

  private static long countLatecomers(BenchmarkHarness harness, long thresholdSeconds) {
    String responseBody =
        harness
            .createServiceClient()
            .sendPost("/api/latecomers/check", "{\"absolute\":\"" + thresholdSeconds + "s\"}");
    return Json.MAPPER.readTree(responseBody).path("total").asLong();
  }
}
