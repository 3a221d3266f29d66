package io.orderflow.benchmarks.harness;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** An HTTP client for a service. Any status other than 200 throws {@code IllegalStateException}. */
public record ServiceClient(String baseUrl) {
  private static final HttpClient HTTP_CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public String sendGet(String path) {
    return sendRequest(HttpRequest.newBuilder(URI.create(baseUrl + path)));
  }

  public String sendPost(String path, String json) {
    return sendRequest(
        HttpRequest.newBuilder(URI.create(baseUrl + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  boolean isUp(String path) {
    try {
      sendGet(path);
      return true;
    } catch (IllegalStateException _) {
      return false;
    }
  }

  private static String sendRequest(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response =
          HTTP_CLIENT.send(
              request.timeout(Duration.ofMinutes(1)).build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new IllegalStateException(response + ": " + response.body());
      }
      return response.body();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
