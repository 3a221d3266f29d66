package io.orderflow.client;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.OrderEvent;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Fails an attempt of a job with an error code. Its message is published to a topic, so it must not
 * contain credentials.
 */
public final class JobFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Duration MAX_RETRY_AFTER = Duration.ofDays(36_525);

  private final String code;
  private final boolean retryable;
  private final @Nullable Duration retryAfter;

  private JobFailedException(
      String code, String message, boolean retryable, @Nullable Duration retryAfter) {
    super(requireNonNull(message, "message"), null, false, false);
    // The engine rejects an event with an invalid code, which would leave the step open.
    if (code.isBlank() || code.length() > 200 || code.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "code must have 1 to 200 characters and no control character, but is '" + code + "'.");
    }
    this.code = code;
    this.retryable = retryable;
    this.retryAfter = retryAfter;
  }

  /** Creates a transient failure, to which the step's retry policy applies. */
  public static JobFailedException retryable(String code, String message) {
    return new JobFailedException(code, message, true, null);
  }

  /**
   * Creates a transient failure whose {@code retryAfter} replaces the step's next retry delay. A
   * negative {@code retryAfter} counts as zero.
   */
  public static JobFailedException retryable(String code, String message, Duration retryAfter) {
    Duration delay = retryAfter.isNegative() ? Duration.ZERO : retryAfter;
    return new JobFailedException(
        code, message, true, delay.compareTo(MAX_RETRY_AFTER) > 0 ? MAX_RETRY_AFTER : delay);
  }

  /** Creates a permanent failure, which fails the step without a retry. */
  public static JobFailedException nonRetryable(String code, String message) {
    return new JobFailedException(code, message, false, null);
  }

  public String getCode() {
    return code;
  }

  public boolean isRetryable() {
    return retryable;
  }

  public @Nullable Duration getRetryAfter() {
    return retryAfter;
  }

  /** Creates the {@code job.fail} event that reports this failure for {@code request}. */
  public OrderEvent.FailJob createFailEvent(JobRequest request) {
    Failure failure = Failure.of(code, requireNonNull(getMessage()));
    return request
        .createFailEvent(failure.code(), failure.message(), retryable)
        .withRetryAfter(retryAfter);
  }
}
