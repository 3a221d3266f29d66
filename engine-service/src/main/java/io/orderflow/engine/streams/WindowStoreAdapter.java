package io.orderflow.engine.streams;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.execution.DeduplicationStore;
import java.time.Instant;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/**
 * Stores the hashes of ended runs in a window store, which drops expired windows one segment at a
 * time.
 */
record WindowStoreAdapter(WindowStore<Bytes, Long> store) implements DeduplicationStore.Buckets {
  @Override
  public void put(long bucketMs, StateKey key, long endedMs) {
    store.put(Bytes.wrap(key.getBytes()), endedMs, bucketMs);
  }

  @Override
  public @Nullable Long get(long bucketMs, StateKey key) {
    return store.fetch(Bytes.wrap(key.getBytes()), bucketMs);
  }

  @Override
  public boolean containsKeyInRange(long bucketMs, StateKey from, StateKey to) {
    Instant bucketStart = Instant.ofEpochMilli(bucketMs);
    try (var iterator =
        store.fetch(
            Bytes.wrap(from.getBytes()), Bytes.wrap(to.getBytes()), bucketStart, bucketStart)) {
      return iterator.hasNext();
    }
  }
}
