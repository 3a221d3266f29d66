package io.orderflow.platform.security;

import static io.orderflow.platform.security.CurrentUser.OPERATOR;
import static io.orderflow.platform.security.CurrentUser.VIEWER;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.platform.settings.StartupException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.server.resource.InvalidBearerTokenException;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.LoginUrlAuthenticationEntryPoint;
import org.springframework.security.web.header.HeaderWriterFilter;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter.ReferrerPolicy;
import org.springframework.security.web.savedrequest.HttpSessionRequestCache;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;

/** Configures authentication and authorization for every HTTP endpoint. */
@Configuration(proxyBeanMethods = false)
@EnableWebSecurity
@EnableConfigurationProperties(SecuritySettings.class)
public class SecurityConfiguration {
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
          + "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
          + "frame-ancestors 'none'";
  private static final PathAccessRules BUILT_IN_RULES =
      new PathAccessRules(
          List.of("/actuator/health/liveness", "/actuator/health/readiness"), List.of());

  private final SecuritySettings settings;

  SecurityConfiguration(SecuritySettings settings, Environment environment) {
    this.settings = settings;
    if (!settings.isLoginRequired()) {
      requireLoopback("server.address", environment);
      if (environment.containsProperty("management.server.port")) {
        requireLoopback("management.server.address", environment);
      }
    }
  }

  @Bean
  AnonymousSessionLimiter anonymousSessionLimiter() {
    return new AnonymousSessionLimiter();
  }

  @Bean
  ServiceToken serviceToken() {
    return new ServiceToken(settings.serviceToken());
  }

  @Bean
  SecurityFilterChain securityFilterChain(
      HttpSecurity http, ServiceToken serviceToken, ObjectProvider<PathAccessRules> rules) {
    http.csrf(AbstractHttpConfigurer::disable)
        .addFilterAfter(
            new CrossSiteRequestFilter(!settings.isLoginRequired()), HeaderWriterFilter.class)
        .logout(configurer ->
            configurer.logoutRequestMatcher(
                PathPatternRequestMatcher.pathPattern(HttpMethod.POST, "/logout")))
        .headers(headers ->
            headers
                .contentSecurityPolicy(
                    configurer -> configurer.policyDirectives(CONTENT_SECURITY_POLICY))
                .referrerPolicy(configurer -> configurer.policy(ReferrerPolicy.SAME_ORIGIN)));
    if (settings.isLoginRequired()) {
      configureAuthentication(http, serviceToken);
      configureAuthorization(
          http, Stream.concat(Stream.of(BUILT_IN_RULES), rules.stream()).toList());
    } else {
      http.anonymous(configurer ->
          configurer.principal("local").authorities(CurrentUser.toAuthorities(List.of(OPERATOR))));
    }
    return http.build();
  }

  private void configureAuthentication(HttpSecurity http, ServiceToken serviceToken) {
    http.authenticationProvider(new ConfiguredUserAuthenticationProvider(settings.users()))
        .httpBasic(basic -> basic.authenticationEntryPoint(this::sendAuthenticationChallenge));
    if (!settings.users().isEmpty()) {
      http.formLogin(form -> form.withObjectPostProcessor(new FormFailureHandlerInstaller()));
    }
    OidcConfigurer oidcConfigurer =
        settings.oidc() == null ? null : new OidcConfigurer(settings.oidc());
    if (oidcConfigurer != null) {
      oidcConfigurer.configureBrowserLogin(http);
    }
    AuthenticationManager bearerTokenManager =
        createBearerTokenManager(
            serviceToken,
            oidcConfigurer == null ? null : oidcConfigurer.createBearerTokenManager());
    var requestCache = new HttpSessionRequestCache();
    requestCache.setRequestMatcher(this::isBrowserPageRequest);
    http.oauth2ResourceServer(server ->
            server
                .authenticationManagerResolver(_ -> bearerTokenManager)
                .authenticationEntryPoint(this::sendAuthenticationChallenge))
        .requestCache(cache -> cache.requestCache(requestCache))
        .exceptionHandling(handling ->
            handling
                .defaultAuthenticationEntryPointFor(this::sendAuthenticationChallenge, _ -> true)
                .accessDeniedHandler((_, response, _) ->
                    ProblemResponseWriter.writeProblem(
                        response,
                        HttpStatus.FORBIDDEN,
                        "Reading takes the role viewer, and writing the role operator.")));
  }

