package io.orderflow.system.scenario;

import static io.orderflow.system.support.AwaitSupport.TIMEOUT;
import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.JobContext;
import io.orderflow.client.JobFailedException;
import io.orderflow.client.JobHandler;
import io.orderflow.client.JobWorker;
import io.orderflow.client.StopReason;
import io.orderflow.testsupport.TestJobQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Tests the worker on the real broker. The tests write the engine's records themselves. */
class JobWorkerTest extends SystemTest {
  record Charge(int cents) {}

  record Receipt(int charged, String note) {}

  private final List<String> startedOrderIds = new CopyOnWriteArrayList<>();
  private final List<JobWorker> workers = new ArrayList<>();
  private final CountDownLatch slowJobLatch = new CountDownLatch(1);
  private TestJobQueue queue;

  @BeforeEach
  void createQueue() throws Exception {
    queue = new TestJobQueue(STACK.getBootstrapServers(), "charge", 2);
  }

  @AfterEach
  void stopWorkers() {
    workers.forEach(worker -> worker.requestStop(Duration.ZERO));
    workers.forEach(worker -> worker.stop(Duration.ZERO));
    queue.close();
  }

  @Test
  void everyOutcomeOfAHandlerBecomesAResult() {
    queue.sendToQueue("garbage", "not JSON".getBytes(UTF_8));
    queue.requestJob("typed", "charge", "{\"cents\": 5, \"other\": true}", null);
    queue.requestJob("fraction", "charge", "{\"cents\": 9.99}", null);
    queue.requestJob("expired", "charge", "{}", Instant.EPOCH);
    List.of("missing", "error", "busy", "oversized", "text").forEach(queue::requestJob);
    startWorker(
        4,
        job -> {
          job.appendLog("output");
          return switch (job.getRequest().orderId()) {
            case "error" -> throw new StackOverflowError();
            case "busy" ->
                throw JobFailedException.retryable("busy", "Try later.", Duration.ofMinutes(2));
            case "oversized" -> Map.of("text", "x".repeat(2_000_000));
            case "text" -> "no object";
            default -> new Receipt(job.getInput(Charge.class).cents(), null);
          };
        });

    Map<String, JsonNode> results = awaitResults(8);
    assertThat(results.get("typed").get("variables")).hasToString("{\"charged\":5,\"note\":null}");
    assertThat(results.get("typed").propertyNames()).contains("startedAt", "worker");
    assertFailure(results.get("fraction"), "invalid-input", false, "'cents'");
    assertFailure(results.get("missing"), "invalid-input", false, "'cents'");
    assertFailure(results.get("error"), "worker-error", true, "StackOverflowError");
    assertFailure(results.get("busy"), "busy", true, "Try later.");
    assertThat(results.get("busy").get("retryAfter").asString()).isEqualTo("PT2M");
    assertFailure(results.get("oversized"), "too-large", false, "the limit is 1000000");
    assertFailure(results.get("text"), "invalid-output", false, "'no object'");
    assertFailure(results.remove("expired"), "timeout", true, "deadline");
    assertThat(startedOrderIds).doesNotContain("expired");
    assertThat(results.values()).allMatch(result -> result.get("log").asString().equals("output"));
  }

  @Test
  void cancelledJobSendsHeartbeatsUntilItHasStopped() {
    var cleanup = new Semaphore(0);
    var stopReason = new AtomicReference<StopReason>();
    queue.requestJob("slow");
    startWorker(
        1,
        job -> {
          try {
            return awaitLatchIfSlow(job);
          } finally {
            stopReason.set(job.getStopReason());
            cleanup.acquireUninterruptibly();
            job.appendLog("cleaned up");
          }
        });
    waitUntilAsserted(() -> assertThat(startedOrderIds).contains("slow"));
    queue.requestJob("queued");
    queue.cancelJob("slow");
    queue.cancelJob("queued");

    assertFailure(awaitResults(1).get("queued"), "cancelled", false, "before it started");
    waitUntilAsserted(() -> assertThat(readEventTypes("slow")).containsExactly("job.heartbeat"));
    assertThat(stopReason).hasValue(StopReason.CANCELLED);
    cleanup.release();
    JsonNode result = awaitResults(2).get("slow");
    assertFailure(result, "cancelled", false, "has stopped");
    assertThat(result.get("log").asString()).isEqualTo("cleaned up");
    assertThat(readEventTypes("queued")).containsExactly("job.fail");
    assertThat(startedOrderIds).containsExactly("slow");
  }

