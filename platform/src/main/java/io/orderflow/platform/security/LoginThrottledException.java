package io.orderflow.platform.security;

import java.time.Duration;
import org.springframework.security.core.AuthenticationException;

/** The password was not checked, because the client has sent too many wrong ones. */
final class LoginThrottledException extends AuthenticationException {
  private static final long serialVersionUID = 1;

  private final long retryAfterSeconds;

  LoginThrottledException(Duration retryAfter) {
    super("Too many failed logins from this address.");
    this.retryAfterSeconds = Math.ceilDiv(retryAfter.toNanos(), 1_000_000_000L);
  }

  long getRetryAfterSeconds() {
    return retryAfterSeconds;
  }
}
