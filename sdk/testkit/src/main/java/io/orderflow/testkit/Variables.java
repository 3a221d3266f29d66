package io.orderflow.testkit;

import io.orderflow.common.message.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Converts the variables that a test passes. */
final class Variables {
  private Variables() {}

  static ObjectNode toObject(Object variables) {
    JsonNode json = Json.MAPPER.valueToTree(variables);
    if (json instanceof ObjectNode object) {
      return object;
    }
    throw new IllegalArgumentException(
        "variables must be a Map, a record or an ObjectNode, but is "
            + Json.describeValue(json)
            + ".");
  }
}
