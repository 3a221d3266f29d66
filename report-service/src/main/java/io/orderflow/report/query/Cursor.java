package io.orderflow.report.query;

import static java.util.Objects.requireNonNullElse;
import static org.jooq.impl.DSL.noCondition;

import io.orderflow.common.message.Json;
import io.orderflow.report.error.ApiException;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The sort key of a page's last row, encoded as an opaque URL-safe string. */
record Cursor(List<String> parts) {
  static String encodeKey(Object... key) {
    byte[] json = Json.serialize(Stream.of(key).map(String::valueOf).toList());
    return Base64.getUrlEncoder().withoutPadding().encodeToString(json);
  }

  /**
   * Decodes {@code encodedCursor} and returns the condition for the rows after it, or no condition
   * for the first page.
   */
  static Condition toCondition(
      @Nullable String encodedCursor, Function<Cursor, Condition> conditionFactory) {
    if (encodedCursor == null || encodedCursor.isEmpty()) {
      return noCondition();
    }
    try {
      JsonNode key = Json.MAPPER.readTree(Base64.getUrlDecoder().decode(encodedCursor));
      return conditionFactory.apply(
          new Cursor(key.valueStream().map(JsonNode::stringValue).toList()));
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | JacksonException
        | DateTimeException _) {
      throw ApiException.badRequest("The parameter 'after' must be the 'next' of the page before.");
    }
  }

  String getString(int index) {
    return SqlValueSanitizer.sanitizeKey(requireNonNullElse(parts.get(index), ""));
  }

  long getLong(int index) {
    return Long.parseLong(getString(index));
  }

  Instant getInstant(int index) {
    return SqlValueSanitizer.clampInstant(Instant.parse(getString(index)));
  }
}
