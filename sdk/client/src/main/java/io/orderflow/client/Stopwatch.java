package io.orderflow.client;

import java.time.Duration;

/** Measures the time since its creation or last restart, on the monotonic clock. */
final class Stopwatch {
  private volatile long startNanos = System.nanoTime();

  void restart() {
    startNanos = System.nanoTime();
  }

  Duration getElapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  boolean hasElapsed(Duration duration) {
    return getElapsed().compareTo(duration) >= 0;
  }

  /** Restarts and returns true if {@code interval} has elapsed. */
  boolean restartIfElapsed(Duration interval) {
    boolean elapsed = hasElapsed(interval);
    if (elapsed) {
      restart();
    }
    return elapsed;
  }
}
