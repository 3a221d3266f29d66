package io.orderflow.benchmarks;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.EventProducer;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import io.orderflow.benchmarks.harness.LatencyRecorder;
import io.orderflow.benchmarks.harness.LoadGenerator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "order",
    description = "Throughput of four jobs with a join, then the latency of a lone order.")
final class OrderWorkload extends Workload {
  @Option(
      names = "--foreign-partitioner",
      description = "Producer and worker place their records as librdkafka does.")
  boolean foreignPartitioner;

  @Override
  void runMeasurements(BenchmarkHarness harness) {
    EventProducer eventProducer = harness.createEventProducer(foreignPartitioner);
    harness.startWorker(eventProducer, ORDER_JOBS);
    LoadGenerator loadGenerator = new LoadGenerator(harness, eventProducer, "order");
    recordResult("ordersPerSecond", measureThroughput(loadGenerator));
    recordResult("residentMiB", harness.getResidentBytes() / (double) (1 << 20));

    try (var latencyRecorder = new LatencyRecorder(harness, loadGenerator)) {
      // Warm up the commit path. Full load makes too few commits for the JIT to compile it.
      latencyRecorder.measureSequentially(warmupSeconds);
      LatencyHistogram sequentialLatency = latencyRecorder.measureSequentially(10);
      recordResult("p50Ms", sequentialLatency.getPercentileMillis(50));
      recordResult("p99Ms", sequentialLatency.getPercentileMillis(99));
    }
    results.put("orders", loadGenerator.verifyCounts(ORDER_JOBS.size()));
  }
}
