package io.orderflow.platform.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.security.MessageDigest;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;

/** The bearer token for calls between services. It grants the role {@code operator}. */
public final class ServiceToken {
  /**
   * The default token. It lets services in one process, as in {@code dev}, call each other without
   * configuration.
   */
  private static final String PROCESS_DEFAULT_TOKEN = UUID.randomUUID().toString();

  private final String token;

  ServiceToken(@Nullable String configuredToken) {
    this.token = requireNonNullElse(configuredToken, PROCESS_DEFAULT_TOKEN);
  }

  /**
   * Returns the value of the {@code Authorization} header. A service without a login ignores it.
   */
  public String getAuthorizationHeader() {
    return "Bearer " + token;
  }

  /** Returns an operator authentication, or null if {@code presentedToken} does not match. */
  @Nullable Authentication authenticate(String presentedToken) {
    if (!MessageDigest.isEqual(presentedToken.getBytes(UTF_8), token.getBytes(UTF_8))) {
      return null;
    }
    return UsernamePasswordAuthenticationToken.authenticated(
        "orderflow-service", null, CurrentUser.toAuthorities(List.of(CurrentUser.OPERATOR)));
  }
}
