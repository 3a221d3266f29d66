package io.orderflow.report.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.http.ProblemResponse;
import io.orderflow.common.message.Json;
import io.orderflow.embedded.Ports;
import io.orderflow.report.ReportService;
import io.orderflow.testsupport.TestServers;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** Tests the report service alone, without authentication, the engine or the latecomer service. */
class ApiWithoutEngineTest {
  private static final HttpClient HTTP_CLIENT = HttpClient.newHttpClient();
  private static ConfigurableApplicationContext service;
  private static int port;

  @BeforeAll
  static void startService() {
    var database = TestServers.createDatabase();
    port = Ports.findFreePort();
    service =
        ReportService.start(
            "--server.port=" + port,
            "--spring.kafka.bootstrap-servers=" + TestServers.getBootstrapServers(),
            "--orderflow.topic-prefix=" + TestServers.createTopicPrefix(),
            "--orderflow.report.latecomer-url=http://127.0.0.1:" + Ports.findFreePort(),
            "--spring.datasource.url=" + database.url(),
            "--spring.datasource.username=" + database.user(),
            "--spring.datasource.password=" + database.password());
  }

  @AfterAll
  static void stopService() {
    service.close();
  }

  @Test
  void eventWithoutResultInTimeReturnsAccepted() throws Exception {
    var response =
        sendRequest(
            createPostRequest(
                "/api/order-events?wait=50ms",
                "\uFEFF{\"type\":\"order.suspend\",\"orderId\":7,\"eventId\":\"e\"}"));

    assertThat(response.statusCode()).isEqualTo(202);
    assertThat(response.body()).isEqualTo("{\"status\":\"pending\",\"eventId\":\"e\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                                               | malformed    | no value
          {"type":                                                         | malformed    | not valid JSON
          {"type":"order.add","orderId":"a","workflow":"w","varaibles":{}} | malformed    | varaibles
          {"type":"task.claim","orderId":"a","taskId":"t"}                 | malformed    | 'user' is missing
          {"type":"order.stop","orderId":"a"}                              | unknown-type | order.suspend
          """)
  void invalidEventIsRejectedImmediately(String event, String expectedCode, String expectedDetail)
      throws Exception {
    ProblemResponse problem =
        assertProblemResponse(createPostRequest("/api/order-events", event), 400);

    assertThat(problem.code()).isEqualTo(expectedCode);
    assertThat(problem.detail()).contains(expectedDetail);
  }

  @Test
  void bodySizeIsLimitedWithoutContentLength() throws Exception {
    var chunkedBody =
        HttpRequest.BodyPublishers.fromPublisher(
            HttpRequest.BodyPublishers.ofString(" ".repeat(RequestBodyReader.MAX_BYTES + 1)));

    assertThat(
            assertProblemResponse(createPostRequest("/api/order-events", "").POST(chunkedBody), 413)
                .code())
        .isEqualTo("too-large");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /api/orders/nobody                     | 404 | no order 'nobody'
          /api/order?id=a%00b                    | 404 | no order
          /api/order                             | 400 | 'id'
          /api/orders?state=stuck                | 400 | States: scheduled
          /api/orders?limit=0                    | 400 | 1 to 1000
          /api/orders?limit=many                 | 400 | a whole number
          /api/tasks?after=page2                 | 400 | 'after'
          /api/gates?after=W10                   | 400 | 'after'
          /api/reports/plan?day=tomorrow         | 400 | a date like
          /api/reports/running?limit=0           | 400 | limit
          /api/reports/durations?workflow=w&to=1x | 400 | an instant like
          /api/workflow?name=w                   | 404 | No workflow 'w'
          /api/nothing                           | 404 | nothing at
          /api/order-events                      | 405 | GET
          /api/latecomers                        | 503 | latecomer service does not answer
          """)
  void errorResponseIsProblemDetailWithCause(String path, int expectedStatus, String expectedDetail)
      throws Exception {
    assertThat(assertProblemResponse(createGetRequest(path), expectedStatus).detail())
        .contains(expectedDetail);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          /,              200, No orders in this period
          /orders?id=x,   200, No order matches
          /workflows,     200, No workflow here
          /steps,         200, No order is here now
          /tasks,         200, Nothing to do
          /gates,         200, All gates are empty
          /sync,          200, Nobody waits for a partner
          /jobs,          200, No job is stopped
          /plan?day=2001-01-01, 200, Nothing on this day
          /rejections,    200, No event was rejected
          /latecomers,    503, The latecomer service does not answer
          /order?id=%3Cb%3E, 404, &lt;b&gt;
          /nothing,       404, Back to the start
          """)
  void emptyOrErrorPageShowsExplanation(String path, int expectedStatus, String expectedText)
      throws Exception {
    var page = sendRequest(createGetRequest(path).header("Accept", "text/html"));

    assertThat(page.statusCode()).isEqualTo(expectedStatus);
    assertThat(page.body()).contains(expectedText).doesNotContain("style=", "<style");
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'")
        .doesNotContain("unsafe");
  }

  @Test
  void crossSiteWritesAndForeignHostHeadersAreForbidden() throws Exception {
    assertProblemResponse(
        createPostRequest("/jobs/stop?job=a", "").header("Origin", "http://shop.example"), 403);
    assertProblemResponse(
        createPostRequest("/api/order-events", "{}").header("Sec-Fetch-Site", "cross-site"), 403);

    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket
          .getOutputStream()
          .write("GET /api/orders HTTP/1.0\r\nHost: shop.example\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 403");
    }
  }

  @Test
  void openApiDescribesTheRoutesAndEveryEventType() throws Exception {
    String body = sendRequest(createGetRequest("/api/openapi.json")).body();
    JsonNode api = Json.MAPPER.readTree(body);

    assertThat(api.get("paths").propertyNames())
        .contains(
            "/api/order-events", "/api/orders/{id}", "/api/reports/durations", "/api/latecomers")
        .allMatch(path -> path.startsWith("/api/"));
    assertThat(api.findValues("$ref"))
        .allSatisfy(ref ->
            assertThat(api.at(ref.stringValue().substring(1)).isObject()).as("%s", ref).isTrue());
    assertThat(body)
        .contains("order.add", "task.complete", "job.unstop", "application/problem+json");
  }

  private static ProblemResponse assertProblemResponse(
      HttpRequest.Builder request, int expectedStatus) throws Exception {
    var response = sendRequest(request);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(expectedStatus);
    assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
    ProblemResponse problem = Json.MAPPER.readValue(response.body(), ProblemResponse.class);
    assertThat(problem.status()).isEqualTo(expectedStatus);
    return problem;
  }

  private static HttpRequest.Builder createGetRequest(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private static HttpRequest.Builder createPostRequest(String path, String json) {
    return createGetRequest(path)
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(json));
  }

  private static HttpResponse<String> sendRequest(HttpRequest.Builder request) throws Exception {
    return HTTP_CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
