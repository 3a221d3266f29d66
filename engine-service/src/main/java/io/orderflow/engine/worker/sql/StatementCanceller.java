package io.orderflow.engine.worker.sql;

/**
 * Stops a job's statement on the server. An interrupt would only close the socket, and the
 * statement would keep running and hold its locks.
 */
final class StatementCanceller implements AutoCloseable {
  private static final long RETRY_INTERVAL_MS = 500;

  private final StatementExecutor executor;
  private boolean closed;

  StatementCanceller(StatementExecutor executor) {
    this.executor = executor;
  }

  /**
   * Repeats the cancel request, because the server ignores one that arrives before the statement.
   */
  synchronized void cancelUntilClosed() {
    try {
      while (!closed) {
        executor.cancelTransaction();
        wait(RETRY_INTERVAL_MS);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for an in-flight cancel request, which must not reach the connection's next job. */
  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }
}
