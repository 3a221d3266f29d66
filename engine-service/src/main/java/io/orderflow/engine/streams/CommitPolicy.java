package io.orderflow.engine.streams;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Decides when a stream thread commits: immediately under low load, and at intervals that grow with
 * the load and further with a backlog.
 *
 * <p>It commits early only when all polled records have been processed. Slow commits therefore
 * produce larger batches, and never reduce them to one record each.
 */
final class CommitPolicy {
  /** The commit interval of Kafka Streams itself, which is reached only under a backlog. */
  static final Duration MAX_COMMIT_INTERVAL = Duration.ofMillis(200);

  /** The maximum commit interval without a backlog. */
  static final Duration DEFAULT_COMMIT_INTERVAL = Duration.ofMillis(50);

  /** In a smaller poll, old timestamps indicate clock skew rather than a backlog. */
  private static final int LARGE_POLL_RECORD_COUNT = 200;

  private static final long WINDOW_NANOS = Duration.ofMillis(200).toNanos();

  /** Up to this many records per window, commits are not delayed. */
  private static final int LOW_LOAD_RECORD_COUNT = 300;

  private static final long INTERVAL_NANOS_PER_RECORD = 8_000;

  private boolean lastPollWasLarge;
  private long windowStartNanos;
  private int recordsInWindow;
  private long commitIntervalNanos;
  private long lastCommitNanos;

  CommitPolicy(long nowNanos) {
    windowStartNanos = nowNanos;
    lastCommitNanos = nowNanos;
  }

  void recordPoll(int recordCount, long nowNanos) {
    lastPollWasLarge = recordCount >= LARGE_POLL_RECORD_COUNT;
    long elapsedNanos = nowNanos - windowStartNanos;
    if (elapsedNanos >= WINDOW_NANOS) {
      commitIntervalNanos =
          Math.max(0, recordsInWindow * WINDOW_NANOS / elapsedNanos - LOW_LOAD_RECORD_COUNT)
              * INTERVAL_NANOS_PER_RECORD;
      windowStartNanos = nowNanos;
      recordsInWindow = 0;
    }
    recordsInWindow += recordCount;
  }

  void recordCommit(long nowNanos) {
    lastCommitNanos = nowNanos;
  }

  /**
   * Returns the time by which the record just processed should be committed.
   *
   * @param drained true if no more records are polled or expected
   * @param recordAgeMs the time that the record waited in its topic; an old record gains little
   *     from a prompt commit
   */
  long getCommitDeadlineNanos(boolean drained, long recordAgeMs) {
    long loadIntervalNanos =
        drained
            ? Math.min(commitIntervalNanos, DEFAULT_COMMIT_INTERVAL.toNanos())
            : DEFAULT_COMMIT_INTERVAL.toNanos();
    long backlogIntervalMs =
        lastPollWasLarge ? Math.min(recordAgeMs / 2, MAX_COMMIT_INTERVAL.toMillis()) : 0;
    return lastCommitNanos
        + Math.max(loadIntervalNanos, TimeUnit.MILLISECONDS.toNanos(backlogIntervalMs));
  }
}
