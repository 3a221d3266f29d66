package io.orderflow.platform.security;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.LongSupplier;

/**
 * Limits the rate of failed logins for each client address, and for each user name at an address.
 * There is no limit for a name alone, since anyone could use it to lock that user out.
 */
final class LoginThrottle {
  private final TokenBuckets byAddress = new TokenBuckets(30, Duration.ofMillis(500));
  private final TokenBuckets byAddressAndName = new TokenBuckets(10, Duration.ofSeconds(5));
  private final LongSupplier nanoClock;

  LoginThrottle(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /** Returns the time until a password may be checked; zero if it may be checked now. */
  Duration getDelay(String address, String nameDigest) {
    String network = toNetwork(address);
    long now = nanoClock.getAsLong();
    return Duration.ofNanos(
        Math.max(
            byAddress.getDelayNanos(network, now),
            byAddressAndName.getDelayNanos(network + " " + nameDigest, now)));
  }

  synchronized void recordFailure(String address, String nameDigest) {
    String network = toNetwork(address);
    long now = nanoClock.getAsLong();
    byAddress.takeToken(network, now);
    byAddressAndName.takeToken(network + " " + nameDigest, now);
  }

  /** Reduces an IPv6 address to its /64 prefix, all of which one client usually controls. */
  private static String toNetwork(String address) {
    try {
      return InetAddress.ofLiteral(address) instanceof Inet6Address ipv6
          ? HexFormat.of().formatHex(ipv6.getAddress(), 0, 8)
          : address;
    } catch (IllegalArgumentException _) {
      return "unknown";
    }
  }

  /** One token bucket for each key, stored as the time at which it is full again. */
  private static final class TokenBuckets {
    private final LruCache<Long> fullAtNanos = new LruCache<>();
    private final int capacity;
    private final long refillNanos;

    TokenBuckets(int capacity, Duration refillInterval) {
      this.capacity = capacity;
      this.refillNanos = refillInterval.toNanos();
    }

    long getDelayNanos(String key, long now) {
      return Math.max(0, getNanosUntilFull(key, now) - (capacity - 1) * refillNanos);
    }

    void takeToken(String key, long now) {
      fullAtNanos.put(key, now + getNanosUntilFull(key, now) + refillNanos);
    }

    private long getNanosUntilFull(String key, long now) {
      Long fullAt = fullAtNanos.get(key);
      return fullAt == null ? 0 : Math.max(0, fullAt - now);
    }
  }
}
