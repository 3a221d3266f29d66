package io.orderflow.engine.worker.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.util.UtilityElf;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives each step the same PostgreSQL session state, and resets it after the step.
 *
 * <p>A transaction ends with {@code and chain}, which opens the next one at once. A transaction
 * pooler such as PgBouncer therefore keeps the server connection until it has been reset.
 */
final class PostgresSessionState {
  /**
   * The parts of {@code discard all}, which cannot run in a transaction. Behind a pooler, {@code
   * reset all} also drops the two startup parameters that the driver requires.
   */
  private static final String RESET_SQL =
      """
      rollback and chain; close all; set session authorization default; reset role; reset all;
      set client_encoding = 'UTF8'; set datestyle = 'ISO'; deallocate all; unlisten *;
      discard temp; discard sequences; select pg_catalog.pg_advisory_unlock_all(); commit
      """;

  /** A constraint that fails in the commit itself would end the transaction without a chain. */
  private static final String COMMIT_SQL = "set constraints all immediate; commit and chain";

  private final String setupSql;

  /** Moves the session settings out of {@code pool}, which would apply them only on connecting. */
  PostgresSessionState(HikariConfig pool) {
    List<String> statements = new ArrayList<>();
    String isolationLevel = getIsolationLevel(pool.getTransactionIsolation());
    if (isolationLevel != null) {
      statements.add(
          "set session characteristics as transaction isolation level " + isolationLevel);
      statements.add("set transaction isolation level " + isolationLevel);
    }
    // The driver connects with the JVM's time zone.
    statements.add("set time zone 'UTC'");
    if (pool.getSchema() != null) {
      statements.add("set schema '" + pool.getSchema().replace("'", "''") + "'");
    }
    if (pool.getConnectionInitSql() != null) {
      statements.add(pool.getConnectionInitSql());
    }
    pool.setTransactionIsolation(null);
    pool.setSchema(null);
    pool.setConnectionInitSql(null);
    this.setupSql = String.join("; ", statements);
  }

  void applySettings(Connection connection) throws SQLException {
    executeSql(connection, setupSql);
  }

  void commitTransaction(Connection connection) throws SQLException {
    executeSql(connection, COMMIT_SQL);
  }

  /** Rolls back uncommitted work, and resets the session. */
  void resetSession(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    executeSql(connection, RESET_SQL);
  }

  private static void executeSql(Connection connection, String sql) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static @Nullable String getIsolationLevel(@Nullable String setting) {
    return switch (UtilityElf.getTransactionIsolation(setting)) {
      case Connection.TRANSACTION_READ_UNCOMMITTED, Connection.TRANSACTION_READ_COMMITTED ->
          "read committed";
      case Connection.TRANSACTION_REPEATABLE_READ -> "repeatable read";
      case Connection.TRANSACTION_SERIALIZABLE -> "serializable";
      default -> null;
    };
  }
}
