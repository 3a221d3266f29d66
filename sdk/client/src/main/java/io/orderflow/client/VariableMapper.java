package io.orderflow.client;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Converts between an application's objects and an order's variables. */
final class VariableMapper {
  /** Keeps nulls, which clear a variable, and does not truncate 9.99 to the integer 9. */
  private static final JsonMapper MAPPER =
      Json.configureMapper(JsonMapper.builder())
          .changeDefaultPropertyInclusion(
              inclusion -> inclusion.withValueInclusion(JsonInclude.Include.ALWAYS))
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  private VariableMapper() {}

  /** Converts {@code input} to {@code type}, or throws the failure {@code invalid-input}. */
  static Object readInput(JsonNode input, Type type) {
    String cause;
    try {
      Object value = MAPPER.treeToValue(input, MAPPER.constructType(type));
      if (value != null) {
        return value;
      }
      cause = ": it is null";
    } catch (JacksonException e) {
      cause = formatPath(e) + ": " + Strings.truncate(e.getOriginalMessage(), 1000);
    }
    throw JobFailedException.nonRetryable(
        "invalid-input", "Cannot read the job's input as " + type.getTypeName() + cause);
  }

  /**
   * Converts {@code variables} to a JSON object.
   *
   * @throws IllegalArgumentException if its JSON is not an object
   */
  static @Nullable ObjectNode toVariables(@Nullable Object variables) {
    if (variables == null) {
      return null;
    }
    JsonNode json = variables instanceof JsonNode node ? node : MAPPER.valueToTree(variables);
    if (json instanceof ObjectNode object) {
      return object;
    }
    throw new IllegalArgumentException(
        "Variables must be a record, a map or a JSON object, but are %s."
            .formatted(Json.describeValue(json)));
  }

  private static String formatPath(JacksonException failure) {
    var path = new StringBuilder();
    for (JacksonException.Reference reference : failure.getPath()) {
      if (reference.getPropertyName() == null) {
        path.append('[').append(reference.getIndex()).append(']');
      } else {
        path.append(path.isEmpty() ? "" : ".").append(reference.getPropertyName());
      }
    }
    return path.isEmpty() ? "" : " at " + Strings.quote(path.toString());
  }
}
