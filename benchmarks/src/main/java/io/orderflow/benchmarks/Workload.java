package io.orderflow.benchmarks;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.DevInstallation;
import io.orderflow.benchmarks.harness.Installation;
import io.orderflow.benchmarks.harness.LoadGenerator;
import io.orderflow.common.message.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** Runs a benchmark on a new installation, and prints the results as one line of JSON. */
abstract class Workload implements Callable<Integer> {
  static final String ORDER_STEPS = "[{job: a}, {parallel: [{job: b}, {job: c}]}, {job: d}]";
  static final List<String> ORDER_JOBS = List.of("a", "b", "c", "d");

  /** The delay between a load change on a warmed-up installation and its measurement. */
  static final int STABILIZATION_SECONDS = 10;

  @Option(
      names = "--warm",
      paramLabel = "SECONDS",
      description = "Under full load, before measuring. Default 60.")
  int warmupSeconds = 60;

  @Option(names = "--seconds", description = "Of each measurement. Default 20.")
  int measurementSeconds = 20;

  @Option(
      names = "--in-flight",
      description = "Orders added but not yet in PostgreSQL, under full load. Default 12000.")
  int maxInFlight = 12_000;

  @Option(names = "--syncing-broker", description = "The broker syncs every append to disk.")
  boolean syncingBroker;

  final ObjectNode results = Json.createObject();

  abstract void runMeasurements(BenchmarkHarness harness) throws Exception;

  /** Returns the sources of the workflows to deploy in addition to {@code order}, by name. */
  Map<String, String> getWorkflows() {
    return Map.of();
  }

  Installation createInstallation(Path directory, Map<String, String> brokerOverrides)
      throws IOException {
    return new DevInstallation(directory, brokerOverrides);
  }

  @Override
  public final Integer call() throws Exception {
    Map<String, String> workflows = new HashMap<>(getWorkflows());
    workflows.put("order", "steps: " + ORDER_STEPS);
    try (var harness = new BenchmarkHarness()) {
      Path directory = harness.createWorkDirectory(workflows);
      harness.attachInstallation(
          createInstallation(
              directory, syncingBroker ? Map.of("log.flush.interval.messages", "1") : Map.of()));
      runMeasurements(harness);
    }
    System.out.println(results);
    return 0;
  }

  /**
   * Records {@code value}, rounded to at most two decimal places, and prints it to standard error.
   */
  final void recordResult(String name, double value) {
    results.put(
        name,
        BigDecimal.valueOf(value)
            .setScale(value >= 100 ? 0 : value >= 10 ? 1 : 2, RoundingMode.HALF_UP));
    System.err.println(name + ": " + results.get(name));
  }

  /** Returns the orders per second under full load, after the warm-up. */
  final double measureThroughput(LoadGenerator loadGenerator) {
    return loadGenerator.measureSaturatedThroughput(maxInFlight, warmupSeconds, measurementSeconds);
  }
}
