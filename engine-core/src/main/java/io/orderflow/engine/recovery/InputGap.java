package io.orderflow.engine.recovery;

/**
 * Input that was deleted before the engine read it, or state that was deleted afterwards.
 *
 * @param fromOffset the first offset of the gap
 * @param toOffset the first offset after the gap
 */
public record InputGap(
    Cause cause, String topic, int partition, long fromOffset, long toOffset, long detectedMs) {
  /** How the records were lost. */
  public enum Cause {
    RETENTION,
    TOPIC_REPLACED,
    TRUNCATION,
    STATE_DELETED
  }

  /** Returns a sentence for operators that says what was lost. */
  public String describe() {
    String name = topic + "-" + partition;
    return switch (cause) {
      case RETENTION ->
          "Offsets %d to %d of %s were deleted before the engine read them."
              .formatted(fromOffset, toOffset - 1, name);
      case TOPIC_REPLACED ->
          "%s was deleted and created again. Any record from offset %d of the old topic is lost."
              .formatted(name, fromOffset);
      case TRUNCATION ->
          "The broker lost offsets %d to %d of %s, and any record that followed them."
              .formatted(fromOffset, toOffset - 1, name);
      case STATE_DELETED ->
          "The engine had read %s up to offset %d, but its changelog is empty. That partition's open orders are lost."
              .formatted(name, fromOffset);
    };
  }
}
