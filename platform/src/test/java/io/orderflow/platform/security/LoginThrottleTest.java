package io.orderflow.platform.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
  private final AtomicLong nanoTime = new AtomicLong();
  private final LoginThrottle throttle = new LoginThrottle(nanoTime::get);

  @Test
  void tenFailuresDelayOnlyThatNameAtThatAddress() {
    recordFailures("192.0.2.1", "merchant", 9);
    assertThat(throttle.getDelay("192.0.2.1", "merchant")).isZero();

    recordFailures("192.0.2.1", "merchant", 1);
    assertThat(throttle.getDelay("192.0.2.1", "merchant")).hasSeconds(5);
    assertThat(throttle.getDelay("192.0.2.1", "auditor")).isZero();
    assertThat(throttle.getDelay("192.0.2.2", "merchant")).isZero();

    nanoTime.addAndGet(Duration.ofSeconds(5).toNanos());
    assertThat(throttle.getDelay("192.0.2.1", "merchant")).isZero();
  }

  @Test
  void failuresAcrossNamesDelayWholeIpv6Prefix() {
    for (int i = 0; i < 30; i++) {
      recordFailures("2001:db8::" + i, "user" + i, 1);
    }
    assertThat(throttle.getDelay("2001:db8::ffff", "merchant")).hasMillis(500);
    assertThat(throttle.getDelay("2001:db8:1::1", "merchant")).isZero();
  }

  @Test
  void oldestAddressIsEvictedAtSizeLimit() {
    recordFailures("192.0.2.1", "merchant", 10);
    for (int i = 0; i < LruCache.MAX_SIZE; i++) {
      recordFailures("10.0." + i / 256 + "." + i % 256, "merchant", 1);
    }
    assertThat(throttle.getDelay("192.0.2.1", "merchant")).isZero();
  }

  private void recordFailures(String address, String name, int failureCount) {
    for (int i = 0; i < failureCount; i++) {
      throttle.recordFailure(address, name);
    }
  }
}
