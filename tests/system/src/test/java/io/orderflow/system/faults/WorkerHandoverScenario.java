package io.orderflow.system.faults;

import static io.orderflow.system.support.AwaitSupport.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.JobWorker;
import io.orderflow.client.OrderflowClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/**
 * Scales a worker out, in and to zero while 12 slow jobs are open, and asserts that every job
 * starts exactly once and that no partition waits for the slow jobs.
 */
final class WorkerHandoverScenario implements AutoCloseable {
  static final String QUEUE = "handover";
  static final String SLOW_ID_PREFIX = "handover-slow-";

  private final TestCluster cluster;
  private final OrderflowClient client;
  private final Path firstStartsFile;
  private final Path secondStartsFile;
  private final Path releaseFile;
  private final JvmProcess firstWorker;
  private final JvmProcess secondWorker;
  private final List<String> addedOrderIds = new ArrayList<>();
  private final List<String> lastWorkerStarts = new CopyOnWriteArrayList<>();

  /** Starts both processes, so that they boot with the services. The second one stays idle. */
  WorkerHandoverScenario(TestCluster cluster) throws IOException {
    this.cluster = cluster;
    client = new OrderflowClient(cluster.createKafkaConfig(), TestCluster.TIMEOUT);
    firstStartsFile = Files.createFile(cluster.dataDirectory.resolve("first-worker-starts"));
    secondStartsFile = cluster.dataDirectory.resolve("second-worker-starts");
    releaseFile = cluster.dataDirectory.resolve("release-slow-jobs");
    firstWorker = createWorkerProcess("worker-1", firstStartsFile);
    secondWorker = createWorkerProcess("worker-2", secondStartsFile);
    firstWorker.start();
    secondWorker.start();
  }

  void run() throws Exception {
    addOrders(SLOW_ID_PREFIX, 12);
    addOrders("handover-", 100);
    awaitAllJobsStarted();

    Files.createFile(secondStartsFile);
    TestCluster.waitUntil(
        "the second worker takes jobs",
        () -> {
          addOrders("handover-", 10);
          return Files.size(secondStartsFile) > 0;
        });
    firstWorker.sendTerminationSignal();
    addOrders("handover-", 50);
    awaitAllJobsStarted();
    firstWorker.requireAlive();

    Files.createFile(releaseFile);
    firstWorker.stop();
    secondWorker.stop();

    // With a concurrency of 1, any repeated job would start before these.
    addOrders("handover-", 40);
    try (var _ =
        JobWorker.builder(cluster.createKafkaConfig(), QUEUE)
            .setConcurrency(1)
            .start(job -> {
              lastWorkerStarts.add(job.getRequest().orderId());
              return null;
            })) {
      awaitAllJobsStarted();
    }
    assertThat(readStartedOrderIds()).containsExactlyInAnyOrderElementsOf(addedOrderIds);
  }

  @Override
  public void close() {
    firstWorker.kill();
    secondWorker.kill();
    client.close();
  }

  private JvmProcess createWorkerProcess(String name, Path startsFile) throws IOException {
    return cluster.createProcess(
        name,
        WorkerProcess.class,
        cluster.writeClientProperties().toString(),
        startsFile.toString(),
        releaseFile.toString());
  }

  private void addOrders(String idPrefix, int count) {
    List<String> orderIds =
        IntStream.range(addedOrderIds.size(), addedOrderIds.size() + count)
            .mapToObj(index -> idPrefix + index)
            .toList();
    addedOrderIds.addAll(orderIds);
    orderIds.stream()
        .map(orderId -> client.addOrder(orderId, "flow/handover", null))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private void awaitAllJobsStarted() {
    waitUntilAsserted(() -> assertThat(readStartedOrderIds()).containsAll(addedOrderIds));
  }

  private List<String> readStartedOrderIds() throws IOException {
    List<String> orderIds = new ArrayList<>(lastWorkerStarts);
    orderIds.addAll(Files.readAllLines(firstStartsFile));
    if (Files.exists(secondStartsFile)) {
      orderIds.addAll(Files.readAllLines(secondStartsFile));
    }
    return orderIds;
  }
}