  @Test
  void restartSkipsFinishedAndCancelledJobsAndRepeatsInterruptedOnes() {
    List.of("slow-cancelled", "slow-interrupted").forEach(queue::requestJob);
    List<String> fastIds = requestJobs("fast-", 40);
    JobWorker firstWorker = startWorker(3, this::awaitLatchIfSlow);
    awaitResults(40);
    firstWorker.stop(Duration.ZERO);
    assertThat(queue.readResults()).containsOnlyKeys(fastIds);
    queue.cancelJob("slow-cancelled");
    requestJobs("cancelled-", 10).forEach(queue::cancelJob);
    startedOrderIds.clear();

    startWorker(3, _ -> null);

    assertThat(awaitResults(52).get("slow-cancelled").get("code").asString())
        .isEqualTo("cancelled");
    assertThat(startedOrderIds).containsExactly("slow-interrupted");
  }

  @Test
  void requestRedeliveredWhileItsJobRunsIsNotStartedTwice() {
    queue.requestJob("slow");
    startWorker(4, this::awaitLatchIfSlow);
    waitUntilAsserted(() -> assertThat(startedOrderIds).contains("slow"));
    // Without a commit, the partition's next owner would request the running job again.
    String groupId = queue.getKafkaConfig().topics().prefix() + "workers.charge";
    try (Admin admin = Admin.create(queue.getKafkaConfig().producerProperties())) {
      waitUntilAsserted(() ->
          assertThat(admin.listConsumerGroupOffsets(groupId).partitionsToOffsetAndMetadata().get())
              .hasSize(2));
    }
    queue.requestJob("slow");
    requestJobs("later-", 8);
    awaitResults(8);
    slowJobLatch.countDown();

    awaitResults(9);
    assertThat(startedOrderIds).containsOnlyOnce("slow");
  }

  @Test
  void stoppingAllWorkersDuringAHandoverRepeatsNoJob() {
    requestJobs("slow-", 8);
    JobWorker firstWorker = startWorker(16, this::awaitLatchIfSlow);
    waitUntilAsserted(() -> assertThat(startedOrderIds).hasSize(8));
    firstWorker.requestStop(TIMEOUT);
    JobWorker secondWorker = startWorker(16, this::awaitLatchIfSlow);
    requestJobs("fast-", 8);
    awaitResults(8);
    secondWorker.stop(TIMEOUT);
    slowJobLatch.countDown();
    firstWorker.stop(TIMEOUT);

    requestJobs("last-", 8);
    startWorker(1, _ -> null);

    awaitResults(24);
    assertThat(startedOrderIds).hasSize(24).doesNotHaveDuplicates();
  }

  @Test
  void newOwnerRunsTheJobsThatTheFormerOwnerAbandons() {
    List<String> slowIds = requestJobs("slow-", 4);
    JobWorker firstWorker = startWorker(16, this::awaitLatchIfSlow);
    waitUntilAsserted(() -> assertThat(startedOrderIds).hasSize(4));
    firstWorker.requestStop(TIMEOUT);
    startWorker(16, _ -> null);
    List<String> fastIds = requestJobs("fast-", 8);
    assertThat(awaitResults(8)).containsOnlyKeys(fastIds);

    firstWorker.stop(Duration.ZERO);

    assertThat(awaitResults(12)).containsKeys(slowIds.toArray(String[]::new));
    assertThat(startedOrderIds).hasSize(16);
  }

  private JobWorker startWorker(int concurrency, JobHandler handler) {
    JobWorker worker =
        JobWorker.builder(queue.getKafkaConfig(), "charge")
            .setConcurrency(concurrency)
            .start(job -> {
              startedOrderIds.add(job.getRequest().orderId());
              return handler.handleJob(job);
            });
    workers.add(worker);
    return worker;
  }

  private Object awaitLatchIfSlow(JobContext job) throws InterruptedException {
    if (job.getRequest().orderId().startsWith("slow")) {
      slowJobLatch.await();
    }
    return null;
  }

  private List<String> requestJobs(String orderIdPrefix, int count) {
    List<String> orderIds = IntStream.range(0, count).mapToObj(i -> orderIdPrefix + i).toList();
    orderIds.forEach(queue::requestJob);
    return orderIds;
  }

  private Map<String, JsonNode> awaitResults(int count) {
    waitUntilAsserted(() -> assertThat(queue.readResults()).hasSize(count));
    return queue.readResults();
  }

  private List<String> readEventTypes(String orderId) {
    return queue.readEvents().stream()
        .filter(event -> event.get("orderId").asString().equals(orderId))
        .map(event -> event.get("type").asString())
        .distinct()
        .toList();
  }

  private static void assertFailure(JsonNode result, String code, boolean retry, String message) {
    assertThat(result.get("code").asString()).isEqualTo(code);
    assertThat(result.get("retry").asBoolean()).isEqualTo(retry);
    assertThat(result.get("message").asString()).contains(message);
  }
}
