package io.orderflow.engine.partition;

import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.RejectionReason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Decodes input records, and publishes the rejections of events. */
final class EventValidator {
  /** Leaves room to forward an event, or to store it, within the topics' limit of 8 MiB. */
  private static final int MAX_EVENT_BYTES = 7 << 20;

  private final EventDecoder decoder;
  private final OutputBuffer outputs;

  EventValidator(PartitionConfig config, OutputBuffer outputs) {
    this.decoder = new EventDecoder(config.limits().maxJsonDepth(), config.maxIdLength());
    this.outputs = outputs;
  }

  /**
   * Returns the decoded event, or publishes a rejection and returns null if {@code inputRecord} is
   * invalid.
   */
  @Nullable OrderEvent decodeOrReject(InputRecord inputRecord, Instant now) {
    return switch (decodeValue(inputRecord.value())) {
      case EventDecoder.Valid valid -> valid.event();
      case EventDecoder.Invalid invalid -> {
        outputs.addRejection(
            Rejection.of(
                invalid.reason(),
                invalid.orderId(),
                invalid.eventId(),
                now,
                inputRecord.source(),
                inputRecord.value()));
        yield null;
      }
    };
  }

  void publishRejectionIfPresent(
      @Nullable RejectionReason rejectionReason,
      OrderEvent event,
      InputRecord inputRecord,
      Instant now) {
    if (rejectionReason != null) {
      String orderId =
          event instanceof OrderEvent.ForOrder orderEvent ? orderEvent.orderId() : null;
      outputs.addRejection(
          Rejection.of(
              rejectionReason,
              orderId,
              event.eventId(),
              now,
              inputRecord.source(),
              inputRecord.value()));
    }
  }

  /** Rejects {@code inputRecord} without decoding it. */
  void rejectRecord(RejectionReason reason, InputRecord inputRecord, Instant now) {
    outputs.addRejection(
        Rejection.of(reason, null, null, now, inputRecord.source(), inputRecord.value()));
  }

  /** Rejects an oversized value unparsed. Unpaired surrogates outside of ids become U+FFFD. */
  private EventDecoder.DecodeResult decodeValue(byte @Nullable [] value) {
    if (value != null && value.length > MAX_EVENT_BYTES) {
      String message =
          "The event has %d bytes, but the limit is %d.".formatted(value.length, MAX_EVENT_BYTES);
      return new EventDecoder.Invalid(RejectionCode.TOO_LARGE.withMessage(message), null, null);
    }
    EventDecoder.DecodeResult decoded = decoder.decode(value);
    byte[] corrected =
        (value != null && decoded instanceof EventDecoder.Valid)
            ? SurrogateEscapes.replaceUnpaired(value)
            : null;
    return corrected == null ? decoded : decoder.decode(corrected);
  }
}
