package io.orderflow.report.api;

import io.orderflow.common.http.EventResponse;
import io.orderflow.common.message.Durations;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.platform.security.CurrentUser;
import io.orderflow.report.command.EventGateway;
import io.orderflow.report.error.ApiException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Accepts order events over HTTP and forwards them to the engine. */
@RestController
@Tag(name = "event-api")
class EventController {
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);

  private final EventGateway gateway;
  private final EventDecoder decoder;

  /**
   * Applies the engine's {@code maxDepth} and {@code maxIdChars} limits here too, because the
   * engine cannot echo the id of an event that exceeds them.
   */
  EventController(
      EventGateway gateway,
      @Value("${orderflow.engine.limits.json-depth:" + EventDecoder.DEFAULT_MAX_DEPTH + "}")
          int maxDepth,
      @Value("${orderflow.engine.limits.id-length:" + EventDecoder.DEFAULT_MAX_ID_CHARS + "}")
          int maxIdChars) {
    this.gateway = gateway;
    this.decoder = new EventDecoder(maxDepth, maxIdChars);
  }

  @Operation(
      operationId = "sendEvent",
      summary = "Send an order event, and get the engine's result")
  @ApiResponse(responseCode = "200", description = "The engine has applied the event")
  @ApiResponse(responseCode = "202", description = "Kafka has the event; no result arrived in time")
  @PostMapping(path = "/api/order-events", consumes = MediaType.APPLICATION_JSON_VALUE)
  ResponseEntity<EventResponse> sendEvent(
      @Parameter(description = "How long to wait for the result: 0s to 30s, and 5s if absent")
          @RequestParam
          @Nullable String wait,
      HttpServletRequest request)
      throws IOException {
    Duration timeout = wait == null ? EventGateway.DEFAULT_TIMEOUT : parseTimeout(wait);
    CurrentUser user = CurrentUser.getCurrent();
    EventResponse response =
        gateway.submitEvent(decodeEvent(RequestBodyReader.readBody(request), user), user, timeout);
    return ResponseEntity.status(
            response.status() == EventResponse.Status.APPLIED ? HttpStatus.OK : HttpStatus.ACCEPTED)
        .body(response);
  }

  private static Duration parseTimeout(String wait) {
    return Durations.parse(wait.matches("\\d+") ? wait + "s" : wait)
        .filter(timeout -> timeout.compareTo(MAX_WAIT) <= 0)
        .orElseThrow(() ->
            ApiException.badRequest(
                "The parameter 'wait' must be 0s to 30s, but is '" + wait + "'."));
  }

  private OrderEvent decodeEvent(byte[] body, CurrentUser user) {
    EventDecoder.DecodeResult decoded = decoder.decode(body);
    // An order id implies that the body is a JSON object. In a task event, "user" defaults to the
    // logged-in user.
    if (decoded instanceof EventDecoder.Invalid invalid
        && invalid.orderId() != null
        && user.loggedIn()
        && Json.MAPPER.readTree(body) instanceof ObjectNode json
        && json.path("type").stringValue("").startsWith("task.")
        && !json.hasNonNull("user")) {
      decoded = decoder.decode(Json.serialize(json.put("user", user.name())));
    }
    return switch (decoded) {
      case EventDecoder.Valid valid -> valid.event();
      case EventDecoder.Invalid invalid ->
          throw ApiException.fromRejection(invalid.reason(), invalid.orderId(), invalid.eventId());
    };
  }
}
