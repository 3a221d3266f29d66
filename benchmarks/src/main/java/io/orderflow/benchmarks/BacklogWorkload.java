package io.orderflow.benchmarks;

import static java.util.Objects.requireNonNull;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.EventProducer;
import io.orderflow.benchmarks.harness.Installation;
import io.orderflow.benchmarks.harness.JarInstallation;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import io.orderflow.benchmarks.harness.LoadGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "backlog",
    description =
        "The order workload while 1,000,000 others wait, then the engine's return after kill -9. Each service is a process with 1 GiB of heap.")
final class BacklogWorkload extends Workload {
  @Option(names = "--waiting", description = "Default 1000000.")
  int waitingOrderCount = 1_000_000;

  private @Nullable JarInstallation installation;

  @Override
  Map<String, String> getWorkflows() {
    return Map.of("parked", "steps: [{await: never}]");
  }

  @Override
  Installation createInstallation(Path directory, Map<String, String> brokerOverrides)
      throws IOException {
    installation = new JarInstallation(directory, brokerOverrides);
    return installation;
  }

  @Override
  void runMeasurements(BenchmarkHarness harness) {
    EventProducer eventProducer = harness.createEventProducer(false);
    harness.startWorker(eventProducer, ORDER_JOBS);
    LoadGenerator loadGenerator = new LoadGenerator(harness, eventProducer, "order");
    recordResult("plainOrdersPerSecond", measureThroughput(loadGenerator));
    new LoadGenerator(harness, eventProducer, "parked").addWaitingOrders(waitingOrderCount);
    recordResult(
        "ordersPerSecond",
        loadGenerator.measureSaturatedThroughput(
            maxInFlight, warmupSeconds / 3, measurementSeconds));
    recordResult(
        "secondsAfterKill",
        LatencyHistogram.measureMillis(() -> {
          requireNonNull(installation).killAndRestartEngine();
          loadGenerator.addOrdersAndWait(100);
        })
            / 1000);
    results.put("orders", loadGenerator.verifyCounts(ORDER_JOBS.size()));
  }
}
