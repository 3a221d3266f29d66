package io.orderflow.engine.messaging;

/**
 * The processing time allowed for one input. Long-running work stops when it expires, and sends
 * itself a message to continue.
 */
@FunctionalInterface
public interface TimeSlice {
  /**
   * Returns whether the time is used up. Call it after each unit of work, so that every time slice
   * makes progress.
   */
  boolean isExpired();
}
