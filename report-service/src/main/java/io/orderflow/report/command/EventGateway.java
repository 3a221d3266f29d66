package io.orderflow.report.command;

import io.orderflow.client.EventResult;
import io.orderflow.client.OrderflowClient;
import io.orderflow.client.PendingEvent;
import io.orderflow.common.http.EventResponse;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.platform.kafka.KafkaClientFactory;
import io.orderflow.platform.security.CurrentUser;
import io.orderflow.report.error.ApiException;
import java.time.Duration;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * Authorizes events and sends them to the engine. All HTTP routes use it, so none can skip
 * authorization.
 */
@Component
public final class EventGateway implements AutoCloseable {
  /** Long enough for the slowest result of an engine that has no backlog. */
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(EventGateway.class);

  private final OrderflowClient client;
  private final TaskAuthorizer taskAuthorizer;
  private final ReadYourWritesTracker writeTracker;

  EventGateway(
      KafkaClientFactory clientFactory,
      TopicNames topics,
      TaskAuthorizer taskAuthorizer,
      ReadYourWritesTracker writeTracker) {
    this.client = new OrderflowClient(clientFactory.createClientConfig(topics));
    this.taskAuthorizer = taskAuthorizer;
    this.writeTracker = writeTracker;
  }

  /**
   * Sends {@code event} and waits up to {@code timeout} for the engine's result.
   *
   * @throws ApiException if {@code user} may not send the event, Kafka does not accept it, or the
   *     engine rejects it
   */
  public EventResponse submitEvent(OrderEvent event, CurrentUser user, Duration timeout) {
    authorizeEvent(event, user);
    try {
      PendingEvent pendingEvent = client.sendEvent(event);
      return pendingEvent
          .awaitResult(timeout)
          .map(result -> toResponse(event.toRecordKey(), pendingEvent.getEventId(), result, user))
          .orElseGet(() ->
              new EventResponse(EventResponse.Status.PENDING, pendingEvent.getEventId(), null));
    } catch (RecordTooLargeException _) {
      throw createRejectionException(
          RejectionCode.TOO_LARGE, "The event exceeds Kafka's maximum record size.", event);
    } catch (KafkaException e) {
      LOG.warn("Failed to send an event to Kafka: {}", e.toString());
      throw new ApiException(
          HttpStatus.SERVICE_UNAVAILABLE,
          "Kafka did not confirm the event. It is safe to send it again.");
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private void authorizeEvent(OrderEvent event, CurrentUser user) {
    String denialReason =
        switch (event) {
          case OrderEvent.ForTask forTask -> taskAuthorizer.findDenialReason(forTask, user);
          case OrderEvent.ForOrder _,
              OrderEvent.ForJob _,
              OrderEvent.RedeliverQueue _,
              OrderEvent.AcceptGaps _ ->
              user.isOperator() ? null : "This event requires the role operator.";
        };
    if (denialReason != null) {
      throw createRejectionException(RejectionCode.NOT_ALLOWED, denialReason, event);
    }
  }

  private EventResponse toResponse(
      String key, String eventId, EventResult result, CurrentUser user) {
    return switch (result) {
      case EventResult.Rejected(var rejection) ->
          throw ApiException.fromRejection(
              rejection.code().withMessage(rejection.message()), rejection.orderId(), eventId);
      case EventResult.Applied applied -> {
        writeTracker.recordWrite(key, applied);
        yield new EventResponse(
            EventResponse.Status.APPLIED, eventId, user.isViewer() ? applied.transition() : null);
      }
    };
  }

  private static ApiException createRejectionException(
      RejectionCode code, String message, OrderEvent event) {
    String orderId = event instanceof OrderEvent.ForOrder forOrder ? forOrder.orderId() : null;
    return ApiException.fromRejection(code.withMessage(message), orderId, event.eventId());
  }
}
