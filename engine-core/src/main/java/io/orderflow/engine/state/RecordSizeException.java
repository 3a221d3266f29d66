package io.orderflow.engine.state;

/** Thrown for an output or a state value that is too large for its topic. */
public final class RecordSizeException extends RuntimeException {
  /** The topics' {@code max.message.bytes} of 8 MiB, less a margin for the key and the headers. */
  public static final int MAX_VALUE_BYTES = (8 << 20) - (64 << 10);

  private static final long serialVersionUID = 1L;

  private RecordSizeException(String message) {
    super(message);
  }

  /**
   * Returns {@code value}, or throws if it has more than {@link #MAX_VALUE_BYTES}.
   *
   * @param description the subject of the exception's message
   */
  public static byte[] checkSize(byte[] value, String description) {
    if (value.length > MAX_VALUE_BYTES) {
      throw new RecordSizeException(
          "%s would have %d bytes, but a Kafka record is limited to %d."
              .formatted(description, value.length, MAX_VALUE_BYTES));
    }
    return value;
  }
}
