package io.orderflow.platform.security;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.platform.settings.StartupException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.oauth2.client.oidc.userinfo.OidcUserService;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.registration.ClientRegistrations;
import org.springframework.security.oauth2.client.registration.InMemoryClientRegistrationRepository;
import org.springframework.security.oauth2.core.ClientAuthenticationMethod;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.core.oidc.user.OidcUser;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.JwtTypeValidator;
import org.springframework.security.oauth2.jwt.JwtValidators;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationProvider;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;

/**
 * Configures OpenID Connect authentication: a redirect login for browsers and bearer tokens for API
 * clients.
 */
final class OidcConfigurer {
  private final SecuritySettings.Oidc settings;
  private final ClientRegistration clientRegistration;

  OidcConfigurer(SecuritySettings.Oidc settings) {
    this.settings = settings;
    this.clientRegistration = discoverProvider(settings);
  }

  void configureBrowserLogin(HttpSecurity http) {
    var userService = new OidcUserService();
    http.oauth2Login(login ->
        login
            .clientRegistrationRepository(
                new InMemoryClientRegistrationRepository(clientRegistration))
            .userInfoEndpoint(endpoint ->
                endpoint.oidcUserService(
                    userRequest -> withRoles(userService.loadUser(userRequest)))));
  }

  AuthenticationManager createBearerTokenManager() {
    var decoder =
        NimbusJwtDecoder.withJwkSetUri(
                requireNonNull(clientRegistration.getProviderDetails().getJwkSetUri()))
            .discoverJwsAlgorithms()
            .build();
    // RFC 9068 gives access tokens the type at+jwt. Other providers send JWT, or no type.
    var typeValidator = new JwtTypeValidator("JWT", "at+jwt", "application/at+jwt");
    typeValidator.setAllowEmpty(true);
    var timestampValidator = new JwtTimestampValidator();
    timestampValidator.setAllowEmptyExpiryClaim(false);
    decoder.setJwtValidator(
        JwtValidators.createDefaultWithValidators(
            typeValidator,
            timestampValidator,
            new JwtIssuerValidator(settings.issuerUri()),
            new JwtAudienceValidator(
                requireNonNullElse(settings.audience(), settings.clientId()))));
    var jwtProvider = new JwtAuthenticationProvider(decoder);
    jwtProvider.setJwtAuthenticationConverter(jwt ->
        new JwtAuthenticationToken(
            jwt,
            extractAuthorities(jwt.getClaims()),
            String.valueOf(jwt.getClaims().get(selectNameClaim(jwt.getClaims())))));
    return jwtProvider::authenticate;
  }

  private OidcUser withRoles(OidcUser user) {
    return new DefaultOidcUser(
        extractAuthorities(user.getClaims()),
        user.getIdToken(),
        user.getUserInfo(),
        selectNameClaim(user.getClaims()));
  }

  /**
   * Returns the configured name claim, or {@code sub} if {@code claims} lacks it, as in an API
   * client's token.
   */
  private String selectNameClaim(Map<String, Object> claims) {
    return claims.containsKey(settings.nameClaim()) ? settings.nameClaim() : "sub";
  }

  private List<GrantedAuthority> extractAuthorities(Map<String, Object> claims) {
    Object value = claims.get(settings.rolesClaim());
    if (value == null) {
      value = claims;
      for (String field : settings.rolesClaim().split("\\.", -1)) {
        value = value instanceof Map<?, ?> object ? object.get(field) : null;
      }
    }
    Stream<?> roles =
        value instanceof Collection<?> list ? list.stream() : Stream.ofNullable(value);
    return CurrentUser.toAuthorities(roles.map(String::valueOf).toList());
  }

  private static ClientRegistration discoverProvider(SecuritySettings.Oidc settings) {
    try {
      ClientRegistration.Builder registrationBuilder =
          ClientRegistrations.fromOidcIssuerLocation(settings.issuerUri())
              .registrationId("oidc")
              .clientName("Single sign-on")
              .clientId(settings.clientId())
              .clientSecret(settings.clientSecret())
              .scope(settings.scopes());
      if (settings.clientSecret().isEmpty()) {
        registrationBuilder.clientAuthenticationMethod(ClientAuthenticationMethod.NONE);
      }
      return registrationBuilder.build();
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new StartupException(
          "orderflow.security.oidc.issuer-uri %s is no OpenID provider: %s"
              .formatted(settings.issuerUri(), StartupException.describeFailure(e)),
          e);
    }
  }
}
