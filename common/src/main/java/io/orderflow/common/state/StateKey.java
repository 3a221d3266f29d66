package io.orderflow.common.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A state store key, concatenated from parts. Keys that differ only in a non-negative number sort
 * by that number.
 */
public final class StateKey implements Comparable<StateKey> {
  private final byte[] bytes;

  private StateKey(byte[] bytes) {
    this.bytes = bytes;
  }

  public static StateKey of(byte[] bytes) {
    return new StateKey(bytes);
  }

  /**
   * Appends {@code text} and the terminator 0xFF, which never occurs in UTF-8, so that part
   * boundaries are unambiguous.
   */
  public StateKey append(String text) {
    byte[] part = text.getBytes(UTF_8);
    return new StateKey(allocateExtendedBuffer(part.length + 1).put(part).put((byte) 0xFF).array());
  }

  public StateKey append(long number) {
    return new StateKey(allocateExtendedBuffer(Long.BYTES).putLong(number).array());
  }

  /** Returns a key that is greater than every key with this prefix. */
  public StateKey getUpperBound() {
    return append("").append(-1);
  }

  /** Returns the first {@code count} text parts, which must directly follow a one-byte prefix. */
  public List<String> readTextParts(int count) {
    List<String> parts = new ArrayList<>(count);
    for (int start = 1, end = 1; parts.size() < count; end++) {
      if (bytes[end] == (byte) 0xFF) {
        parts.add(new String(bytes, start, end - start, UTF_8));
        start = end + 1;
      }
    }
    return parts;
  }

  public long getLastNumber() {
    return ByteBuffer.wrap(bytes).getLong(bytes.length - Long.BYTES);
  }

  public byte[] getBytes() {
    return bytes;
  }

  private ByteBuffer allocateExtendedBuffer(int extraLength) {
    return ByteBuffer.allocate(bytes.length + extraLength).put(bytes);
  }

  @Override
  public int compareTo(StateKey other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StateKey key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes);
  }
}
