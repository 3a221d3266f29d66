package io.orderflow.client;

import io.orderflow.common.message.Rejection;
import tools.jackson.databind.JsonNode;

/** The engine's result for an event: applied or rejected. */
public sealed interface EventResult {
  /** The transition that carries the event's id, with its partition and offset in the topic. */
  record Applied(JsonNode transition, int partition, long offset) implements EventResult {}

  record Rejected(Rejection rejection) implements EventResult {}
}
