package io.orderflow.system.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orderflow.common.message.Json;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An HTTP client that authenticates as one of the users in {@code console/settings.yaml}. */
record TestHttpClient(String baseUrl, String userName) {
  static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final HttpClient HTTP_CLIENT = HttpClient.newHttpClient();

  record Response(int status, String body) {
    JsonNode parseJson() {
      return Json.MAPPER.readTree(body);
    }

    /**
     * Returns the HTTP status and the result code, such as {@code 409 duplicate-order} or {@code
     * 200 applied}.
     */
    String formatOutcome() {
      return status + " " + parseJson().path(status < 300 ? "status" : "code").asString("");
    }
  }

  static String encodeParameter(String parameter) {
    return URLEncoder.encode(parameter, UTF_8);
  }

  Response get(String path) {
    return sendRequest(HttpRequest.newBuilder(URI.create(baseUrl + path)));
  }

  /** Polls {@code path} until its JSON has a value at {@code pointer}, and returns that value. */
  JsonNode awaitJsonValue(String path, String pointer) {
    return await()
        .atMost(TIMEOUT)
        .until(() -> get(path).parseJson().at(pointer), node -> !node.isMissingNode());
  }

  Response post(String path, String json) {
    return sendRequest(
        HttpRequest.newBuilder(URI.create(baseUrl + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  /** Sends an event. {@code fields} alternates the names and values of its other fields. */
  Response sendEvent(String type, String orderId, Object... fields) {
    ObjectNode event = Json.createObject().put("type", type).put("orderId", orderId);
    for (int i = 0; i < fields.length; i += 2) {
      event.putPOJO((String) fields[i], fields[i + 1]);
    }
    return post("/api/order-events?wait=30s", Json.MAPPER.writeValueAsString(event));
  }

  /** Adds an order and waits until the report tables have its first step. */
  void addOrder(String orderId, String workflow, Map<String, ?> variables) {
    assertThat(
            sendEvent("order.add", orderId, "workflow", workflow, "variables", variables)
                .formatOutcome())
        .isEqualTo("200 applied");
    awaitJsonValue("/api/order?id=" + encodeParameter(orderId), "/steps/items/0");
  }

  private Response sendRequest(HttpRequest.Builder request) {
    String credentials =
        Base64.getEncoder()
            .encodeToString((userName + ":" + userName + "-password").getBytes(UTF_8));
    HttpResponse<String> response =
        HTTP_CLIENT
            .sendAsync(
                request.header("Authorization", "Basic " + credentials).build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    return new Response(response.statusCode(), response.body());
  }
}
