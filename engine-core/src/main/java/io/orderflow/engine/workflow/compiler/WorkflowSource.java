package io.orderflow.engine.workflow.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;

/**
 * The source of one workflow file.
 *
 * @param name the workflow name, such as {@code shop/checkout}
 * @param fileName the name used in diagnostics; its extension determines the format
 * @param text normalized to have no byte order mark and only LF line endings
 */
public record WorkflowSource(String name, String fileName, String text) {
  public static final int MAX_BYTES = 1 << 20;
  public static final int MAX_DEPTH = 64;

  private static final int VERSION_DIGITS = 12;

  public WorkflowSource {
    text = text.substring(text.startsWith("\uFEFF") ? 1 : 0);
    text = text.replace("\r\n", "\n").replace('\r', '\n');
  }

  /** Returns the first {@code VERSION_DIGITS} hex digits of the SHA-256 hash of {@code text}. */
  public String computeVersion() {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, VERSION_DIGITS);
  }
}
