package io.orderflow.report.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Runs a callback in one transaction. Failures are thrown as {@link DataAccessException}. */
@Component
public final class TransactionRunner {
  private static final String READ_SETUP_SQL =
      "set transaction isolation level repeatable read, read only; set local jit = off";

  /**
   * Disables sequential scans, because writers look up rows by key in tables whose size changes
   * faster than their statistics. The idle timeout releases the locks of a frozen instance, which
   * would otherwise block its successor.
   */
  private static final String WRITE_SETUP_SQL =
      "set transaction isolation level read committed; set local jit = off;"
          + " set local enable_seqscan = off; set local idle_in_transaction_session_timeout = '15s'";

  /** Also covers a freeze during a COPY. Requires PostgreSQL 17. */
  private static final String TRANSACTION_TIMEOUT_SQL = "; set local transaction_timeout = '60s'";

  /**
   * Keeps a thread from blocking forever if the server disappears without closing its connections.
   */
  private static final int NETWORK_TIMEOUT_MS = 90_000;

  private final DataSource dataSource;

  /** The body of a transaction. {@code sql} wraps {@code connection}. */
  public interface TransactionCallback<T> {
    T run(DSLContext sql, Connection connection) throws SQLException;
  }

  public TransactionRunner(DataSource dataSource) {
    this.dataSource = dataSource;
  }

  /** Runs {@code queries} on one read-only snapshot. */
  public <T> T runReadOnly(Function<DSLContext, T> queries) {
    return runInTransaction(false, (sql, _) -> queries.apply(sql));
  }

  public <T> T runReadWrite(TransactionCallback<T> callback) {
    return runInTransaction(true, callback);
  }

  private <T> T runInTransaction(boolean isWrite, TransactionCallback<T> callback) {
    // Closing the connection rolls back an uncommitted transaction.
    try (Connection connection = dataSource.getConnection()) {
      connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MS);
      connection.setAutoCommit(false);
      boolean supportsTransactionTimeout = connection.getMetaData().getDatabaseMajorVersion() >= 17;
      try (var statement = connection.createStatement()) {
        statement.execute(
            isWrite
                ? WRITE_SETUP_SQL + (supportsTransactionTimeout ? TRANSACTION_TIMEOUT_SQL : "")
                : READ_SETUP_SQL);
      }
      T result = callback.run(DSL.using(connection, SQLDialect.POSTGRES), connection);
      connection.commit();
      return result;
    } catch (SQLException e) {
      throw new DataAccessException(e.getMessage(), e);
    }
  }
}
