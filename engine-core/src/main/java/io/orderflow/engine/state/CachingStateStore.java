package io.orderflow.engine.state;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.state.StateKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A typed key-value store that caches decoded values. A cached value is shared between callers, so
 * a caller that mutates it must {@link #put} it again. It is encoded once for each {@link #flush}.
 * Nothing is written before that, so {@link #rollback} can discard every change.
 */
public final class CachingStateStore {
  private static final int ENTRY_OVERHEAD_BYTES = 64;

  /** The placeholder in a scan for a changed value, which has not been encoded. */
  private static final byte[] NOT_ENCODED = {};

  private static final class CacheEntry {
    @Nullable Object value;

    /** The size at the last read or write. */
    int sizeBytes;

    /**
     * False if the key is known to be absent from the byte store, so that deleting it needs no
     * write.
     */
    boolean persisted = true;

    boolean dirty;
  }

  private final OrderedByteStore byteStore;
  private final StateCodec codec;
  private final long maxCachedBytes;
  private final Map<StateKey, CacheEntry> cache = new LinkedHashMap<>(1024, 0.75f, true);
  private final NavigableMap<StateKey, CacheEntry> dirtyEntries = new TreeMap<>();
  private final List<PersistentCounter> counters = new ArrayList<>();
  private final PersistentCounter sequenceCounter;
  private long cachedBytes;

  /** Creates a store. {@code maxCachedBytes} is measured in encoded bytes. */
  public CachingStateStore(OrderedByteStore byteStore, StateCodec codec, long maxCachedBytes) {
    this.byteStore = byteStore;
    this.codec = codec;
    this.maxCachedBytes = maxCachedBytes;
    this.sequenceCounter = createCounter("sequence");
  }

  public <T> @Nullable T get(StateKey key, Class<T> type) {
    CacheEntry cacheEntry = cache.get(key);
    if (cacheEntry == null) {
      byte[] bytes = byteStore.get(key);
      cacheEntry = new CacheEntry();
      cacheEntry.value = bytes == null ? null : codec.decode(bytes, type);
      cache.put(key, cacheEntry);
      markClean(key, cacheEntry, bytes);
      evictEntries();
    }
    return type.cast(cacheEntry.value);
  }

  /** Returns the value for {@code key}, and throws if it is absent. */
  public <T> T getRequired(StateKey key, Class<T> type) {
    return requireNonNull(get(key, type), () -> "No " + type.getSimpleName() + " at " + key);
  }

  public void put(StateKey key, Object value) {
    updateEntry(key, value);
  }

  public void delete(StateKey key) {
    updateEntry(key, null);
  }

  /** Reads a value as a tree, which also works if it cannot be bound to its class. */
  public @Nullable JsonNode getTree(StateKey key) {
    CacheEntry cacheEntry = dirtyEntries.get(key);
    byte[] bytes = cacheEntry == null ? byteStore.get(key) : encodeValue(cacheEntry);
    return bytes == null ? null : codec.decode(bytes, JsonNode.class);
  }

  /** Binds a tree from {@link #getTree}, or a part of one, to a class. */
  public <T> T bindTree(JsonNode tree, Class<T> type) {
    return codec.decode(codec.encode(tree), type);
  }

  public <T> List<Map.Entry<StateKey, T>> scanRange(
      StateKey from, StateKey to, int limit, Class<T> type) {
    List<Map.Entry<StateKey, T>> entries = new ArrayList<>();
    scanBytes(from, to, limit)
        .forEach((key, bytes) -> {
          CacheEntry cacheEntry = dirtyEntries.get(key);
          T value = cacheEntry == null ? codec.decode(bytes, type) : type.cast(cacheEntry.value);
          entries.add(Map.entry(key, requireNonNull(value)));
        });
    return entries;
  }

  /** Returns the first {@code limit} keys between two keys, both included, in order. */
  public List<StateKey> listKeys(StateKey from, StateKey to, int limit) {
    return List.copyOf(scanBytes(from, to, limit).keySet());
  }

  /**
   * Returns the distinct text parts that follow {@code prefix} in a key, with one seek for each.
   */
  public List<String> listNames(StateKey prefix) {
    List<String> names = new ArrayList<>();
    for (List<StateKey> keys = listKeys(prefix, prefix.getUpperBound(), 1);
        !keys.isEmpty();
        keys =
            listKeys(prefix.append(names.getLast()).getUpperBound(), prefix.getUpperBound(), 1)) {
      names.add(keys.getFirst().readTextParts(1).getFirst());
    }
    return names;
  }

  public void deleteByPrefix(StateKey prefix) {
    int batchSize = 256;
    List<StateKey> keys = listKeys(prefix, prefix.getUpperBound(), batchSize);
    keys.forEach(this::delete);
    while (keys.size() == batchSize) {
      keys = listKeys(keys.getLast(), prefix.getUpperBound(), batchSize);
      keys.forEach(this::delete);
    }
  }

  /** Returns a number greater than any that this partition has returned before. */
  public long nextSequenceNumber() {
    return sequenceCounter.add(1);
  }

  /**
   * Creates the persistent counter {@code name}. Call it once for each name and retain the result.
   */
  public PersistentCounter createCounter(String name) {
    var counter = new PersistentCounter(byteStore, name);
    counters.add(counter);
    return counter;
  }

  /** Writes all dirty entries and counters to the byte store. */
  public void flush() {
    prepareSave().run();
  }

  /**
   * Encodes all changed values and returns the action that writes them. If a value cannot be
   * encoded or is too large, this throws and nothing has been written.
   */
  public Runnable prepareSave() {
    List<byte @Nullable []> values = new ArrayList<>(dirtyEntries.size());
    for (CacheEntry cacheEntry : dirtyEntries.values()) {
      byte[] bytes = encodeValue(cacheEntry);
      values.add(bytes == null ? null : RecordSizeException.checkSize(bytes, "The stored state"));
    }
    return () -> {
      Iterator<byte @Nullable []> encoded = values.iterator();
      dirtyEntries.forEach((key, cacheEntry) -> write(key, cacheEntry, encoded.next()));
      dirtyEntries.clear();
      counters.forEach(PersistentCounter::flush);
      evictEntries();
    };
  }

  /**
   * Discards all changes since the last {@link #flush}. It empties the cache, because a shared
   * value may have been mutated without a {@link #put}.
   */
  public void rollback() {
    dirtyEntries.clear();
    cache.clear();
    cachedBytes = 0;
    counters.forEach(PersistentCounter::rollback);
  }

  private void updateEntry(StateKey key, @Nullable Object value) {
    CacheEntry cacheEntry = cache.computeIfAbsent(key, _ -> new CacheEntry());
    cacheEntry.value = value;
    if (!cacheEntry.dirty) {
      cacheEntry.dirty = true;
      dirtyEntries.put(key, cacheEntry);
    }
  }

  /** Returns the first {@code limit} entries of a range, with the unsaved changes applied. */
  private NavigableMap<StateKey, byte[]> scanBytes(StateKey from, StateKey to, int limit) {
    NavigableMap<StateKey, byte[]> entries = new TreeMap<>();
    StateKey pageStart = from;
    // Unsaved deletions can empty a page, so the page size doubles.
    for (int pageSize = limit; ; pageSize = Math.clamp(2L * pageSize, 1, Integer.MAX_VALUE)) {
      List<Map.Entry<StateKey, byte[]>> page = byteStore.scanRange(pageStart, to, pageSize);
      StateKey pageEnd = page.size() < pageSize ? to : page.getLast().getKey();
      for (Map.Entry<StateKey, byte[]> entry : page) {
        if (!dirtyEntries.containsKey(entry.getKey())) {
          entries.put(entry.getKey(), entry.getValue());
        }
      }
      int unsavedCount = 0;
      for (Map.Entry<StateKey, CacheEntry> entry :
          dirtyEntries.subMap(pageStart, true, pageEnd, true).entrySet()) {
        if (entry.getValue().value != null) {
          entries.put(entry.getKey(), NOT_ENCODED);
          if (++unsavedCount == limit) {
            break;
          }
        }
      }
      if (entries.size() >= limit || pageEnd.equals(to)) {
        while (entries.size() > limit) {
          entries.pollLastEntry();
        }
        return entries;
      }
      pageStart = StateKey.of(Arrays.copyOf(pageEnd.getBytes(), pageEnd.getBytes().length + 1));
    }
  }

  private byte @Nullable [] encodeValue(CacheEntry cacheEntry) {
    return cacheEntry.value == null ? null : codec.encode(cacheEntry.value);
  }

  private void write(StateKey key, CacheEntry cacheEntry, byte @Nullable [] bytes) {
    if (bytes != null) {
      byteStore.put(key, bytes);
      markClean(key, cacheEntry, bytes);
      return;
    }
    if (cacheEntry.persisted) {
      byteStore.delete(key);
    }
    cache.remove(key);
    cachedBytes -= cacheEntry.sizeBytes;
  }

  /** Records that {@code cacheEntry} matches {@code storedBytes}, and updates the cache size. */
  private void markClean(StateKey key, CacheEntry cacheEntry, byte @Nullable [] storedBytes) {
    cachedBytes -= cacheEntry.sizeBytes;
    cacheEntry.sizeBytes =
        (storedBytes == null ? 0 : storedBytes.length)
            + key.getBytes().length
            + ENTRY_OVERHEAD_BYTES;
    cachedBytes += cacheEntry.sizeBytes;
    cacheEntry.persisted = storedBytes != null;
    cacheEntry.dirty = false;
  }

  private void evictEntries() {
    while (cachedBytes > maxCachedBytes) {
      Iterator<CacheEntry> iterator = cache.values().iterator();
      CacheEntry eldest = iterator.next();
      if (eldest.dirty) {
        // It must stay until the next save, which evicts again.
        return;
      }
      cachedBytes -= eldest.sizeBytes;
      iterator.remove();
    }
  }
}
