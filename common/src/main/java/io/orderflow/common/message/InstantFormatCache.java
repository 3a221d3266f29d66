package io.orderflow.common.message;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Formats and parses instants with a cache, because many transitions have the same timestamp. */
final class InstantFormatCache {
  private record CacheEntry(Instant instant, String text) {}

  /**
   * Covers about 8 s of distinct milliseconds. It is prime because the hash codes of whole
   * milliseconds are even.
   */
  private static final int CACHE_SIZE = 8191;

  /**
   * Indexed by the hash code of the lookup argument. Entries are immutable, so threads may
   * overwrite them without locking.
   */
  private final @Nullable CacheEntry[] entries = new CacheEntry[CACHE_SIZE];

  String formatInstant(Instant instant) {
    int index = Math.floorMod(instant.hashCode(), CACHE_SIZE);
    CacheEntry entry = entries[index];
    if (entry == null || !entry.instant().equals(instant)) {
      entry = new CacheEntry(instant, instant.toString());
      entries[index] = entry;
    }
    return entry.text();
  }

  Instant parseInstant(String text) {
    int index = Math.floorMod(text.hashCode(), CACHE_SIZE);
    CacheEntry entry = entries[index];
    if (entry == null || !entry.text().equals(text)) {
      entry = new CacheEntry(Instant.parse(text), text);
      entries[index] = entry;
    }
    return entry.instant();
  }
}
