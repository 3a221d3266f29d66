package io.orderflow.engine.workflow.builtin;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The shape in which a {@code sql} step stores its result. */
public enum ResultShape {
  /** A list of records. */
  ROWS,
  /** The single record, or null. */
  ROW,
  /** A list of the values of the single column. */
  COLUMN,
  /** The single value, or null. */
  VALUE,
  /** {@link #COLUMN} for one column and {@link #ROWS} for several, as in wftk. */
  LIST,
  /** No result: the statement runs only for its side effect. */
  NONE;

  @JsonValue
  public String getWireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
