package io.orderflow.common.message;

import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes transitions as JSON. It uses Jackson's streaming API, because each order has
 * ten or more transitions, and data binding takes over twice as long to read one. {@code
 * MessageCompletenessTest} fails if the reader or the writer lacks a component.
 */
public final class TransitionCodec {
  private TransitionCodec() {}

  public static byte[] encode(Transition transition) {
    return TransitionWriter.writeTransition(transition);
  }

  /**
   * Decodes {@code json}. Returns null for a transition type that this release does not know.
   *
   * @throws IllegalArgumentException if {@code json} is not a transition
   */
  public static @Nullable Transition decode(byte[] json) {
    return TransitionReader.readTransition(json, true);
  }

  /** Like {@link #decode}, but skips variables and task data. */
  public static @Nullable Transition decodeWithoutVariables(byte[] json) {
    return TransitionReader.readTransition(json, false);
  }
}
