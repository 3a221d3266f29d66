package io.orderflow.report.console;

import static io.orderflow.common.message.TransitionType.ORDER_TERMINATING;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.embedded.Ports;
import io.orderflow.report.ReportService;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import io.orderflow.testsupport.TestServers;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroups;
import org.springframework.context.ConfigurableApplicationContext;

/** Renders the pages and the API for scripted transitions, without an engine. */
class OrderPageTest {
  private static final String LOG = "Connecting to the bank\n<script>alert(1)</script>\nDeclined";
  private static final TestServers.Database CREDENTIALS = TestServers.createDatabase();
  private static final int PORT = Ports.findFreePort();

  @AutoClose private static ConfigurableApplicationContext service;

  @BeforeAll
  static void startServiceWithTerminatingOrderAndGap() {
    try (var database = new ReportDatabase(CREDENTIALS)) {
      var run =
          new TransitionSequenceBuilder("shop/checkout", "A-1", Instant.now().minusSeconds(30));
      run.startOrder()
          .runJob("reserve", 2000)
          .startStep("pay", "job")
          .advanceMillis(3000)
          .withReport("pay-1", LOG);
      run.waitAtStep(
          "pay",
          "job",
          "retry",
          Instant.now().toString(),
          new Failure("declined", "The card was declined."));
      run.advanceMillis(5000)
          .startStep("pay", "job")
          .advanceMillis(1000)
          .activateStep("pay", "pay-2");
      database.writeBatch(run.addOrderTransition(ORDER_TERMINATING, null));
      database.executeSql(
          "insert into orderflow_gaps values (now(), 'transitions', 0, 'Kafka dropped the offsets 3 to 9.')");
    }
    service =
        ReportService.start(
            "--server.port=" + PORT,
            "--spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers(),
            "--orderflow.topic-prefix=" + TestServers.createTopicPrefix(),
            "--orderflow.report.latecomer-url=http://127.0.0.1:" + Ports.findFreePort(),
            "--spring.datasource.url=" + CREDENTIALS.url(),
            "--spring.datasource.username=" + CREDENTIALS.user(),
            "--spring.datasource.password=" + CREDENTIALS.password());
  }

  @Test
  void terminatingOrderOffersForceAndShowsItsAttemptsAsText() throws Exception {
    assertThat(getBody("/order?id=A-1"))
        .contains(
            "Force-cancel",
            "name=\"force\"",
            "not needed",
            "pay-1",
            "pay-2",
            "The card was declined.",
            "&lt;script&gt;alert(1)")
        .doesNotContain("<script>alert", "Suspend");
    assertThat(
            Json.MAPPER
                .readTree(getBody("/api/orders/A-1"))
                .at("/steps/items/1/attemptHistory/0/log")
                .asString())
        .isEqualTo(LOG);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/orders", "/workflows", "/workflow?name=shop/checkout"})
  void listsShowTheTerminatingOrder(String path) throws Exception {
    assertThat(getBody(path)).containsPattern("class=\"[^\"]*terminating");
  }

  @Test
  void metricsCountTheTerminatingOrder() throws Exception {
    assertThat(getBody("/actuator/prometheus")).contains("open_orders{state=\"terminating\"} 1.0");
  }

  @Test
  void overviewShowsTheGapWithAnAcceptButton() throws Exception {
    assertThat(getBody("/")).contains("Kafka dropped the offsets 3 to 9.", "/gaps/accept");
    assertThat(
            service.getBean(HealthEndpointGroups.class).get("readiness").isMember("transitionGaps"))
        .isFalse();
  }

  private static String getBody(String path) throws Exception {
    try (var client = HttpClient.newHttpClient()) {
      var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + PORT + path)).build();
      var response = client.send(request, HttpResponse.BodyHandlers.ofString());
      assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
      return response.body();
    }
  }
}
