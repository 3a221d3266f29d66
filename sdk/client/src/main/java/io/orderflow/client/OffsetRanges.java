package io.orderflow.client;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;

/** A set of offsets, stored as disjoint ranges. Not thread-safe. */
final class OffsetRanges {
  private static final String FORMAT_PREFIX = "orderflow1:";

  /** The exclusive end of each range by its start. No two ranges touch. */
  private final TreeMap<Long, Long> endsByStart = new TreeMap<>();

  /** Adds the offsets from {@code start} to {@code end}, exclusive. */
  void addRange(long start, long end) {
    if (start >= end) {
      return;
    }
    Map.Entry<Long, Long> previous = endsByStart.floorEntry(start);
    long mergedStart = previous != null && previous.getValue() >= start ? previous.getKey() : start;
    long mergedEnd = findFirstAbsent(end);
    endsByStart.subMap(mergedStart, false, mergedEnd, false).clear();
    endsByStart.put(mergedStart, mergedEnd);
  }

  void addAll(OffsetRanges other) {
    other.endsByStart.forEach(this::addRange);
  }

  /** Removes {@code offset} and all greater offsets. */
  void removeFrom(long offset) {
    endsByStart.tailMap(offset).clear();
    endsByStart.replaceAll((_, end) -> Math.min(end, offset));
  }

  boolean contains(long offset) {
    return findFirstAbsent(offset) > offset;
  }

  /** Returns whether a range starts above {@code offset}. */
  boolean hasRangeAbove(long offset) {
    return endsByStart.higherKey(offset) != null;
  }

  boolean containsAll(OffsetRanges other) {
    return other.endsByStart.entrySet().stream()
        .allMatch(range -> findFirstAbsent(range.getKey()) >= range.getValue());
  }

  /** Returns the least offset from {@code offset} on that is not in the set. */
  long findFirstAbsent(long offset) {
    Map.Entry<Long, Long> range = endsByStart.floorEntry(offset);
    return range == null ? offset : Math.max(offset, range.getValue());
  }

  /**
   * Encodes the lowest ranges that fit in {@code maxChars} characters: the gap before each range
   * and its length, as varints in Base64.
   */
  String encode(int maxChars) {
    int maxBytes = (maxChars - FORMAT_PREFIX.length()) / 4 * 3;
    var bytes = new ByteArrayOutputStream();
    int fittingByteCount = 0;
    long previousEnd = 0;
    for (var range : endsByStart.entrySet()) {
      writeVarint(bytes, range.getKey() - previousEnd);
      writeVarint(bytes, range.getValue() - range.getKey());
      if (bytes.size() > maxBytes) {
        break;
      }
      fittingByteCount = bytes.size();
      previousEnd = range.getValue();
    }
    return fittingByteCount == 0
        ? ""
        : FORMAT_PREFIX
            + Base64.getEncoder()
                .encodeToString(Arrays.copyOf(bytes.toByteArray(), fittingByteCount));
  }

  /** Decodes the result of {@link #encode}. Any other {@code text} gives the empty set. */
  static OffsetRanges decode(String text) {
    var ranges = new OffsetRanges();
    if (!text.startsWith(FORMAT_PREFIX)) {
      return ranges;
    }
    try {
      var bytes =
          ByteBuffer.wrap(Base64.getDecoder().decode(text.substring(FORMAT_PREFIX.length())));
      long end = 0;
      while (bytes.hasRemaining()) {
        long start = end + readVarint(bytes);
        end = start + readVarint(bytes);
        ranges.addRange(start, end);
      }
      return ranges;
    } catch (IllegalArgumentException | BufferUnderflowException _) {
      return new OffsetRanges();
    }
  }

  private static void writeVarint(ByteArrayOutputStream bytes, long value) {
    long remaining = value;
    for (; remaining >= 0x80; remaining >>>= 7) {
      bytes.write((int) (remaining | 0x80));
    }
    bytes.write((int) remaining);
  }

  private static long readVarint(ByteBuffer bytes) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes.get();
      value |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
