package io.orderflow.platform.security;

import io.orderflow.common.message.Strings;
import io.orderflow.platform.settings.StartupException;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code orderflow.security}.
 *
 * @param serviceToken the shared secret for calls between services
 */
@ConfigurationProperties("orderflow.security")
record SecuritySettings(
    @DefaultValue List<Account> users, @Nullable Oidc oidc, @Nullable String serviceToken) {
  private static final int MIN_TOKEN_CHARS = 16;

  /**
   * Matches the Spring Security hash formats that are not supported. If treated as plain text, the
   * hash itself would be a valid password.
   */
  private static final Pattern UNSUPPORTED_HASH =
      Pattern.compile("(?i)\\{((argon2|scrypt)[^}]*|ldap|md[45]|sha-?(1|256))}");

  SecuritySettings {
    if (serviceToken != null && !serviceToken.matches("[\\w.~+/-]{" + MIN_TOKEN_CHARS + ",}=*")) {
      throw new StartupException(
          "orderflow.security.service-token must be %d or more letters and digits. Make one with: openssl rand -hex 32"
              .formatted(MIN_TOKEN_CHARS));
    }
    var names = new HashSet<String>();
    for (Account user : users) {
      if (!names.add(user.name())) {
        throw new StartupException(
            "orderflow.security.users names " + Strings.quote(user.name()) + " twice.");
      }
    }
  }

  boolean isLoginRequired() {
    return !users.isEmpty() || oidc != null || serviceToken != null;
  }

  /**
   * A configured user.
   *
   * @param password a hash such as <code>{bcrypt}$2a$…</code>, or the plain text password
   */
  record Account(
      @DefaultValue("") String name,
      @DefaultValue("") String password,
      @DefaultValue List<String> roles) {
    Account {
      if (name.isBlank() || name.contains(":") || password.isEmpty()) {
        throw new StartupException(
            "Each of orderflow.security.users needs a name without ':' and a password, but %s does not have both."
                .formatted(Strings.quote(name)));
      }
      if (UNSUPPORTED_HASH.matcher(password).lookingAt()) {
        throw new StartupException(
            "The password of %s in orderflow.security.users is a kind of hash that is not supported. Use bcrypt."
                .formatted(Strings.quote(name)));
      }
    }
  }

  /**
   * An OpenID Connect provider.
   *
   * @param audience the required audience of a bearer token; defaults to {@code clientId}
   * @param rolesClaim a claim name, or a path to a nested claim such as {@code realm_access.roles}
   */
  record Oidc(
      @DefaultValue("") String issuerUri,
      @DefaultValue("") String clientId,
      @DefaultValue("") String clientSecret,
      @Nullable String audience,
      @DefaultValue("preferred_username") String nameClaim,
      @DefaultValue("roles") String rolesClaim,
      @DefaultValue({"openid", "profile"}) List<String> scopes) {
    Oidc {
      if (issuerUri.isBlank() || clientId.isBlank()) {
        throw new StartupException("orderflow.security.oidc needs an issuer-uri and a client-id.");
      }
    }
  }
}
