package io.orderflow.latecomer.detector;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.message.OrderEvent;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The store and outputs that the runtime provides to a {@link LatecomerDetector}. Everything except
 * deletes is committed atomically.
 */
public interface DetectorContext {
  byte @Nullable [] get(byte[] key);

  /** Stores {@code value}, or deletes {@code key} if {@code value} is null. */
  void put(byte[] key, byte @Nullable [] value);

  /**
   * Passes the entries between {@code from} and {@code to}, both inclusive, to {@code visitor} in
   * key order, until it returns false.
   */
  void scanRange(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor);

  /**
   * Publishes this partition's most recent run durations for {@code workflow} to all partitions.
   */
  void publishDurations(String workflow, byte[] encodedDurations);

  /**
   * Returns the durations that each partition, including this one, last published for {@code
   * workflow}.
   */
  List<byte[]> getPublishedDurations(String workflow);

  void publishAlert(Alert alert);

  void sendDelete(OrderEvent.Delete delete);

  /** Logs and counts a record that is skipped because the engine cannot have written it. */
  void reportInvalidRecord(String cause);

  /**
   * Logs and counts {@code failure}, or rethrows it if it comes from the state store or the broker.
   */
  void handleFailure(String subject, RuntimeException failure);

  /** Runs {@code work} for an order or a workflow, so that its failure does not stop the others. */
  default void runIsolated(String subject, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      handleFailure(subject, e);
    }
  }
}
