package io.orderflow.engine.partition;

import io.orderflow.common.state.StateKey;
import io.orderflow.engine.execution.DeduplicationStore;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds the writes of ended runs until their {@link InputBatch} commits. Reads include them. */
final class BufferedBuckets implements DeduplicationStore.Buckets {
  private final DeduplicationStore.Buckets delegate;
  private final Map<Long, NavigableMap<StateKey, Long>> writesByBucket = new TreeMap<>();

  BufferedBuckets(DeduplicationStore.Buckets delegate) {
    this.delegate = delegate;
  }

  @Override
  public void put(long bucketMs, StateKey key, long endedMs) {
    writesByBucket.computeIfAbsent(bucketMs, _ -> new TreeMap<>()).put(key, endedMs);
  }

  @Override
  public @Nullable Long get(long bucketMs, StateKey key) {
    NavigableMap<StateKey, Long> writes = writesByBucket.get(bucketMs);
    Long endedMs = writes == null ? null : writes.get(key);
    return endedMs != null ? endedMs : delegate.get(bucketMs, key);
  }

  @Override
  public boolean containsKeyInRange(long bucketMs, StateKey from, StateKey to) {
    NavigableMap<StateKey, Long> writes = writesByBucket.get(bucketMs);
    return (writes != null && !writes.subMap(from, true, to, true).isEmpty())
        || delegate.containsKeyInRange(bucketMs, from, to);
  }

  void flush() {
    writesByBucket.forEach((bucketMs, writes) ->
        writes.forEach((key, endedMs) -> delegate.put(bucketMs, key, endedMs)));
    clear();
  }

  void clear() {
    writesByBucket.clear();
  }
}
