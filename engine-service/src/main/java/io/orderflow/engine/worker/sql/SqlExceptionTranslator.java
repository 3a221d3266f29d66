package io.orderflow.engine.worker.sql;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.client.JobFailedException;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;
import java.time.Instant;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Translates SQL exceptions to job failures: retryable for an outage, and non-retryable for an
 * invalid statement. It removes credentials from the message.
 */
final class SqlExceptionTranslator {
  static final String UNAVAILABLE = BuiltinJobs.SQL_UNAVAILABLE;
  static final String SQL_ERROR = "sql-error";
  static final String TOO_LARGE = "too-large";

  /** The PostgreSQL driver property that limits the size of one fetch. */
  static final String BUFFER_LIMIT_PROPERTY = "maxResultBuffer";

  /** The SQLSTATEs of a lost connection, insufficient server resources and a server shutdown. */
  private static final Pattern OUTAGE_STATE_PATTERN =
      Pattern.compile("08(?!P01)...|53[0-3]..|57P0.|58030");

  /** The SQLSTATEs of a serialization failure, a deadlock and an unavailable lock. */
  private static final Set<String> CONFLICT_STATES = Set.of("40001", "40P01", "55P03");

  /** The SQLSTATE of a write on a standby, or in a read-only transaction. */
  static final String READ_ONLY = "25006";

  private static final String PROTOCOL_VIOLATION = "08P01";
  private static final String DATA_EXCEPTION_CLASS = "22";
  private static final String SYNTAX_OR_ACCESS_CLASS = "42";

  /** Matches from the first to the last quotation mark, since a value can contain such marks. */
  private static final Pattern QUOTED_VALUE = Pattern.compile("(?s)[\"«»].*[\"«»]");

  private static final String CANCELLED_STATE = "57014";
  private static final String AUTHORIZATION_STATE_CLASS = "28";

  private final String displayName;
  private final String url;
  private final @Nullable String password;
  private final SqlSettings.Source settings;

  SqlExceptionTranslator(
      String displayName, String url, @Nullable String password, SqlSettings.Source settings) {
    this.displayName = displayName;
    this.url = url;
    this.password = password;
    this.settings = settings;
  }

  JobFailedException translateConnectionError(SQLException e) {
    SQLException cause = e.getCause() instanceof SQLException sqlCause ? sqlCause : e;
    return getSqlState(cause).startsWith(AUTHORIZATION_STATE_CLASS)
        ? JobFailedException.retryable(UNAVAILABLE, displayName + " refused the login.")
        : createUnavailableException(cause);
  }

  JobFailedException createMissingDriverException() {
    return JobFailedException.retryable(
        UNAVAILABLE,
        displayName + " has a URL that no JDBC driver on the engine's class path accepts.");
  }

  JobFailedException translateStatementError(SQLException e, @Nullable Instant deadline) {
    String sqlState = getSqlState(e);
    if (e instanceof SQLTimeoutException || sqlState.equals(CANCELLED_STATE)) {
      return deadline != null && !Instant.now().isBefore(deadline)
          ? JobFailedException.retryable("timeout", "The statement ran past the step's deadline.")
          : JobFailedException.retryable(
              "sql-timeout",
              "The statement was cancelled. %s has a timeout of %d ms."
                  .formatted(displayName, settings.timeout().toMillis()));
    }
    if (sqlState.startsWith("08")
        && String.valueOf(e.getMessage()).contains(BUFFER_LIMIT_PROPERTY)) {
      return createTooLargeException(settings);
    }
    if (CONFLICT_STATES.contains(sqlState)) {
      return JobFailedException.retryable(BuiltinJobs.SQL_CONFLICT, formatMessage(e));
    }
    boolean isOutage =
        OUTAGE_STATE_PATTERN.matcher(sqlState).matches()
            || (sqlState.equals(READ_ONLY) && !isConfiguredReadOnly())
            || isPoolerFailure(e)
            || e instanceof SQLTransientException
            || e instanceof SQLRecoverableException;
    return isOutage
        ? createUnavailableException(e)
        : JobFailedException.nonRetryable(SQL_ERROR, formatMessage(e));
  }

  private boolean isConfiguredReadOnly() {
    return settings.hikari() != null && settings.hikari().isReadOnly();
  }

  /**
   * Whether a pooler reported its own failure. PgBouncer uses 08P01 for all of them. PostgreSQL
   * uses it for an invalid statement, and always names the source routine.
   */
  private static boolean isPoolerFailure(SQLException e) {
    ServerErrorMessage error = getServerError(e);
    return getSqlState(e).equals(PROTOCOL_VIOLATION) && error != null && error.getRoutine() == null;
  }

  /**
   * Throws for a data exception, with the rejected value in the message. A user who edits a record
   * needs it to find the invalid field, since PostgreSQL does not name the column.
   */
  static void throwIfValueRejected(SQLException e) {
    ServerErrorMessage error = getServerError(e);
    if (error != null && getSqlState(e).startsWith(DATA_EXCEPTION_CLASS)) {
      throw JobFailedException.nonRetryable(
          SQL_ERROR, error.getMessage() + " (SQLSTATE " + getSqlState(e) + ")");
    }
  }

  static JobFailedException createTooLargeException(SqlSettings.Source settings) {
    return JobFailedException.nonRetryable(
        TOO_LARGE,
        "The result is larger than the datasource's max-result-size of %d bytes."
            .formatted(settings.maxResultSize().toBytes()));
  }

  private JobFailedException createUnavailableException(SQLException e) {
    String cause = formatMessage(e).replace(url, "its URL");
    if (password != null && !password.isEmpty()) {
      cause = cause.replace(password, "***");
    }
    return JobFailedException.retryable(
        UNAVAILABLE, displayName + " is unavailable: " + cause + ".");
  }

  private static String formatMessage(SQLException e) {
    String message = getMessageWithoutValues(e).replaceAll("\\s+", " ").strip();
    return getSqlState(e).isEmpty() ? message : message + " (SQLSTATE " + getSqlState(e) + ")";
  }

  /**
   * Returns the message without PostgreSQL's detail and context, which quote rows and parameters,
   * and without the value that a data exception quotes.
   */
  private static String getMessageWithoutValues(SQLException e) {
    ServerErrorMessage error = getServerError(e);
    if (error == null) {
      return String.valueOf(e.getMessage());
    }
    String message = String.valueOf(error.getMessage());
    if (getSqlState(e).startsWith(DATA_EXCEPTION_CLASS)) {
      return QUOTED_VALUE.matcher(message).replaceAll("\"…\"");
    }
    return getSqlState(e).startsWith(SYNTAX_OR_ACCESS_CLASS) && error.getHint() != null
        ? message + ". " + error.getHint()
        : message;
  }

  private static @Nullable ServerErrorMessage getServerError(SQLException e) {
    return e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
  }

  static String getSqlState(SQLException e) {
    return requireNonNullElse(e.getSQLState(), "");
  }
}
