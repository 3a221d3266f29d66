package io.orderflow.engine.state;

import io.orderflow.common.state.StateKey;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/** A persistent counter. Any thread may read it. */
public final class PersistentCounter {
  private final OrderedByteStore byteStore;
  private final StateKey key;
  private final AtomicLong value;
  private long persistedValue;

  PersistentCounter(OrderedByteStore byteStore, String name) {
    this.byteStore = byteStore;
    this.key = KeyPrefix.COUNTER.toKey().append(name);
    byte[] storedBytes = byteStore.get(key);
    this.persistedValue = storedBytes == null ? 0 : ByteBuffer.wrap(storedBytes).getLong();
    this.value = new AtomicLong(persistedValue);
  }

  public long getValue() {
    return value.get();
  }

  public long add(long delta) {
    return value.addAndGet(delta);
  }

  /** Restores the value of the last {@link #flush}. */
  void rollback() {
    value.set(persistedValue);
  }

  void flush() {
    if (persistedValue != getValue()) {
      persistedValue = getValue();
      byteStore.put(key, ByteBuffer.allocate(Long.BYTES).putLong(persistedValue).array());
    }
  }
}
