package io.orderflow.system.support;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Polls an assertion, with a timeout that is long enough for a loaded machine. */
public final class AwaitSupport {
  public static final Duration TIMEOUT = Duration.ofMinutes(2);

  private AwaitSupport() {}

  public static void waitUntilAsserted(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(TIMEOUT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .untilAsserted(assertion);
  }
}
