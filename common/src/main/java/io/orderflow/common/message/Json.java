package io.orderflow.common.message;

import com.fasterxml.jackson.annotation.JsonInclude;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The shared JSON configuration: numbers keep all their digits, and null properties are omitted.
 */
public final class Json {
  public static final JsonMapper MAPPER = configureMapper(JsonMapper.builder()).build();

  private Json() {}

  /** Applies the settings of {@link #MAPPER} to a mapper {@code builder} of any data format. */
  public static <B extends MapperBuilder<?, B>> B configureMapper(B builder) {
    return builder
        .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
        .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
        .changeDefaultPropertyInclusion(
            inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL));
  }

  /** Describes {@code value} for an error message: its type, and its content if it is a scalar. */
  public static String describeValue(JsonNode value) {
    return switch (value.getNodeType()) {
      case OBJECT -> "an object";
      case ARRAY -> "a list";
      case STRING -> "the text " + Strings.quote(value.stringValue());
      case NUMBER -> "the number " + Strings.truncate(value.asString(), 80);
      case BOOLEAN -> value.asString();
      default -> "null";
    };
  }

  /** Returns the cause of a parse {@code failure}, truncated for an error message. */
  public static String describeParseError(JacksonException failure) {
    return JsonErrorFormatter.formatReason(failure);
  }

  public static ObjectNode createObject() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static byte[] serialize(Object value) {
    return MAPPER.writeValueAsBytes(value);
  }

  public static <T> T deserialize(byte[] json, Class<T> type) {
    return MAPPER.readValue(json, type);
  }
}
