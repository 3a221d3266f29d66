package io.orderflow.benchmarks;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.EventProducer;
import io.orderflow.benchmarks.harness.LatencyRecorder;
import io.orderflow.benchmarks.harness.LoadGenerator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "rates", description = "Latency of the order workload at fixed rates, open loop.")
final class RatesWorkload extends Workload {
  @Option(
      names = "--rates",
      split = ",",
      description = "Orders a second. Default 3000,1000,200,20.")
  List<Integer> rates = List.of(3000, 1000, 200, 20);

  @Override
  void runMeasurements(BenchmarkHarness harness) {
    EventProducer eventProducer = harness.createEventProducer(false);
    harness.startWorker(eventProducer, ORDER_JOBS);
    LoadGenerator loadGenerator = new LoadGenerator(harness, eventProducer, "order");
    loadGenerator.measureSaturatedThroughput(maxInFlight, 0, warmupSeconds);
    try (var latencyRecorder = new LatencyRecorder(harness, loadGenerator)) {
      // Warm up the commit path. Full load makes too few commits for the JIT to compile it.
      latencyRecorder.measureAtRate(rates.getFirst(), warmupSeconds);
      for (int rate : rates) {
        latencyRecorder.measureAtRate(rate, STABILIZATION_SECONDS);
        LatencyRecorder.Latencies latencies =
            latencyRecorder.measureAtRate(rate, measurementSeconds);
        recordResult("p50MsAt" + rate, latencies.transitionLatency().getPercentileMillis(50));
        recordResult("p99MsAt" + rate, latencies.transitionLatency().getPercentileMillis(99));
        recordResult("rowP99MsAt" + rate, latencies.rowLatency().getPercentileMillis(99));
      }
    }
    results.put("orders", loadGenerator.verifyCounts(ORDER_JOBS.size()));
  }
}
