package io.orderflow.engine.worker.sql;

import tools.jackson.databind.JsonNode;

/**
 * The value for one {@code ?} marker.
 *
 * @param number counts the step's placeholders from 1; the elements of an expanded list share it
 */
record Parameter(int number, JsonNode value, Origin origin, Usage usage) {
  /** Where the value was written. */
  enum Origin {
    /** A placeholder outside quotes. */
    PLACEHOLDER,
    /** A quoted SQL literal that contains placeholders. */
    QUOTED_LITERAL,
    /** A field of a wftk record. */
    RECORD_FIELD
  }

  /** What the statement does with the value. */
  enum Usage {
    /** It is a whole item of {@code in (…)}. */
    IN_ITEM,
    /** It is a whole column value in {@code insert … values} or in {@code set}. */
    COLUMN_VALUE,
    /** It is the left operand of {@code is}. */
    NULL_TEST,
    OTHER
  }
}
