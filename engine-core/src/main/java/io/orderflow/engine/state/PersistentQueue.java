package io.orderflow.engine.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.state.StateKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A persistent FIFO queue that supports removal from the middle and reinsertion at the same
 * position.
 */
public final class PersistentQueue<T> {
  private static final int INITIAL_SCAN_WINDOW = 64;

  /** A queued value and its position. */
  public record Entry<T>(long position, T value) {}

  /** Every entry's position is between {@code head} and {@code tail}, both inclusive. */
  private record Bounds(long head, long tail, long size) {}

  private final CachingStateStore store;
  private final StateKey key;
  private final Class<T> valueType;

  public PersistentQueue(CachingStateStore store, StateKey key, Class<T> valueType) {
    this.store = store;
    this.key = key;
    this.valueType = valueType;
  }

  public long size() {
    Bounds bounds = store.get(key, Bounds.class);
    return bounds == null ? 0 : bounds.size();
  }

  /** Appends {@code value} and returns its position. */
  public long add(T value) {
    long position = store.nextSequenceNumber();
    insertAt(position, value);
    return position;
  }

  /** Inserts {@code value} at {@code position}, which must be unoccupied. */
  public void insertAt(long position, T value) {
    Bounds bounds =
        requireNonNullElse(store.get(key, Bounds.class), new Bounds(position, position, 0));
    store.put(
        key,
        new Bounds(
            Math.min(bounds.head(), position),
            Math.max(bounds.tail(), position),
            bounds.size() + 1));
    store.put(key.append(position), requireNonNull(value));
  }

  public boolean contains(long position) {
    return store.get(key.append(position), valueType) != null;
  }

  /** Removes and returns the value at {@code position}, or returns null if there is none. */
  public @Nullable T removeIfPresent(long position) {
    T value = store.get(key.append(position), valueType);
    if (value != null) {
      removeAt(position);
    }
    return value;
  }

  /** Removes the entry at {@code position}, which must exist. */
  public void removeAt(long position) {
    store.delete(key.append(position));
    Bounds bounds = store.getRequired(key, Bounds.class);
    if (bounds.size() == 1) {
      store.delete(key);
    } else {
      store.put(
          key,
          new Bounds(
              bounds.head() + (position == bounds.head() ? 1 : 0),
              bounds.tail(),
              bounds.size() - 1));
    }
  }

  public @Nullable T removeFirst() {
    Entry<T> firstEntry = peekFirst();
    return firstEntry == null ? null : removeIfPresent(firstEntry.position());
  }

  public @Nullable Entry<T> peekFirst() {
    Bounds bounds = store.get(key, Bounds.class);
    if (bounds == null) {
      return null;
    }
    T headValue = store.get(key.append(bounds.head()), valueType);
    return headValue == null
        ? getFirstEntries(1).getFirst()
        : new Entry<>(bounds.head(), headValue);
  }

  /** Returns the first {@code count} entries, or all entries if there are fewer. */
  public List<Entry<T>> getFirstEntries(int count) {
    List<Entry<T>> entries = new ArrayList<>();
    Bounds bounds = store.get(key, Bounds.class);
    if (bounds == null) {
      return entries;
    }
    long expectedCount = Math.min(count, bounds.size());
    // Positions are sparse, so the scan window doubles until enough entries are found.
    long windowSize = INITIAL_SCAN_WINDOW + expectedCount;
    for (long from = bounds.head();
        entries.size() < expectedCount && from <= bounds.tail();
        from += windowSize, windowSize *= 2) {
      store
          .scanRange(
              key.append(from),
              key.append(from + windowSize - 1),
              count - entries.size(),
              valueType)
          .forEach(
              entry -> entries.add(new Entry<>(entry.getKey().getLastNumber(), entry.getValue())));
    }
    if (entries.getFirst().position() != bounds.head()) {
      store.put(key, new Bounds(entries.getFirst().position(), bounds.tail(), bounds.size()));
    }
    return entries;
  }
}
