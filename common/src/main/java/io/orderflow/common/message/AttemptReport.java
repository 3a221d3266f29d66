package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a worker reports about one attempt at a job. In JSON the fields lie flat in their message.
 *
 * @param startedAt when the worker started the attempt, by the worker's clock
 * @param worker names the worker instance
 * @param log the end of the attempt's output, up to {@link #MAX_LOG_BYTES} of UTF-8
 */
public record AttemptReport(
    @Nullable Instant startedAt, @Nullable String worker, @Nullable String log) {
  public static final int MAX_LOG_BYTES = 16 * 1024;

  /** Keeps the last {@link #MAX_LOG_BYTES} of {@code log}, without splitting a character. */
  public AttemptReport {
    byte[] bytes = log == null ? null : log.getBytes(UTF_8);
    if (bytes != null && bytes.length > MAX_LOG_BYTES) {
      int start = bytes.length - MAX_LOG_BYTES;
      while ((bytes[start] & 0xC0) == 0x80) {
        start++;
      }
      log = new String(bytes, start, bytes.length - start, UTF_8);
    }
  }

  /** Returns null if all three values are null. */
  public static @Nullable AttemptReport of(
      @Nullable Instant startedAt, @Nullable String worker, @Nullable String log) {
    return (startedAt == null && worker == null && log == null)
        ? null
        : new AttemptReport(startedAt, worker, log);
  }
}
