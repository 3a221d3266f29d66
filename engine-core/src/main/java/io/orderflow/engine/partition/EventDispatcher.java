package io.orderflow.engine.partition;

import io.orderflow.common.message.OrderEvent;
import java.time.Instant;

/** Decodes each event, and passes it to its handler on the partitions that it concerns. */
final class EventDispatcher {
  private final BatchingMessageSender messageSender;
  private final EventValidator eventValidator;
  private final OrderEventDispatcher orderEvents;
  private final BroadcastEventHandler broadcastEvents;

  EventDispatcher(
      BatchingMessageSender messageSender,
      EventValidator eventValidator,
      OrderEventDispatcher orderEvents,
      BroadcastEventHandler broadcastEvents) {
    this.messageSender = messageSender;
    this.eventValidator = eventValidator;
    this.orderEvents = orderEvents;
    this.broadcastEvents = broadcastEvents;
  }

  void handleRecord(InputRecord inputRecord, Instant now) {
    OrderEvent event = eventValidator.decodeOrReject(inputRecord, now);
    if (event == null) {
      return;
    }
    if (!(event instanceof OrderEvent.ForOrder)) {
      messageSender.sendToOthers(new RoutingMessage.ForwardEvent(inputRecord));
    } else if (!messageSender.isLocal(event.toRecordKey())) {
      messageSender.send(event.toRecordKey(), new RoutingMessage.ForwardEvent(inputRecord));
      return;
    }
    dispatchEvent(event, inputRecord, now);
  }

  void handleForwardedRecord(InputRecord inputRecord, Instant now) {
    OrderEvent event = eventValidator.decodeOrReject(inputRecord, now);
    if (event != null) {
      dispatchEvent(event, inputRecord, now);
    }
  }

  private void dispatchEvent(OrderEvent event, InputRecord inputRecord, Instant now) {
    switch (event) {
      case OrderEvent.ForOrder orderEvent ->
          orderEvents.acceptOrderEvent(orderEvent, inputRecord, now);
      case OrderEvent.ForJob jobEvent ->
          broadcastEvents.applyJobStopEvent(jobEvent, inputRecord, now);
      case OrderEvent.RedeliverQueue redelivery ->
          broadcastEvents.redeliverQueue(redelivery, inputRecord, now);
      case OrderEvent.AcceptGaps acceptance ->
          broadcastEvents.acceptGaps(acceptance, inputRecord, now);
    }
  }
}
