package io.orderflow.benchmarks;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.Installation;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine.Command;

@Command(
    name = "commands",
    description = "The start of dev, its CPU when idle, and the client commands.")
final class CommandsWorkload extends Workload {
  private double startupMillis;

  @Override
  Installation createInstallation(Path directory, Map<String, String> brokerOverrides)
      throws IOException {
    long startNanos = System.nanoTime();
    Installation installation = super.createInstallation(directory, brokerOverrides);
    startupMillis = (System.nanoTime() - startNanos) / 1e6;
    return installation;
  }

  @Override
  void runMeasurements(BenchmarkHarness harness) throws InterruptedException {
    recordResult("readySeconds", startupMillis / 1000);
    var orderCount = new AtomicInteger();
    recordResult(
        "orderAddMs",
        LatencyHistogram.measureMedianMillis(
            9,
            () ->
                harness.runCommand(
                    "order", "add", "--workflow", "order", "o" + orderCount.incrementAndGet())));
    harness.waitForCount(orderCount.get(), "select count(*) from report_triggers");
    recordResult(
        "orderShowMs",
        LatencyHistogram.measureMedianMillis(9, () -> harness.runCommand("order", "show", "o1")));
    recordResult(
        "reportMs",
        LatencyHistogram.measureMedianMillis(
            9, () -> harness.runCommand("report", "running", "--kind", "all")));
    recordResult(
        "latecomersMs",
        LatencyHistogram.measureMedianMillis(9, () -> harness.runCommand("latecomers")));

    Thread.sleep(warmupSeconds * 1000L);
    Duration initialCpuTime = harness.getCpuTime();
    Thread.sleep(measurementSeconds * 1000L);
    recordResult(
        "idlePercentOfACore",
        harness.getCpuTime().minus(initialCpuTime).toMillis() / (measurementSeconds * 10.0));
  }
}
