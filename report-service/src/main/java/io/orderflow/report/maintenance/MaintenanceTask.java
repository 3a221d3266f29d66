package io.orderflow.report.maintenance;

import io.orderflow.report.storage.TransactionRunner;
import java.sql.Connection;
import java.sql.SQLException;
import org.jooq.DSLContext;
import org.jooq.Table;

/** A background task that processes bounded batches, one per transaction, until no work remains. */
abstract class MaintenanceTask {
  private final TransactionRunner transactionRunner;
  private final Table<?> lockTable;

  /**
   * The OID of {@code lockTable} is the key of the task's advisory lock, so each schema has its own
   * lock.
   */
  MaintenanceTask(TransactionRunner transactionRunner, Table<?> lockTable) {
    this.transactionRunner = transactionRunner;
    this.lockTable = lockTable;
  }

  /** Processes one bounded batch. Returns true if more work may remain. */
  abstract boolean processBatch(DSLContext sql, Connection connection) throws SQLException;

  /** Processes all batches. Returns early if another instance holds the lock. */
  public final void run() {
    boolean hasMore = true;
    while (hasMore && !Thread.currentThread().isInterrupted()) {
      hasMore =
          transactionRunner.runReadWrite(
              (sql, connection) -> tryLock(sql) && processBatch(sql, connection));
    }
  }

  private boolean tryLock(DSLContext sql) {
    return sql.fetchSingle(
            "select pg_try_advisory_xact_lock(?::regclass::oid::bigint)", lockTable.getName())
        .get(0, Boolean.class);
  }
}