  private static AuthenticationManager createBearerTokenManager(
      ServiceToken serviceToken, @Nullable AuthenticationManager oidcManager) {
    return authentication -> {
      Authentication serviceAuthentication =
          serviceToken.authenticate(String.valueOf(authentication.getCredentials()));
      if (serviceAuthentication != null) {
        return serviceAuthentication;
      }
      if (oidcManager == null) {
        throw new InvalidBearerTokenException("This is not orderflow.security.service-token.");
      }
      return oidcManager.authenticate(authentication);
    };
  }

  private static void configureAuthorization(HttpSecurity http, List<PathAccessRules> pathRules) {
    http.anonymous(
            configurer -> configurer.authorities(AuthorityUtils.createAuthorityList("anonymous")))
        .authorizeHttpRequests(requests -> {
          requests.dispatcherTypeMatchers(DispatcherType.ERROR).permitAll();
          for (PathAccessRules rules : pathRules) {
            rules.publicPaths().forEach(path -> requests.requestMatchers(path).permitAll());
            rules
                .authenticatedPaths()
                .forEach(path -> requests.requestMatchers(path).authenticated());
          }
          requests.requestMatchers(HttpMethod.GET).hasRole(VIEWER);
          requests.requestMatchers(HttpMethod.HEAD).hasRole(VIEWER);
          requests.anyRequest().hasRole(OPERATOR);
        });
  }

  private void sendAuthenticationChallenge(
      HttpServletRequest request, HttpServletResponse response, AuthenticationException exception)
      throws IOException, ServletException {
    if (exception instanceof LoginThrottledException throttled) {
      ProblemResponseWriter.sendThrottled(response, throttled);
      return;
    }
    if (isBrowserPageRequest(request)) {
      new LoginUrlAuthenticationEntryPoint("/login").commence(request, response, exception);
      return;
    }
    // A Basic challenge to a script's request would make the browser open a login dialog.
    boolean isBrowser = request.getHeader("Sec-Fetch-Site") != null;
    response.setHeader(
        HttpHeaders.WWW_AUTHENTICATE, (isBrowser ? "Bearer" : "Basic") + " realm=\"Orderflow\"");
    ProblemResponseWriter.writeProblem(
        response,
        HttpStatus.UNAUTHORIZED,
        request.getHeader(HttpHeaders.AUTHORIZATION) == null
            ? "Log in with a user name and password, or with a bearer token."
            : "The login was refused. " + exception.getMessage());
  }

  /**
   * Returns whether {@code request} is a browser's GET of an HTML page, and an interactive login is
   * configured.
   */
  private boolean isBrowserPageRequest(HttpServletRequest request) {
    return (!settings.users().isEmpty() || settings.oidc() != null)
        && request.getMethod().equals("GET")
        && request.getHeader(HttpHeaders.AUTHORIZATION) == null
        && requireNonNullElse(request.getHeader(HttpHeaders.ACCEPT), "").contains("text/html");
  }

  private static void requireLoopback(String propertyName, Environment environment) {
    InetAddress address =
        Binder.get(environment).bind(propertyName, InetAddress.class).orElse(null);
    if (address == null || !address.isLoopbackAddress()) {
      throw new StartupException(
          "%s is %s, but with no login a service listens on loopback only. Set orderflow.security.users, .oidc or .service-token."
              .formatted(
                  propertyName, address == null ? "every address" : address.getHostAddress()));
    }
  }
}
