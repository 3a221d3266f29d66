package io.orderflow.latecomer.streams;

import io.orderflow.common.message.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A gap in the transitions, or an operator's acceptance of the gaps before it. These records share
 * the compacted topic of the run durations, which every instance reads from its start.
 *
 * @param key identifies a gap, so that detecting it again after a restart changes nothing
 * @param at when the gap was detected, or when the engine applied {@code gaps.accept}
 */
record GapRecord(String key, Instant at, String cause) {
  /** No workflow name starts with NUL, so no key of a durations record does. */
  static final String KEY_PREFIX = "\0gap:";

  private static final String ACCEPTANCE_KEY = KEY_PREFIX + "accepted";

  static GapRecord createGap(String id, String cause) {
    return new GapRecord(KEY_PREFIX + id, Instant.now(), cause);
  }

  static GapRecord createAcceptance(Instant at) {
    return new GapRecord(ACCEPTANCE_KEY, at, "");
  }

  /** Returns null if {@code json} is not a gap record. */
  static @Nullable GapRecord parse(byte[] json) {
    try {
      GapRecord record = Json.deserialize(json, GapRecord.class);
      return (record == null || record.key == null || record.at == null || record.cause == null)
          ? null
          : record;
    } catch (JacksonException _) {
      return null;
    }
  }

  boolean describesGap() {
    return !key.equals(ACCEPTANCE_KEY);
  }
}
