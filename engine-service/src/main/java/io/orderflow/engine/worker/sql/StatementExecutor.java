package io.orderflow.engine.worker.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Executes statements on one connection, within the datasource's limits. */
final class StatementExecutor {
  private static final int FETCH_SIZE = 500;
  private static final String QUERY_CANCELED_STATE = "57014";
  private static final String UNTYPED_PARAMETER_STATE = "42P18";
  private static final Pattern PARAMETER_INDEX_PATTERN = Pattern.compile("\\$(\\d+)");

  /**
   * The SQLSTATEs of statements that cannot run in a transaction, such as VACUUM or a procedure
   * that commits.
   */
  private static final Set<String> NO_TRANSACTION_STATES = Set.of("25001", "2D000");

  private final Connection connection;
  private final @Nullable PostgresSessionState postgresState;
  private final int timeoutSeconds;
  private final SqlSettings.Source limits;
  private final ParameterBinder parameterBinder;
  private volatile @Nullable PreparedStatement currentStatement;
  private volatile boolean cancelled;

  /** {@code postgresState} is null for another kind of database. */
  StatementExecutor(
      Connection connection,
      @Nullable PostgresSessionState postgresState,
      Duration timeout,
      SqlSettings.Source limits) {
    this.connection = connection;
    this.timeoutSeconds = (int) Math.max(1, timeout.plusMillis(999).toSeconds());
    this.postgresState = postgresState;
    this.limits = limits;
    this.parameterBinder = new ParameterBinder(postgresState != null);
  }

  /** Applies the datasource's session settings. Call it before each run of the work. */
  void applySettings() throws SQLException {
    if (postgresState != null) {
      postgresState.applySettings(connection);
    }
  }

  /** Returns the statement's last result set, or its update count if it has none. */
  StatementResult executeQuery(SqlScript script) throws SQLException {
    return executeStatement(script, true);
  }

  /** Executes {@code script} to completion, discards any rows, and returns the update count. */
  int executeUpdate(SqlScript script) throws SQLException {
    return executeStatement(script, false).updateCount();
  }

  /** Returns whether the database coerces a bound string to the type of its target column. */
  boolean coercesStrings() {
    return postgresState != null;
  }

  String quoteIdentifier(String name) throws SQLException {
    String quote = connection.getMetaData().getIdentifierQuoteString().strip();
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** Stops the running statement, and prevents any later one and the commit. Thread-safe. */
  void cancelTransaction() {
    cancelled = true;
    cancelQuery();
  }

  void commit() throws SQLException {
    if (connection.getAutoCommit()) {
      return;
    }
    throwIfCancelled();
    if (postgresState == null) {
      connection.commit();
    } else {
      postgresState.commitTransaction(connection);
    }
  }

  /**
   * Rolls back and returns true if {@code failure} can be resolved by retrying with a text
   * parameter or in auto-commit mode.
   */
  boolean prepareRetry(SQLException failure) throws SQLException {
    String sqlState = SqlExceptionTranslator.getSqlState(failure);
    Matcher parameterMatcher =
        PARAMETER_INDEX_PATTERN.matcher(String.valueOf(failure.getMessage()));
    boolean retyped =
        sqlState.equals(UNTYPED_PARAMETER_STATE)
            && parameterMatcher.find()
            && parameterBinder.declareAsText(Integer.parseInt(parameterMatcher.group(1)));
    if (!(retyped || NO_TRANSACTION_STATES.contains(sqlState)) || connection.getAutoCommit()) {
      return false;
    }
    if (postgresState == null) {
      connection.rollback();
    } else {
      postgresState.resetSession(connection);
    }
    connection.setAutoCommit(!retyped);
    return true;
  }

  private StatementResult executeStatement(SqlScript script, boolean retainRows)
      throws SQLException {
    long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
    StatementResult lastResult = null;
    int updateCount = 0;
    for (SqlCommand command : buildCommands(script)) {
      try (PreparedStatement statement = connection.prepareStatement(command.sql())) {
        currentStatement = statement;
        throwIfCancelled();
        bindParameters(statement, command, deadlineNanos);
        long remainingNanos = deadlineNanos - System.nanoTime();
        if (remainingNanos <= 0) {
          throw new SQLTimeoutException();
        }
        statement.setQueryTimeout((int) Math.ceilDiv(remainingNanos, TimeUnit.SECONDS.toNanos(1)));
        statement.setFetchSize(FETCH_SIZE);
        boolean hasRows = statement.execute();
        while (hasRows || statement.getUpdateCount() >= 0) {
          if (hasRows) {
            try (ResultSet resultSet = statement.getResultSet()) {
              lastResult = new RowReader(resultSet, limits, deadlineNanos).readRows(retainRows);
            }
          } else {
            updateCount += statement.getUpdateCount();
          }
          hasRows = statement.getMoreResults();
        }
      }
    }
    return lastResult != null ? lastResult : StatementResult.ofUpdateCount(updateCount);
  }

  /**
   * Binds the command's parameters, and cancels that at {@code deadlineNanos}. Binding describes
   * the statement, which can wait for a table lock and which the driver's query timeout does not
   * cover.
   */
  private void bindParameters(PreparedStatement statement, SqlCommand command, long deadlineNanos)
      throws SQLException {
    var binding = new CompletableFuture<Boolean>();
    CompletableFuture<?> cancellation =
        binding
            .completeOnTimeout(false, deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
            .thenCompose(bound ->
                bound
                    ? binding
                    : CompletableFuture.supplyAsync(this::cancelQuery, Thread::startVirtualThread));
    try {
      parameterBinder.bindParameters(statement, command.parameters());
    } finally {
      binding.complete(true);
      // An in-flight cancel request must not reach a later statement.
      cancellation.join();
    }
  }

  /** Returns whether a cancel request was sent. Without one, the network timeout ends the wait. */
  private boolean cancelQuery() {
    try {
      PreparedStatement statement = currentStatement;
      if (postgresState != null) {
        // Unlike Statement.cancel, this also stops a describe and a later fetch.
        connection.unwrap(PGConnection.class).cancelQuery();
      } else if (statement != null) {
        statement.cancel();
      }
      return true;
    } catch (SQLException _) {
      return false;
    }
  }

  private void throwIfCancelled() throws SQLException {
    if (cancelled) {
      throw new SQLException("The job was cancelled.", QUERY_CANCELED_STATE);
    }
  }

  private List<SqlCommand> buildCommands(SqlScript script) throws SQLException {
    if (postgresState == null) {
      return List.of(script.buildCommand());
    }
    // In auto-commit mode, statements that are sent separately would also commit separately.
    return connection.getAutoCommit()
        ? List.of(script.buildPostgresCommand())
        : script.splitPostgresStatements();
  }
}
