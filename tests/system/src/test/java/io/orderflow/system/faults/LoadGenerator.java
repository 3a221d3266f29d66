package io.orderflow.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.JobWorker;
import io.orderflow.client.KafkaClientConfig;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import tools.jackson.databind.node.ObjectNode;

/**
 * Simulates external clients: a producer that adds orders, some of them twice, and a worker for all
 * jobs. The worker cancels the order of each {@link #HANGING_JOB} while that job runs.
 */
final class LoadGenerator implements AutoCloseable {
  static final String QUEUE = "work";
  static final String STUCK_ID_PREFIX = "stuck-";
  static final String CANCELLED_ID_PREFIX = "cancelled-";
  static final String HANGING_JOB = "hang";

  private static final int MAX_OPEN_BATCHES = 20;
  private static final List<String> COUNTRIES = List.of("DE", "FR", "NO");

  private final TopicNames topics;
  private final Random random;
  private final Producer<String, byte[]> producer;
  private final JobWorker worker;
  private final ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor();
  private final Set<String> acknowledgedIds = ConcurrentHashMap.newKeySet();
  private final Set<String> pickedParcelIds = ConcurrentHashMap.newKeySet();
  private int batchCount;

  LoadGenerator(KafkaClientConfig kafkaConfig, long seed) {
    topics = kafkaConfig.topics();
    random = new Random(seed);
    producer =
        kafkaConfig.createProducer(Map.of("delivery.timeout.ms", 600_000, "max.block.ms", 600_000));
    worker = JobWorker.builder(kafkaConfig, QUEUE).start(job -> handleJob(job.getRequest()));
  }

  void start() {
    var _ =
        scheduler.scheduleWithFixedDelay(this::addBatchIfBelowLimit, 0, 200, TimeUnit.MILLISECONDS);
  }

  /** Stops adding orders and returns the ids of all that Kafka has acknowledged. */
  Set<String> stop() throws InterruptedException {
    scheduler.shutdown();
    assertThat(scheduler.awaitTermination(10, TimeUnit.MINUTES)).isTrue();
    producer.flush();
    return Set.copyOf(acknowledgedIds);
  }

  /**
   * Adds one order of each workflow. Every twentieth {@code watched/order} never ends by itself.
   */
  void addBatch() {
    int batchIndex = batchCount++;
    addOrder(
        "parcel-" + batchIndex,
        "flow/parcel",
        Json.createObject().put("country", Fault.pickRandom(COUNTRIES, random)));
    addOrder("left-" + batchIndex, "pair/left", Json.createObject().put("pair", "p" + batchIndex));
    addOrder(
        "right-" + batchIndex, "pair/right", Json.createObject().put("pair", "p" + batchIndex));
    boolean stuck = batchIndex % 20 == 0;
    addOrder(
        (stuck ? STUCK_ID_PREFIX : "healthy-") + batchIndex,
        "watched/order",
        Json.createObject().put("stuck", stuck));
  }

  @Override
  public void close() {
    scheduler.shutdownNow();
    worker.stop(Duration.ZERO);
    producer.close(Duration.ZERO);
  }

  private void addOrder(String orderId, String workflow, ObjectNode variables) {
    byte[] event = Json.serialize(OrderEvent.Add.of(orderId, workflow, variables));
    int copyCount = random.nextInt(10) == 0 ? 2 : 1;
    for (int copy = 0; copy < copyCount; copy++) {
      String key = random.nextBoolean() ? orderId : "another partitioner " + random.nextInt();
      var _ =
          producer.send(
              new ProducerRecord<>(topics.getOrderEventsTopic(), key, event),
              (_, failure) -> {
                if (failure == null) {
                  acknowledgedIds.add(orderId);
                }
              });
    }
  }

  /**
   * Applies backpressure, so that a slow machine does not build up a backlog that it can never
   * process.
   */
  private void addBatchIfBelowLimit() {
    if (batchCount - pickedParcelIds.size() < MAX_OPEN_BATCHES) {
      if (batchCount % 10 == 0) {
        addOrder(CANCELLED_ID_PREFIX + batchCount, "flow/cancellable", Json.createObject());
      }
      addBatch();
    }
  }

  private void cancelOrderAndAwaitInterrupt(String orderId) throws InterruptedException {
    byte[] event = Json.serialize(new OrderEvent.Cancel(orderId, null, null));
    var _ = producer.send(new ProducerRecord<>(topics.getOrderEventsTopic(), orderId, event));
    Thread.sleep(Duration.ofHours(1));
  }

  private OrderEvent.JobResult handleJob(JobRequest request) throws InterruptedException {
    if (request.job().equals(HANGING_JOB)) {
      cancelOrderAndAwaitInterrupt(request.orderId());
    }
    if (request.job().equals("pick")) {
      pickedParcelIds.add(request.orderId());
    }
    return (request.job().equals("flaky") && request.attempt() == 1)
        ? request.createFailEvent("busy", "Try again.", true)
        : request.createCompleteEvent(null);
  }
}
