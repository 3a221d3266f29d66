package io.orderflow.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.platform.security.ServiceToken;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import org.apache.catalina.Context;
import org.apache.catalina.Manager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.security.crypto.bcrypt.BCrypt;
import org.springframework.web.util.UriComponentsBuilder;

class LoginTest {
  private static FakeOidcProvider oidcProvider;
  private static SampleService service;

  @BeforeAll
  static void startServers() throws Exception {
    oidcProvider = new FakeOidcProvider();
    service =
        SampleService.start(
            "orderflow.security.users[0].name=merchant",
            "orderflow.security.users[0].password={bcrypt}"
                + BCrypt.hashpw("one", BCrypt.gensalt(4)),
            "orderflow.security.users[0].roles=operator",
            "orderflow.security.users[1].name=auditor",
            "orderflow.security.users[1].password=two",
            "orderflow.security.users[1].roles=viewer",
            "orderflow.security.users[2].name=supplier",
            "orderflow.security.users[2].password=three",
            "orderflow.security.users[2].roles[0]=Supplier",
            "orderflow.security.oidc.issuer-uri=" + oidcProvider.getIssuerUri(),
            "orderflow.security.oidc.client-id=orderflow",
            "orderflow.security.oidc.client-secret=four",
            "orderflow.security.oidc.roles-claim=realm.roles");
  }

  @AfterAll
  static void stopServers() {
    service.close();
    oidcProvider.close();
  }

  @ParameterizedTest
  @CsvSource({
    "merchant:one, 200, 200, 200",
    "merchant:two, 401, 401, 401",
    "auditor:two, 200, 403, 200",
    "supplier:three, 403, 403, 200",
    "nobody:one, 401, 401, 401"
  })
  void rolesDetermineAccess(
      String credentials, int expectedReadStatus, int expectedWriteStatus, int expectedTaskStatus)
      throws Exception {
    String[] basicAuthHeader = {
      "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8))
    };
    assertThat(service.sendGet("/me", basicAuthHeader).statusCode()).isEqualTo(expectedReadStatus);
    assertThat(service.sendPost("/me", "", basicAuthHeader).statusCode())
        .isEqualTo(expectedWriteStatus);
    assertThat(service.sendPost("/tasks/me", "", basicAuthHeader).statusCode())
        .isEqualTo(expectedTaskStatus);
  }

  @ParameterizedTest
  @CsvSource({
    "/me, 401",
    "/tasks/me, 401",
    "/actuator/prometheus, 401",
    "/actuator/health, 401",
    "/actuator/health/readiness, 200",
    "/actuator/health/liveness, 200"
  })
  void onlyHealthProbesArePublic(String path, int expectedStatus) throws Exception {
    var response = service.sendGet(path);
    assertThat(response.statusCode()).isEqualTo(expectedStatus);
    assertThat(response.body()).contains("status");
    assertThat(response.headers().firstValue("Set-Cookie")).isEmpty();
  }

  @Test
  void formLoginAndLogoutSucceed() throws Exception {
    assertThat(getLocationHeader(service.sendGet("/me", "Accept", "text/html"))).endsWith("/login");
    assertThat(service.sendGet("/login").body()).contains("password", "Single sign-on");
    assertThat(service.sendGet("/default-ui.css").statusCode()).isEqualTo(200);

    String cookie = getSessionCookie(service.sendPost("/login", "username=merchant&password=one"));
    assertThat(service.sendPost("/me", "", "Cookie", cookie).body())
        .isEqualTo("merchant [operator, viewer]");
    assertThat(
            service
                .sendPost("/me", "", "Cookie", cookie, "Sec-Fetch-Site", "cross-site")
                .statusCode())
        .isEqualTo(403);

    service.sendPost("/logout", "", "Cookie", cookie);
    assertThat(service.sendGet("/me", "Cookie", cookie).statusCode()).isEqualTo(401);
  }

