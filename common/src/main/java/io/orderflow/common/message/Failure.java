package io.orderflow.common.message;

import io.swagger.v3.oas.annotations.media.Schema;

/** The cause of a failed step or order: the {@code error} field of a transition. */
@Schema(name = "io.orderflow.common.message.Failure")
public record Failure(String code, String message) {
  private static final int MAX_CODE_CHARS = 256;
  private static final int MAX_MESSAGE_CHARS = 8192;

  /**
   * Creates a failure with {@code code} and {@code message} truncated to fit any record that
   * carries them.
   */
  public static Failure of(String code, String message) {
    return new Failure(
        Strings.truncate(code, MAX_CODE_CHARS), Strings.truncate(message, MAX_MESSAGE_CHARS));
  }
}
