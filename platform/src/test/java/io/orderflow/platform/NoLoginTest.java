package io.orderflow.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.kafka.TopicNames;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.platform.topic.TopicCreator;
import io.orderflow.testsupport.TestServers;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoLoginTest {
  private static SampleService service;

  @BeforeAll
  static void startService() {
    service = SampleService.start("spring.config.import=classpath:shared.yaml");
  }

  @AfterAll
  static void stopService() {
    service.close();
  }

  @Test
  void planDayBeginsAtConfiguredTimeAndZone() {
    var planDay = service.context().getBean(OrderflowSettings.class).planDay();
    assertThat(planDay.getPlanDay(Instant.parse("2026-03-02T21:29:59Z"))).isEqualTo("2026-03-01");
    assertThat(planDay.getPlanDay(Instant.parse("2026-03-02T21:30:00Z"))).isEqualTo("2026-03-02");
  }

  @Test
  void localCallerIsOperatorAndContentSecurityPolicyIsStrict() throws Exception {
    var response = service.sendPost("/me", "");
    assertThat(response.body()).isEqualTo("local [operator, viewer]");
    assertThat(response.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe");
  }

  @Test
  void healthAndMetricsAreServed() throws Exception {
    assertThat(service.sendGet("/actuator/health/readiness").body()).contains("UP");
    assertThat(service.sendGet("/actuator/health/liveness").body()).contains("UP");
    assertThat(service.sendGet("/actuator/prometheus").body()).contains("jvm_memory_used_bytes");
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:8080, 200",
    "[::1], 200",
    "shop.example, 403",
    "localhost.shop.example, 403",
    "127.0.0.1.shop.example, 403"
  })
  void onlyLoopbackHostHeadersAreAccepted(String host, int expectedStatus) throws Exception {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), service.getPort())) {
      String request = "GET /me HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 " + expectedStatus);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Sec-Fetch-Site, same-origin, 200",
    "Sec-Fetch-Site, same-site, 403",
    "Sec-Fetch-Site, cross-site, 403",
    "Origin, http://127.0.0.1:PORT, 200",
    "Origin, http://127.0.0.1:1, 403",
    "Origin, null, 403"
  })
  void crossSiteWritesAreRejected(String header, String value, int expectedStatus)
      throws Exception {
    String headerValue = value.replace("PORT", String.valueOf(service.getPort()));
    assertThat(service.sendPost("/me", "", header, headerValue).statusCode())
        .isEqualTo(expectedStatus);
    assertThat(service.sendGet("/me", header, headerValue).statusCode()).isEqualTo(200);
  }

  @Test
  void unsupportedPasswordHashFailsStartup() {
    assertThatThrownBy(() ->
            SampleService.start(
                "orderflow.security.users[0].name=merchant",
                "orderflow.security.users[0].password={argon2}$argon2id$v=19$abc"))
        .satisfies(failure ->
            assertThat(StartupException.describeFailure(failure)).contains("Use bcrypt"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          server.address=0.0.0.0           | server.address is 0.0.0.0, but with no login
          orderflow.partitons=4            | There is no setting orderflow.partitons. Did you mean orderflow.partitions?
          orderflow.plan-day.zone=Mars     | The setting orderflow.plan-day.zone is wrong
          orderflow.partitions=5           | has 4 partition(s), but must have 5
          spring.kafka.streams.properties.group.protocol=STREAMS | group.protocol=streams in spring.kafka is not supported
          orderflow.security.users[0].name=merchant | needs a name without ':' and a password
          """)
  void invalidSettingFailsStartup(String setting, String expectedMessage) {
    assertThatThrownBy(() -> SampleService.start(setting))
        .satisfies(failure ->
            assertThat(StartupException.describeFailure(failure)).contains(expectedMessage));
  }

  @Test
  void eventTopicWithCreateTimeFailsStartup() throws Exception {
    String prefix = TestServers.createTopicPrefix();
    try (var admin = Admin.create(Map.of("bootstrap.servers", TestServers.getBootstrapServers()))) {
      new TopicCreator(admin, new TopicNames(prefix), 4)
          .createTopics(List.of(prefix + "order-events"));
    }

    assertThatThrownBy(() -> SampleService.start("orderflow.topic-prefix=" + prefix))
        .satisfies(failure ->
            assertThat(StartupException.describeFailure(failure))
                .contains(
                    prefix
                        + "order-events has message.timestamp.type=CreateTime, but must have LogAppendTime"));
  }
}
