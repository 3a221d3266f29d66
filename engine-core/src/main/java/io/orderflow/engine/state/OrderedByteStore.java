package io.orderflow.engine.state;

import io.orderflow.common.state.StateKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sorted map of byte keys to byte values. The service implements it with RocksDB. */
public interface OrderedByteStore {
  byte @Nullable [] get(StateKey key);

  void put(StateKey key, byte[] value);

  void delete(StateKey key);

  /**
   * Returns the first {@code limit} entries between {@code from} and {@code to}, both inclusive, in
   * key order.
   */
  List<Map.Entry<StateKey, byte[]>> scanRange(StateKey from, StateKey to, int limit);
}
