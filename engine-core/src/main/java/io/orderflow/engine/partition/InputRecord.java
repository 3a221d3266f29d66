package io.orderflow.engine.partition;

import io.orderflow.common.message.Rejection;
import org.jspecify.annotations.Nullable;

/** An undecoded record from the order events topic. */
@SuppressWarnings("ArrayRecordComponent")
public record InputRecord(byte @Nullable [] value, Rejection.Source source, long appendedMs) {
  /** Names the record in a log message, without its value. */
  String describe() {
    return "the event at %s-%d, offset %d"
        .formatted(source.topic(), source.partition(), source.offset());
  }
}
