package io.orderflow.latecomer.detector;

import io.orderflow.common.state.StateKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.dataformat.cbor.CBORMapper;

/** The state of one partition as typed values, encoded as CBOR. */
final class TypedStateStore {
  /**
   * Increment this for any change to keys or values, and migrate state with the previous version.
   */
  private static final int FORMAT_VERSION = 1;

  private static final CBORMapper CBOR_MAPPER = new CBORMapper();

  private final DetectorContext detectorContext;

  TypedStateStore(DetectorContext detectorContext) {
    this.detectorContext = detectorContext;
    Integer storedVersion = get(KeyPrefix.FORMAT.toKey(), Integer.class);
    if (storedVersion == null) {
      put(KeyPrefix.FORMAT.toKey(), FORMAT_VERSION);
    } else if (storedVersion != FORMAT_VERSION) {
      throw new IllegalStateException(
          "The latecomer state has format %d, but this release reads %d."
              .formatted(storedVersion, FORMAT_VERSION));
    }
  }

  static byte[] encode(Object value) {
    return CBOR_MAPPER.writeValueAsBytes(value);
  }

  static <T> T decode(byte[] bytes, Class<T> type) {
    return CBOR_MAPPER.readValue(bytes, type);
  }

  <T> @Nullable T get(StateKey key, Class<T> type) {
    byte[] bytes = detectorContext.get(key.getBytes());
    return bytes == null ? null : decode(bytes, type);
  }

  void put(StateKey key, Object value) {
    detectorContext.put(key.getBytes(), encode(value));
  }

  void delete(StateKey key) {
    detectorContext.put(key.getBytes(), null);
  }

  /**
   * Passes the values between {@code from} and {@code to} to {@code visitor}, until it returns
   * false.
   */
  <T> void scanRange(StateKey from, StateKey to, Class<T> type, Predicate<T> visitor) {
    detectorContext.scanRange(
        from.getBytes(), to.getBytes(), (_, value) -> visitor.test(decode(value, type)));
  }

  /** Returns the first {@code limit} values whose keys start with {@code prefix}. */
  <T> List<T> getFirstByPrefix(int limit, StateKey prefix, Class<T> type) {
    var values = new ArrayList<T>();
    scanRange(
        prefix, prefix.getUpperBound(), type, value -> values.add(value) && values.size() < limit);
    return values;
  }

  <T> List<T> getAllByPrefix(StateKey prefix, Class<T> type) {
    return getFirstByPrefix(Integer.MAX_VALUE, prefix, type);
  }

  long countRange(StateKey from, StateKey to) {
    var count = new AtomicLong();
    detectorContext.scanRange(
        from.getBytes(), to.getBytes(), (_, _) -> count.incrementAndGet() > 0);
    return count.get();
  }
}
