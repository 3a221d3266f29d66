package io.orderflow.platform.security;

import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** A thread-safe map that evicts the least recently used entry above {@link #MAX_SIZE}. */
final class LruCache<V> {
  static final int MAX_SIZE = 10_000;

  private final LinkedHashMap<String, V> entries = new LinkedHashMap<>(16, 0.75f, true);

  synchronized @Nullable V get(String key) {
    return entries.get(key);
  }

  synchronized void put(String key, V value) {
    entries.put(key, value);
    if (entries.size() > MAX_SIZE) {
      entries.pollFirstEntry();
    }
  }
}
