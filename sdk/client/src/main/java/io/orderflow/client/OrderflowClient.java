package io.orderflow.client;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends order events and receives their results. Thread-safe; one instance serves an application.
 *
 * <p>Each future completes with the event's transition. It fails with {@link
 * EventRejectedException} if the engine rejects the event, with {@link KafkaException} if Kafka did
 * not confirm it, and with {@link java.util.concurrent.TimeoutException} if Kafka has stored it but
 * the engine has not responded within the result timeout; the engine will still process it.
 *
 * <p>A {@code variables} parameter takes a record, a map, an {@code ObjectNode} or null.
 */
public final class OrderflowClient implements AutoCloseable {
  static final Duration KAFKA_TIMEOUT = Duration.ofSeconds(15);

  private static final Duration DEFAULT_RESULT_TIMEOUT = Duration.ofSeconds(30);

  private final Duration resultTimeout;
  private final TopicNames topics;
  private final Producer<String, byte[]> producer;
  private final EventResultListener resultListener;

  /** Creates the client. Kafka does not have to be reachable yet. */
  public OrderflowClient(KafkaClientConfig kafka) {
    this(kafka, DEFAULT_RESULT_TIMEOUT);
  }

  /** Creates a client whose futures wait up to {@code resultTimeout} for the engine. */
  public OrderflowClient(KafkaClientConfig kafka, Duration resultTimeout) {
    this.resultTimeout = resultTimeout;
    int timeoutMs = (int) KAFKA_TIMEOUT.toMillis();
    this.topics = kafka.topics();
    this.resultListener = new EventResultListener(kafka);
    this.producer =
        kafka.createProducer(
            Map.of(
                "linger.ms",
                0,
                "max.block.ms",
                timeoutMs,
                "request.timeout.ms",
                timeoutMs,
                "delivery.timeout.ms",
                2 * timeoutMs));
  }

  /** Starts the order {@code orderId} in {@code workflow}. */
  public CompletableFuture<EventResult.Applied> addOrder(
      String orderId, String workflow, @Nullable Object variables) {
    return submitEvent(OrderEvent.Add.of(orderId, workflow, VariableMapper.toVariables(variables)));
  }

  /** Sends the signal {@code name}, which an {@code await} step receives. */
  public CompletableFuture<EventResult.Applied> signalOrder(
      String orderId, String name, @Nullable Object variables) {
    return submitEvent(
        new OrderEvent.Signal(orderId, null, name, VariableMapper.toVariables(variables)));
  }

  public CompletableFuture<EventResult.Applied> suspendOrder(String orderId) {
    return submitEvent(new OrderEvent.Suspend(orderId, null));
  }

  public CompletableFuture<EventResult.Applied> resumeOrder(String orderId) {
    return submitEvent(new OrderEvent.Resume(orderId, null));
  }

  /** Cancels an order. The transition is {@code order.terminating} if it must wait for its jobs. */
  public CompletableFuture<EventResult.Applied> cancelOrder(
      String orderId, @Nullable String reason) {
    return submitEvent(new OrderEvent.Cancel(orderId, null, reason));
  }

  /** Deletes an order. The transition is {@code order.terminating} if it must wait for its jobs. */
  public CompletableFuture<EventResult.Applied> deleteOrder(
      String orderId, @Nullable String reason) {
    return submitEvent(new OrderEvent.Delete(orderId, null, reason, null, null));
  }

  /** Completes a job whose handler has called {@link JobContext#deferResult}. */
  public CompletableFuture<EventResult.Applied> completeJob(
      String orderId, String jobId, @Nullable Object variables) {
    return submitEvent(
        new OrderEvent.CompleteJob(orderId, null, jobId, VariableMapper.toVariables(variables)));
  }

  public CompletableFuture<EventResult.Applied> completeTask(
      String orderId, String taskId, String user, @Nullable Object variables) {
    return submitEvent(
        new OrderEvent.CompleteTask(
            orderId, null, taskId, user, VariableMapper.toVariables(variables)));
  }

  /** Sends any {@code event}. It blocks for up to 15 s while Kafka is unreachable. */
  public CompletableFuture<EventResult.Applied> submitEvent(OrderEvent event) {
    try {
      return sendEvent(event).toFuture(resultTimeout);
    } catch (KafkaException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Sends {@code event}, with a generated {@code eventId} if it has none. The caller must call
   * {@link PendingEvent#awaitResult}, either immediately or after sending more events.
   *
   * @throws KafkaException if Kafka is unreachable or the topics do not exist
   */
  public PendingEvent sendEvent(OrderEvent event) {
    String eventId = requireNonNullElse(event.eventId(), UUID.randomUUID().toString());
    ObjectNode json = Json.MAPPER.valueToTree(event);
    byte[] value = Json.serialize(json.put("eventId", eventId));
    CompletableFuture<Optional<EventResult>> resultFuture =
        resultListener.registerPendingResult(event.toRecordKey(), eventId);
    var sendFuture = new CompletableFuture<Void>();
    try {
      var _ =
          producer.send(
              new ProducerRecord<>(topics.getOrderEventsTopic(), event.toRecordKey(), value),
              (_, failure) -> {
                if (failure == null) {
                  sendFuture.complete(null);
                } else {
                  sendFuture.completeExceptionally(failure);
                }
              });
    } catch (KafkaException e) {
      sendFuture.completeExceptionally(e);
    }
    return new PendingEvent(eventId, sendFuture, resultFuture);
  }

  @Override
  public void close() {
    resultListener.close();
    producer.close(Duration.ofSeconds(1));
  }
}
