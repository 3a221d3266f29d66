package io.orderflow.engine.execution;

import com.google.common.hash.Hashing;
import io.orderflow.common.state.StateKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Records ended runs for the duplicate window, so that a repeated add is detected. This is the
 * largest state, so each run is stored only as a hash, in the 12-hour bucket in which it ended.
 */
public final class DeduplicationStore {
  /** Part of the stored format. */
  public static final Duration BUCKET_DURATION = Duration.ofHours(12);

  /**
   * One map from key to end time for each bucket. The implementation drops expired buckets as a
   * whole.
   */
  public interface Buckets {
    void put(long bucketMs, StateKey key, long endedMs);

    @Nullable Long get(long bucketMs, StateKey key);

    boolean containsKeyInRange(long bucketMs, StateKey from, StateKey to);
  }

  private static final int ID_HASH_BYTES = 12;

  private final Buckets buckets;
  private final long windowMs;

  public DeduplicationStore(Buckets buckets, Duration window) {
    this.buckets = buckets;
    this.windowMs = window.toMillis();
  }

  void addEndedRun(String orderId, String workflow, @Nullable String run, Instant now) {
    buckets.put(
        getBucketStartMs(now.toEpochMilli()),
        createRunKey(orderId, workflow, run),
        now.toEpochMilli());
  }

  boolean containsRun(String orderId, String workflow, @Nullable String run, Instant now) {
    StateKey key = createRunKey(orderId, workflow, run);
    long sinceMs = now.toEpochMilli() - windowMs;
    return getRecentBuckets(now)
        .anyMatch(bucketMs -> {
          Long endedMs = buckets.get(bucketMs, key);
          return endedMs != null && endedMs > sinceMs;
        });
  }

  /**
   * Returns whether any run of {@code orderId} ended in a bucket that overlaps the duplicate
   * window.
   */
  public boolean containsOrderId(String orderId, Instant now) {
    StateKey orderKey = createOrderKey(orderId);
    return getRecentBuckets(now)
        .anyMatch(bucketMs ->
            buckets.containsKeyInRange(bucketMs, orderKey.append(0), orderKey.append(-1)));
  }

  private LongStream getRecentBuckets(Instant now) {
    long nowMs = now.toEpochMilli();
    return LongStream.iterate(
        getBucketStartMs(nowMs - windowMs),
        bucketMs -> bucketMs <= nowMs,
        bucketMs -> bucketMs + BUCKET_DURATION.toMillis());
  }

  private static long getBucketStartMs(long timeMs) {
    return timeMs - timeMs % BUCKET_DURATION.toMillis();
  }

  private static StateKey createRunKey(String orderId, String workflow, @Nullable String run) {
    return createOrderKey(orderId)
        .append(
            Hashing.murmur3_128()
                .hashUnencodedChars(run == null ? workflow : workflow + "\n" + run)
                .asLong());
  }

  private static StateKey createOrderKey(String orderId) {
    return StateKey.of(
        Arrays.copyOf(Hashing.murmur3_128().hashUnencodedChars(orderId).asBytes(), ID_HASH_BYTES));
  }
}
