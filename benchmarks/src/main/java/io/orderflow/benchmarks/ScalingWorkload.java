package io.orderflow.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.orderflow.benchmarks.harness.BenchmarkHarness;
import io.orderflow.benchmarks.harness.EventProducer;
import io.orderflow.benchmarks.harness.LatencyHistogram;
import io.orderflow.benchmarks.harness.LoadGenerator;
import io.orderflow.benchmarks.harness.ServiceClient;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "shapes",
    description = "Other inputs and interfaces, each at a typical size and at ten times that.")
final class ScalingWorkload extends Workload {
  private static final List<Integer> SCALES = List.of(1, 10);

  private enum Scenario {
    VARIABLES,
    STEPS,
    WORKFLOWS,
    PROGRAM,
    SQL,
    MAIL,
    POSTS
  }

  @Option(names = "--only", split = ",", description = "Of ${COMPLETION-CANDIDATES}. Default all.")
  private List<Scenario> scenarios = List.of(Scenario.values());

  private final AtomicInteger orderIdCounter = new AtomicInteger();

  @Override
  Map<String, String> getWorkflows() {
    Map<String, String> workflows = new HashMap<>();
    for (int scale : SCALES) {
      workflows.put("steps" + 200 * scale, "steps: [" + "{job: a}, ".repeat(200 * scale) + "]");
    }
    IntStream.range(0, 1000)
        .forEach(number -> workflows.put("many" + number, "steps: " + ORDER_STEPS));
    workflows.put("large", "steps: " + ORDER_STEPS);
    workflows.put("posted", "steps: [{noop: {}}]");
    workflows.put("program", "steps: [{job: program}]");
    workflows.put(
        "sql",
        "steps: [{sql: 'select ${amount}::numeric * 2', datasource: default, into: twice, as: value}]");
    workflows.put(
        "mail",
        "steps: [{email: {to: shop@localhost, subject: 'Order ${orderId}', body: Thank you.}}]");
    return workflows;
  }

  @Override
  void runMeasurements(BenchmarkHarness harness) {
    EventProducer eventProducer = harness.createEventProducer(false);
    harness.startWorker(eventProducer, ORDER_JOBS);
    recordResult(
        "plainOrdersPerSecond",
        measureThroughput(new LoadGenerator(harness, eventProducer, "order")));
    for (Scenario scenario : scenarios) {
      switch (scenario) {
        case VARIABLES -> measureLargeVariables(harness, eventProducer);
        case STEPS -> measureLongWorkflows(harness, eventProducer);
        case WORKFLOWS -> measureManyWorkflows(harness, eventProducer);
        case PROGRAM -> {
          harness.runCommandInBackground(
              "worker", "--job", "program", "--concurrency", "4", "--", "true");
          measureSingleStep(new LoadGenerator(harness, eventProducer, "program"), "program");
        }
        case SQL -> measureSingleStep(new LoadGenerator(harness, eventProducer, "sql"), "sql");
        case MAIL -> measureSingleStep(new LoadGenerator(harness, eventProducer, "mail"), "mail");
        case POSTS -> measureHttpPosts(harness.createServiceClient());
      }
    }
  }

  private void measureLargeVariables(BenchmarkHarness harness, EventProducer eventProducer) {
    var variables = new AtomicReference<>(createOrderLines(10 * 1024));
    LoadGenerator loadGenerator =
        new LoadGenerator(harness, eventProducer, "large", _ -> requireNonNull(variables.get()));
    loadGenerator.addOrdersAndWait(1000);
    for (int scale : SCALES) {
      variables.set(createOrderLines(50 * 1024 * scale - 1024));
      measureRate("ordersOf" + 50 * scale + "KiB", 1000 / scale, loadGenerator::addOrdersAndWait);
    }
    loadGenerator.verifyCounts(ORDER_JOBS.size());
  }

  /**
   * Uses the same number of orders in flight for both workflow lengths, because each step is a
   * round trip.
   */
  private void measureLongWorkflows(BenchmarkHarness harness, EventProducer eventProducer) {
    int orderCount = 200;
    for (int scale : SCALES) {
      int stepCount = 200 * scale;
      LoadGenerator loadGenerator = new LoadGenerator(harness, eventProducer, "steps" + stepCount);
      measureRate(
          "stepsInWorkflowsOf" + stepCount,
          orderCount * stepCount,
          _ -> loadGenerator.addOrdersAndWait(orderCount));
      loadGenerator.verifyCounts(stepCount);
    }
  }

  private void measureManyWorkflows(BenchmarkHarness harness, EventProducer eventProducer) {
    var sentCount = new AtomicInteger();
    for (int workflowCount : List.of(100, 1000)) {
      measureRate(
          "ordersOver" + workflowCount + "Workflows",
          40_000,
          count -> {
            for (int i = 0; i < count; i++) {
              eventProducer.sendEvent(
                  OrderEvent.Add.of(
                      "m" + sentCount.incrementAndGet(), "many" + i % workflowCount, null));
            }
            harness.waitForCount(
                sentCount.get(),
                "select sum(runs) from report_workflow_durations where workflow like 'many%'");
          });
    }
  }

  private void measureSingleStep(LoadGenerator loadGenerator, String name) {
    loadGenerator.addOrdersAndWait(500);
    SCALES.forEach(scale ->
        measureRate(name + "StepsOf" + 500 * scale, 500 * scale, loadGenerator::addOrdersAndWait));
    loadGenerator.verifyCounts(1);
  }

  private void measureHttpPosts(ServiceClient serviceClient) {
    postOrders(serviceClient, 1000);
    SCALES.forEach(scale ->
        measureRate(
            "postsOf" + 1000 * scale, 1000 * scale, count -> postOrders(serviceClient, count)));
  }

  private void measureRate(String name, int count, IntConsumer action) {
    recordResult(
        name + "PerSecond",
        count * 1000 / LatencyHistogram.measureMillis(() -> action.accept(count)));
  }

  /**
   * Posts {@code count} orders from 16 concurrent clients, each of which waits for the engine's
   * result.
   */
  private void postOrders(ServiceClient serviceClient, int count) {
    int lastId = orderIdCounter.get() + count;
    Runnable clientTask =
        () -> {
          for (int id = orderIdCounter.incrementAndGet();
              id <= lastId;
              id = orderIdCounter.incrementAndGet()) {
            serviceClient.sendPost(
                "/api/order-events",
                new String(Json.serialize(OrderEvent.Add.of("p" + id, "posted", null)), UTF_8));
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(clientTask, task -> new Thread(task).start()))
        .limit(16)
        .toList()
        .forEach(CompletableFuture::join);
  }

  private static ObjectNode createOrderLines(int sizeBytes) {
    ObjectNode variables = Json.createObject();
    ArrayNode lines = variables.putArray("lines");
    var random = new Random(sizeBytes);
    // Each line is 64 bytes of JSON.
    for (int line = 0; line < sizeBytes / 64; line++) {
      lines
          .addObject()
          .put("sku", new UUID(random.nextLong(), random.nextLong()).toString())
          .put("quantity", 1000 + random.nextInt(9000));
    }
    return variables;
  }
}
