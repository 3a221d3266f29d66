package io.orderflow.engine.variables;

import tools.jackson.databind.JsonNode;

/** Measures JSON before it is stored or sent, and stops as soon as it exceeds a limit. */
public final class JsonSizeValidator {
  /** JSON parsers reject much longer property names and numbers. */
  private static final int MAX_NAME_LENGTH = 10_000;

  private static final int MAX_DIGITS = 1_000;

  private final String description;
  private final OrderLimits limits;
  private long totalBytes;

  private JsonSizeValidator(String description, OrderLimits limits) {
    this.description = description;
    this.limits = limits;
  }

  /**
   * Returns the size of {@code value} as JSON in bytes. Throws {@code StepFailedException} if it is
   * too large or too deeply nested.
   */
  public static int validateSize(JsonNode value, String description, OrderLimits limits) {
    var validator = new JsonSizeValidator(description, limits);
    validator.measureValue(value, 1);
    return (int) validator.totalBytes;
  }

  public static void validateTotalSize(long bytes, String description, OrderLimits limits) {
    if (bytes > limits.maxVariablesBytes()) {
      throw createTooLargeException(
          description
              + " would be larger than the limit of "
              + limits.maxVariablesBytes()
              + " bytes.");
    }
  }

  private void measureValue(JsonNode value, int depth) {
    if (value.isContainer()) {
      measureContainer(value, depth);
    } else if (value.isString()) {
      measureString(value.stringValue());
    } else {
      int length = value.asString().length();
      if (length > MAX_DIGITS) {
        throw createTooLargeException(
            description + " would hold a number of more than " + MAX_DIGITS + " digits.");
      }
      totalBytes += value.isNull() ? "null".length() : length;
    }
    validateTotalSize(totalBytes, description, limits);
  }

  private void measureContainer(JsonNode value, int depth) {
    if (depth > limits.maxJsonDepth()) {
      throw createTooLargeException(
          description
              + " would be nested deeper than the limit of "
              + limits.maxJsonDepth()
              + " levels.");
    }
    totalBytes += 1 + Math.max(1, value.size());
    for (String name : value.propertyNames()) {
      if (name.length() > MAX_NAME_LENGTH) {
        throw createTooLargeException(
            description + " would hold a name of more than " + MAX_NAME_LENGTH + " characters.");
      }
      measureString(name);
      totalBytes++;
    }
    for (JsonNode child : value) {
      measureValue(child, depth + 1);
    }
  }

  private void measureString(String text) {
    totalBytes += 2;
    for (int i = 0; i < text.length(); i++) {
      totalBytes += getEncodedLength(text.charAt(i));
    }
  }

  private static int getEncodedLength(char character) {
    if (character == '"'
        || character == '\\'
        || character == '\n'
        || character == '\r'
        || character == '\t') {
      return 2;
    }
    if (character < 0x80) {
      return character < 0x20 ? 6 : 1;
    }
    return (character < 0x800 || Character.isSurrogate(character)) ? 2 : 3;
  }

  private static StepFailedException createTooLargeException(String message) {
    return new StepFailedException(StepFailedException.TOO_LARGE, message);
  }
}
