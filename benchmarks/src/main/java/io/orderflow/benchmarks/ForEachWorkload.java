package io.orderflow.benchmarks;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.EventProducer;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import io.orderflow.benchmarks.harness.LoadGenerator;
import io.orderflow.common.message.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "foreach", description = "One order with 5,000 jobs, and one with 50,000.")
final class ForEachWorkload extends Workload {
  @Override
  Map<String, String> getWorkflows() {
    return Map.of(
        "items",
        "steps: [{foreach: item, in: items, steps: [{job: a}], collect: item, into: done}]");
  }

  @Override
  void runMeasurements(BenchmarkHarness harness) {
    EventProducer eventProducer = harness.createEventProducer(false);
    harness.startWorker(eventProducer, List.of("a"));
    var currentItemCount = new AtomicInteger();
    LoadGenerator loadGenerator =
        new LoadGenerator(
            harness,
            eventProducer,
            "items",
            _ -> {
              ObjectNode variables = Json.createObject();
              IntStream.range(0, currentItemCount.get())
                  .map(item -> item % 1000)
                  .forEach(variables.putArray("items")::add);
              return variables;
            });
    long expectedJobCount = 0;
    // The first iteration is a warm-up; the second overwrites its results.
    for (int iteration = 0; iteration < 2; iteration++) {
      for (int itemCount : new int[] {5_000, 50_000}) {
        currentItemCount.set(itemCount);
        recordResult(
            "microsPerItemOf" + itemCount,
            LatencyHistogram.measureMedianMillis(3, () -> loadGenerator.addOrdersAndWait(1))
                * 1000
                / itemCount);
        expectedJobCount += 3L * itemCount;
      }
    }
    harness.waitForCount(
        expectedJobCount, "select count(*) from report_executions where state = 'completed'");
  }
}