  @Test
  void anonymousSessionsAreBoundedAndEvictNoLogin() throws Exception {
    String cookie = getSessionCookie(service.sendPost("/login", "username=merchant&password=one"));
    var server = (TomcatWebServer) ((WebServerApplicationContext) service.context()).getWebServer();
    Manager sessions = ((Context) server.getTomcat().getHost().findChildren()[0]).getManager();

    for (int i = 0; i < 2500; i++) {
      sessions.createSession(null);
    }

    assertThat(sessions.getActiveSessions()).isBetween(2001, 2010);
    assertThat(service.sendGet("/me", "Cookie", cookie).statusCode()).isEqualTo(200);
  }

  @Test
  void browserLogsInThroughOidcProvider() throws Exception {
    var redirect = service.sendGet("/oauth2/authorization/oidc");
    var query =
        UriComponentsBuilder.fromUriString(getLocationHeader(redirect)).build().getQueryParams();
    oidcProvider.prepareIdToken(query.getFirst("nonce"));
    var callbackResponse =
        service.sendGet(
            "/login/oauth2/code/oidc?code=1&state=" + query.getFirst("state"),
            "Cookie",
            getSessionCookie(redirect));

    assertThat(service.sendGet("/me", "Cookie", getSessionCookie(callbackResponse)).body())
        .isEqualTo("analyst [risk, viewer]");
  }

  @Test
  void bearerTokenMustBeUnexpiredAndMatchAudience() throws Exception {
    Duration hour = Duration.ofHours(1);
    assertThat(sendWithBearerToken(oidcProvider.createToken("orderflow", hour, "")).body())
        .isEqualTo("analyst [risk, viewer]");
    assertThat(sendWithBearerToken(oidcProvider.createToken("webmail", hour, "")).statusCode())
        .isEqualTo(401);
    assertThat(
            sendWithBearerToken(oidcProvider.createToken("orderflow", hour.negated(), ""))
                .statusCode())
        .isEqualTo(401);
    assertThat(sendWithBearerToken("not-the-service-token").statusCode()).isEqualTo(401);
  }

  @ParameterizedTest
  @CsvSource({
    "JWT, nonce, 200",
    "at+jwt, nonce, 200",
    "application/at+JWT, nonce, 200",
    "logout+jwt, nonce, 401",
    "JWT, exp, 401",
    "at+jwt, exp, 401"
  })
  void bearerTokenNeedsAccessTokenTypeAndExpiry(
      String type, String omittedClaim, int expectedStatus) throws Exception {
    assertThat(sendWithBearerToken(oidcProvider.createToken(type, omittedClaim)).statusCode())
        .isEqualTo(expectedStatus);
  }

  @Test
  void failedFormLoginShowsErrorAndCreatesNoSession() throws Exception {
    var response = service.sendPost("/login", "username=merchant&password=wrong");
    assertThat(getLocationHeader(response)).endsWith("/login?error");
    assertThat(response.headers().firstValue("Set-Cookie")).isEmpty();
    assertThat(service.sendGet("/login?error").body()).contains("Invalid credentials");
  }

  @Test
  void serviceTokenGrantsOperatorRole() throws Exception {
    String authorization = service.context().getBean(ServiceToken.class).getAuthorizationHeader();
    assertThat(service.sendPost("/me", "", "Authorization", authorization).body())
        .isEqualTo("orderflow-service [operator, viewer]");
  }

  @Test
  void loginPageOffersOidcWhenNoUsersAreConfigured() throws Exception {
    try (var oidcOnlyService =
        SampleService.start(
            "orderflow.security.oidc.issuer-uri=" + oidcProvider.getIssuerUri(),
            "orderflow.security.oidc.client-id=orderflow")) {
      assertThat(getLocationHeader(oidcOnlyService.sendGet("/me", "Accept", "text/html")))
          .containsPattern("/login|/oidc");
      assertThat(oidcOnlyService.sendGet("/login").body()).contains("Single sign-on");
    }
  }

  private static HttpResponse<String> sendWithBearerToken(String token) throws Exception {
    return service.sendGet("/me", "Authorization", "Bearer " + token);
  }

  private static String getLocationHeader(HttpResponse<?> response) {
    return response.headers().firstValue("Location").orElseThrow();
  }

  private static String getSessionCookie(HttpResponse<?> response) {
    return response.headers().firstValue("Set-Cookie").orElseThrow().split(";", 2)[0];
  }
}
