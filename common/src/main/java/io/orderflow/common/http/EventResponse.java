package io.orderflow.common.http;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The response to an event that was not rejected.
 *
 * @param transition the transition that carries {@code eventId}; null until the event is applied
 */
@Schema(name = "io.orderflow.common.api.Receipt")
public record EventResponse(Status status, String eventId, @Nullable JsonNode transition) {

  /**
   * {@code PENDING} means that Kafka has stored the event, but the engine has not responded yet.
   */
  public enum Status {
    @JsonProperty("applied")
    APPLIED,
    @JsonProperty("pending")
    PENDING
  }
}
