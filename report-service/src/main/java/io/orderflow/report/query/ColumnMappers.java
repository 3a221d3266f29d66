package io.orderflow.report.query;

import static java.util.Objects.requireNonNullElse;
import static org.jooq.impl.DSL.inline;
import static org.jooq.impl.DSL.noCondition;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Converts request parameters to conditions, and column values to response values. */
final class ColumnMappers {
  private ColumnMappers() {}

  /** Returns null for an empty string, which is what a form sends for an empty field. */
  static @Nullable String emptyToNull(@Nullable String parameter) {
    return parameter == null || parameter.isEmpty() ? null : parameter;
  }

  /** Returns {@code column = value}, or no condition if {@code value} is null. */
  static Condition equalsIfPresent(Field<String> column, @Nullable String value) {
    return value == null ? noCondition() : column.eq(SqlValueSanitizer.sanitizeKey(value));
  }

  /** Returns the sum of {@code column}, which is 0 if there are no rows. */
  static Field<Long> sumOrZero(Field<Long> column) {
    return DSL.coalesce(DSL.sum(column), inline(BigDecimal.ZERO)).cast(Long.class);
  }

  static @Nullable JsonNode parseJson(@Nullable String json) {
    return json == null ? null : Json.MAPPER.readTree(json);
  }

  static @Nullable Failure toFailure(@Nullable String code, @Nullable String message) {
    return code == null ? null : new Failure(code, requireNonNullElse(message, ""));
  }

  static Map<String, Integer> parseNeeds(@Nullable String json) {
    var needs = new LinkedHashMap<String, Integer>();
    if (json != null) {
      Json.MAPPER.readTree(json).forEachEntry((name, count) -> needs.put(name, count.asInt()));
    }
    return needs;
  }
}
