package io.orderflow.system.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.system.compatibility.PinnedList;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/**
 * Pins the names that Spring derives from classes, methods and beans, as the services serve them.
 */
class PinnedEndpointsTest extends SystemTest {
  /**
   * The schema names look like class names, but {@code @Schema} fixes them for generated clients.
   */
  @Test
  void openApiNamesMatchTheList() throws Exception {
    JsonNode api = getJson(STACK.getUrl() + "/api/openapi.json");
    List<String> lines = new ArrayList<>();
    api.get("paths")
        .forEachEntry((path, operations) ->
            operations.forEachEntry((method, operation) ->
                lines.add(
                    "operation %s %s id=%s tags=%s parameters=%s"
                        .formatted(
                            path,
                            method,
                            operation.get("operationId"),
                            operation.get("tags"),
                            new TreeSet<>(
                                operation.path("parameters").findValuesAsString("name"))))));
    api.at("/components/schemas")
        .forEachEntry((name, schema) ->
            lines.add(
                "schema " + name + " " + new TreeSet<>(schema.path("properties").propertyNames())));

    PinnedList.assertMatches("openapi.txt", lines.stream());
    assertThat(api.findValuesAsString("$ref"))
        .as("references to missing schemas")
        .filteredOn(reference -> api.at(reference.substring(1)).isMissingNode())
        .isEmpty();
  }

  @Test
  void healthKeysMatchTheList() throws Exception {
    List<String> lines = new ArrayList<>();
    for (MatchResult service :
        Pattern.compile("(\\d+) \\((\\w+)\\)")
            .matcher(STACK.formatReadyMessage())
            .results()
            .toList()) {
      getJson("http://127.0.0.1:" + service.group(1) + "/actuator/health")
          .get("components")
          .propertyNames()
          .forEach(key -> lines.add(service.group(2) + " " + key));
    }

    PinnedList.assertMatches("health.txt", lines.stream());
  }

  private static JsonNode getJson(String url) throws IOException, InterruptedException {
    try (var http = HttpClient.newHttpClient()) {
      var request = HttpRequest.newBuilder(URI.create(url)).build();
      return Json.MAPPER.readTree(http.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
  }
}
