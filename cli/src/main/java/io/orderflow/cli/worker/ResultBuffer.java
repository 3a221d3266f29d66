package io.orderflow.cli.worker;

import java.io.ByteArrayOutputStream;

/** Keeps a program's standard output if, and only if, it starts like a JSON object. */
final class ResultBuffer {
  static final int MAX_RESULT_BYTES = 1_000_000;

  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private enum State {
    /** Only a byte order mark and whitespace so far. */
    EMPTY,
    OBJECT,
    TEXT
  }

  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private State state = State.EMPTY;
  private long byteCount;

  void write(byte[] bytes, int length) {
    int index = 0;
    while (state == State.EMPTY && index < length) {
      byte next = bytes[index];
      long offset = byteCount + index;
      if (next == '{') {
        state = State.OBJECT;
      } else if (Character.isWhitespace(next)
          || (offset < BYTE_ORDER_MARK.length && next == BYTE_ORDER_MARK[(int) offset])) {
        index++;
      } else {
        state = State.TEXT;
      }
    }
    byteCount += length;
    if (isObject() && !isTooLarge()) {
      buffer.write(bytes, index, length - index);
    }
  }

  /** Returns whether the first character after any whitespace is an opening brace. */
  boolean isObject() {
    return state == State.OBJECT;
  }

  boolean isTooLarge() {
    return byteCount > MAX_RESULT_BYTES;
  }

  byte[] getBytes() {
    return buffer.toByteArray();
  }
}
