package io.orderflow.cli.demo;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobWorker;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The job workers of the example shop. Each job takes a random time around its own mean. */
final class DemoWorkers {
  private static final int CONCURRENCY = 64;
  private static final Map<String, Integer> MEAN_MILLIS_BY_JOB =
      Map.of(
          "reserve-stock", 120,
          "score-fraud", 300,
          "confirm-order", 30,
          "declare-customs", 60,
          "sum-sales", 200,
          "count-stock", 900,
          "post-ledger", 150);

  private DemoWorkers() {}

  static JobWorker start(KafkaClientConfig kafkaConfig) {
    return JobWorker.builder(kafkaConfig, "reserve-stock")
        .addQueues(MEAN_MILLIS_BY_JOB.keySet())
        .setGroupName("demo")
        .setConcurrency(CONCURRENCY)
        .start(DemoWorkers::handleJob);
  }

  private static OrderEvent.@Nullable JobResult handleJob(JobContext job)
      throws InterruptedException {
    JobRequest request = job.getRequest();
    int meanMillis = MEAN_MILLIS_BY_JOB.getOrDefault(request.job(), 100);
    Thread.sleep(ThreadLocalRandom.current().nextInt(meanMillis / 2, meanMillis * 3 / 2));
    JsonNode variables = requireNonNullElse(request.variables(), Json.createObject());
    OrderScenario scenario = OrderScenario.of(variables.at("/order/number").asString(""));
    return switch (request.job()) {
      case "reserve-stock" -> reserveStock(job, scenario);
      case "score-fraud" ->
          request.createCompleteEvent(
              Json.createObject()
                  .put(
                      "score",
                      scenario == OrderScenario.REVIEWED || scenario == OrderScenario.REJECTED
                          ? 90
                          : 10));
      default -> request.createCompleteEvent(null);
    };
  }

  private static OrderEvent.@Nullable JobResult reserveStock(
      JobContext job, OrderScenario scenario) {
    JobRequest request = job.getRequest();
    if (scenario == OrderScenario.RETRIED && request.attempt() == 1) {
      return request.createFailEvent("busy", "The warehouse system is busy.", true);
    }
    if (scenario == OrderScenario.JOB_UNANSWERED) {
      job.deferResult();
    }
    return request.createCompleteEvent(null);
  }
}
