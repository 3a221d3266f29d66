package io.orderflow.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.springframework.security.crypto.bcrypt.BCrypt;

/** Each test has its own client addresses, which it sends as a reverse proxy would. */
class PasswordGuessingTest {
  private static SampleService service;

  @BeforeAll
  static void startService() {
    service =
        SampleService.start(
            "server.forward-headers-strategy=native",
            "orderflow.security.users[0].name=merchant",
            "orderflow.security.users[0].password=" + BCrypt.hashpw("one", BCrypt.gensalt(9)),
            "orderflow.security.users[0].roles=viewer",
            "orderflow.security.users[1].name=auditor",
            "orderflow.security.users[1].password=two",
            "orderflow.security.users[1].roles=viewer");
  }

  @AfterAll
  static void stopService() {
    service.close();
  }

  @Test
  void guessesAreThrottledAndLoggedWhileValidUsersAreServed() throws Exception {
    var log = new ListAppender<ILoggingEvent>();
    log.start();
    var logger =
        (Logger)
            LoggerFactory.getLogger(
                "io.orderflow.platform.security.ConfiguredUserAuthenticationProvider");
    logger.addAppender(log);
    assertThat(logIn("192.0.2.1", "merchant:one").statusCode()).isEqualTo(200);

    List<HttpResponse<String>> guesses = sendConcurrently(200, "192.0.2.1", "merchant:wrong");
    logger.detachAppender(log);

    assertThat(guesses).filteredOn(it -> it.statusCode() == 401).hasSizeBetween(10, 20);
    assertThat(guesses)
        .filteredOn(it -> it.statusCode() != 401)
        .allSatisfy(response -> {
          assertThat(response.statusCode()).isEqualTo(429);
          assertThat(response.headers().firstValue("Retry-After")).isPresent();
          assertThat(response.body()).contains("Too many failed logins");
        });
    assertThat(log.list)
        .extracting(ILoggingEvent::getFormattedMessage)
        .contains(
            "Failed login from 192.0.2.1 for the user 'merchant'. Further attempts are throttled.");
    assertThat(logIn("192.0.2.1", "merchant:one").statusCode()).isEqualTo(200);
    assertThat(logIn("192.0.2.1", "auditor:two").statusCode()).isEqualTo(200);
    assertThat(logIn("192.0.2.2", "merchant:one").statusCode()).isEqualTo(200);
  }

  @Test
  void throttledAddressCannotConfirmCorrectPassword() throws Exception {
    assertThat(logIn("192.0.2.3", "auditor:two").statusCode()).isEqualTo(200);
    int status = 0;
    // Ends at a 429 whose Retry-After leaves time for the next request.
    for (int i = 0; i < 30 && status != 429; i++) {
      var response = logIn("192.0.2.4", "auditor:wrong");
      long retryAfter = response.headers().firstValueAsLong("Retry-After").orElse(0);
      status = retryAfter >= 3 ? response.statusCode() : 0;
    }

    var form = "username=auditor&password=two";
    assertThat(service.sendPost("/login", form, "X-Forwarded-For", "192.0.2.4").statusCode())
        .isEqualTo(429);
  }

  @Test
  void concurrentFirstLoginsAreNotThrottled() throws Exception {
    assertThat(sendConcurrently(50, "192.0.2.5", "merchant:one"))
        .allMatch(response -> response.statusCode() == 200);
  }

  @Test
  void failureDurationDoesNotDependOnUserName() throws Exception {
    var durations = new ArrayList<Duration>();
    for (String name : List.of("merchant", "auditor", "nobody")) {
      durations.add(measureFastestFailure("198.51.100." + durations.size(), name));
    }
    assertThat(Collections.max(durations)).isLessThan(Collections.min(durations).multipliedBy(3));
  }

  private static Duration measureFastestFailure(String address, String name) throws Exception {
    long fastestNanos = Long.MAX_VALUE;
    for (int i = 0; i < 9; i++) {
      long startNanos = System.nanoTime();
      assertThat(logIn(address, name + ":wrong").statusCode()).isEqualTo(401);
      fastestNanos = Math.min(fastestNanos, System.nanoTime() - startNanos);
    }
    return Duration.ofNanos(fastestNanos);
  }

  private static List<HttpResponse<String>> sendConcurrently(
      int clientCount, String address, String credentials) throws InterruptedException {
    Callable<HttpResponse<String>> client = () -> logIn(address, credentials);
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      return executor.invokeAll(Collections.nCopies(clientCount, client)).stream()
          .map(Future::resultNow)
          .toList();
    }
  }

  private static HttpResponse<String> logIn(String address, String credentials) throws Exception {
    String basic = "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
    return service.sendGet("/me", "Authorization", basic, "X-Forwarded-For", address);
  }
}
