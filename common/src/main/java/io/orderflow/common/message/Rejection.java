package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The output message for an event that was not applied.
 *
 * @param original the record value as text; null if the record had no value
 * @param truncated true if {@code original} is only a prefix of the value
 */
public record Rejection(
    String type,
    RejectionCode code,
    String message,
    @Nullable String orderId,
    @Nullable String eventId,
    Instant at,
    Source source,
    @Nullable String original,
    @Nullable Boolean truncated) {

  public static final String TYPE = "event.rejected";

  /**
   * JSON escaping can expand a character to six bytes, and the rejection must still fit in 1 MiB.
   */
  private static final int MAX_ORIGINAL_CHARS = 128 * 1024;

  /** A character has at most 3 bytes of UTF-8, so this prefix decodes to more than the maximum. */
  private static final int MAX_DECODED_BYTES = 4 * MAX_ORIGINAL_CHARS;

  private static final int MAX_MESSAGE_CHARS = 8192;

  /** The topic, partition and offset of the rejected record. */
  @Schema(name = "io.orderflow.common.message.Rejection.Source")
  public record Source(String topic, int partition, long offset) {}

  public static Rejection of(
      RejectionReason reason,
      @Nullable String orderId,
      @Nullable String eventId,
      Instant at,
      Source source,
      byte @Nullable [] value) {
    String text =
        value == null
            ? null
            : new String(value, 0, Math.min(value.length, MAX_DECODED_BYTES), UTF_8);
    return new Rejection(
        TYPE,
        reason.code(),
        Strings.truncate(reason.message(), MAX_MESSAGE_CHARS),
        orderId,
        eventId,
        at,
        source,
        text == null ? null : Strings.truncate(text, MAX_ORIGINAL_CHARS),
        (text != null && text.length() > MAX_ORIGINAL_CHARS) ? Boolean.TRUE : null);
  }
}
