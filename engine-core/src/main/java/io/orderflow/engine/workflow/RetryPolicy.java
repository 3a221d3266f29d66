package io.orderflow.engine.workflow;

import java.time.Duration;
import java.util.Set;

/**
 * The retry policy of a step.
 *
 * @param maxAttempts includes the first attempt
 * @param backoffMultiplier multiplies the delay after each failure, up to {@code maxDelay}
 * @param retryableCodes the failure codes that are retried; empty for all
 * @param jitter the largest fraction, from 0 to 1, by which a delay is shortened
 */
public record RetryPolicy(
    int maxAttempts,
    Duration initialDelay,
    double backoffMultiplier,
    Duration maxDelay,
    Set<String> retryableCodes,
    double jitter) {
  public static final RetryPolicy NONE = new RetryPolicy(1, Duration.ZERO, 1, Duration.ZERO);

  public RetryPolicy(
      int maxAttempts, Duration initialDelay, double backoffMultiplier, Duration maxDelay) {
    this(maxAttempts, initialDelay, backoffMultiplier, maxDelay, Set.of(), 0);
  }

  public boolean isRetryable(String code) {
    return retryableCodes.isEmpty() || retryableCodes.contains(code);
  }

  public Duration computeDelay(int failedAttempt) {
    double millis = initialDelay.toMillis() * Math.pow(backoffMultiplier, failedAttempt - 1);
    return Duration.ofMillis(Math.min((long) millis, maxDelay.toMillis()));
  }

  /** Returns the delay with jitter applied. {@code fraction} is uniformly distributed in [0, 1). */
  public Duration computeDelay(int failedAttempt, double fraction) {
    return Duration.ofMillis(
        Math.round(computeDelay(failedAttempt).toMillis() * (1 - jitter * fraction)));
  }
}
