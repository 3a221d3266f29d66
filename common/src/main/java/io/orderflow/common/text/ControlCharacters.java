package io.orderflow.common.text;

import java.util.regex.Pattern;

/** The characters with which user input could forge a log line or control a terminal. */
public final class ControlCharacters {
  /**
   * Matches control characters, line and paragraph separators, and bidirectional formatting
   * characters.
   */
  public static final Pattern PATTERN =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  private ControlCharacters() {}
}
