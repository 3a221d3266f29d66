package io.orderflow.engine.streams;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.state.OrderedByteStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Adapts a Kafka Streams key-value store to {@code OrderedByteStore}. */
record KeyValueStoreAdapter(KeyValueStore<Bytes, byte[]> store) implements OrderedByteStore {
  @Override
  public byte @Nullable [] get(StateKey key) {
    return store.get(Bytes.wrap(key.getBytes()));
  }

  @Override
  public void put(StateKey key, byte[] value) {
    store.put(Bytes.wrap(key.getBytes()), value);
  }

  /** Writes a tombstone directly, because the store's {@code delete} reads the old value first. */
  @Override
  public void delete(StateKey key) {
    store.put(Bytes.wrap(key.getBytes()), null);
  }

  @Override
  public List<Map.Entry<StateKey, byte[]>> scanRange(StateKey from, StateKey to, int limit) {
    List<Map.Entry<StateKey, byte[]>> entries = new ArrayList<>();
    try (KeyValueIterator<Bytes, byte[]> iterator =
        store.range(Bytes.wrap(from.getBytes()), Bytes.wrap(to.getBytes()))) {
      while (entries.size() < limit && iterator.hasNext()) {
        KeyValue<Bytes, byte[]> entry = iterator.next();
        entries.add(Map.entry(StateKey.of(entry.key.get()), entry.value));
      }
    }
    return entries;
  }
}
