package io.orderflow.common.message;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Truncates, validates and quotes user-supplied strings for messages. */
public final class Strings {
  private Strings() {}

  /**
   * Truncates {@code text} to {@code maxChars} characters plus an ellipsis, without splitting a
   * surrogate pair.
   */
  public static String truncate(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(maxChars - 1)) ? maxChars - 1 : maxChars;
    return text.substring(0, end) + "…";
  }

  /** Returns false if {@code text} contains an unpaired surrogate, which UTF-8 cannot encode. */
  public static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return UTF_8.newEncoder().canEncode(text);
      }
    }
    return true;
  }

  public static String quote(String text) {
    return "'" + truncate(text, 80) + "'";
  }
}
