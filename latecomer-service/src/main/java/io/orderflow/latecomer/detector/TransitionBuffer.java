package io.orderflow.latecomer.detector;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Buffers unparsed transitions by order id. It is empty at every commit. */
final class TransitionBuffer {
  /** The transitions of one run. */
  static final class Batch {
    final List<byte[]> transitions = new ArrayList<>();

    /** The uptime at the run's start, or -1 if the run started before this batch. */
    final long startUptimeMs;

    private long sizeBytes;

    private Batch(long startUptimeMs) {
      this.startUptimeMs = startUptimeMs;
    }

    boolean containsStart() {
      return startUptimeMs >= 0;
    }
  }

  private static final long MAX_BYTES = 8 << 20;

  private final Map<String, Batch> batchesByOrderId = new LinkedHashMap<>();
  private long totalBytes;

  /** Starts the batch of a new run. The order must have no batch. */
  void startBatch(String orderId, long startUptimeMs) {
    batchesByOrderId.put(orderId, new Batch(startUptimeMs));
  }

  void addTransition(String orderId, byte[] transition) {
    Batch batch = batchesByOrderId.computeIfAbsent(orderId, _ -> new Batch(-1));
    batch.transitions.add(transition);
    batch.sizeBytes += transition.length;
    totalBytes += transition.length;
  }

  @Nullable Batch removeBatch(String orderId) {
    Batch batch = batchesByOrderId.remove(orderId);
    if (batch != null) {
      totalBytes -= batch.sizeBytes;
    }
    return batch;
  }

  void drainBatches(BiConsumer<String, Batch> action) {
    batchesByOrderId.forEach(action);
    batchesByOrderId.clear();
    totalBytes = 0;
  }

  boolean isFull() {
    return totalBytes > MAX_BYTES;
  }
}
