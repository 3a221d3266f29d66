package io.orderflow.common.message;

import com.fasterxml.jackson.annotation.JsonValue;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An input field of a task.
 *
 * @param name the variable to write, or a field of one such as {@code order.paid}
 * @param options the allowed values; null for any
 */
@Schema(name = "io.orderflow.common.message.TaskField")
public record TaskField(
    String name,
    Type type,
    boolean required,
    @Nullable String label,
    @Nullable List<String> options) {

  /** The value type of a field. A {@code date} is a string such as {@code 2027-01-31}. */
  public enum Type {
    TEXT,
    NUMBER,
    INTEGER,
    BOOLEAN,
    DATE,
    OBJECT,
    LIST,
    ANY;

    @JsonValue
    public String getWireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
