package io.orderflow.engine.worker.support;

import io.orderflow.client.JobFailedException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits the number of worker threads that one server can block.
 *
 * <p>While the server responds, jobs wait for a permit. After {@code UNRESPONSIVE_TIMEOUT_NANOS}
 * without a response, jobs that get no permit fail with a retryable error, which frees their
 * threads for other servers.
 */
public final class Bulkhead {
  private static final Logger LOG = LoggerFactory.getLogger(Bulkhead.class);
  private static final long UNRESPONSIVE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final String serverName;
  private final String unavailableCode;
  private final int maxPermits;

  private int usedPermits;
  private boolean unavailable;
  private long lastResponseNanos;

  public Bulkhead(String serverName, String unavailableCode, int maxPermits) {
    this.serverName = serverName;
    this.unavailableCode = unavailableCode;
    this.maxPermits = maxPermits;
  }

  public <T extends @Nullable Object> T execute(Supplier<T> work) {
    acquirePermit();
    JobFailedException outageFailure = null;
    try {
      return work.get();
    } catch (JobFailedException failure) {
      // An interrupt closes the connection, which says nothing about the server.
      boolean isOutage =
          failure.getCode().equals(unavailableCode) && !Thread.currentThread().isInterrupted();
      outageFailure = isOutage ? failure : null;
      throw failure;
    } finally {
      releasePermit(outageFailure);
    }
  }

  private synchronized void acquirePermit() {
    if (usedPermits == 0 && !unavailable) {
      lastResponseNanos = System.nanoTime();
    }
    while (usedPermits == maxPermits) {
      long remainingNanos = lastResponseNanos + UNRESPONSIVE_TIMEOUT_NANOS - System.nanoTime();
      if (remainingNanos <= 0) {
        throw JobFailedException.retryable(unavailableCode, serverName + " is down or busy.");
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw JobFailedException.retryable(unavailableCode, "The job was interrupted.");
      }
    }
    usedPermits++;
  }

  private synchronized void releasePermit(@Nullable JobFailedException outageFailure) {
    if (outageFailure == null) {
      lastResponseNanos = System.nanoTime();
    }
    if (outageFailure != null && !unavailable) {
      LOG.warn("{} Its steps will be retried.", outageFailure.getMessage());
    } else if (outageFailure == null && unavailable) {
      LOG.info("{} is available again.", serverName);
    }
    unavailable = outageFailure != null;
    usedPermits--;
    notifyAll();
  }
}
