package io.orderflow.engine.worker.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.orderflow.client.JobContext;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.worker.support.Bulkhead;
import io.orderflow.platform.settings.StartupException;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * A named datasource with its connection pool, limits and transactions. It connects on first use.
 */
final class PooledDatasource implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PooledDatasource.class);
  private static final Pattern URL_PASSWORD_PATTERN =
      Pattern.compile("(?<=[?&])password=([^&]*)&?");
  private static final Pattern URL_CREDENTIALS_PATTERN =
      Pattern.compile("^jdbc:postgresql://[^?]*@");
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

  /**
   * How long the server may take to cancel a statement before the connection is considered lost.
   */
  private static final Duration CANCEL_GRACE_PERIOD = Duration.ofSeconds(15);

  /** The work inside a transaction. It may run again after a rollback. */
  interface TransactionCallback {
    @Nullable JsonNode run(StatementExecutor executor) throws SQLException;
  }

  private final SqlSettings.Source settings;
  private final HikariDataSource pool = new HikariDataSource();
  private final boolean postgres;
  private final @Nullable PostgresSessionState postgresState;
  private final Bulkhead bulkhead;
  private final SqlExceptionTranslator exceptionTranslator;

  PooledDatasource(String name, SqlSettings.Source settings) {
    String settingPrefix = "orderflow.datasources." + name;
    String url = settings.url();
    if (url == null || !url.startsWith("jdbc:") || URL_CREDENTIALS_PATTERN.matcher(url).find()) {
      throw new StartupException(
          settingPrefix
              + ".url must be a JDBC URL such as jdbc:postgresql://host:5432/shop, with the login"
              + " in username and password.");
    }
    if (settings.maxRows() < 1) {
      throw new StartupException(
          settingPrefix + ".max-rows must be at least 1, but is " + settings.maxRows() + ".");
    }
    if (settings.timeout().toMillis() < 1) {
      throw new StartupException(
          settingPrefix
              + ".timeout must be at least 1 ms, but is "
              + settings.timeout().toMillis()
              + " ms.");
    }
    this.settings = settings;
    this.postgres = url.startsWith("jdbc:postgresql:");
    configurePool(name, url);
    this.postgresState = postgres ? new PostgresSessionState(pool) : null;
    String displayName = "Datasource " + Strings.quote(name);
    this.bulkhead =
        new Bulkhead(displayName, SqlExceptionTranslator.UNAVAILABLE, pool.getMaximumPoolSize());
    this.exceptionTranslator =
        new SqlExceptionTranslator(displayName, pool.getJdbcUrl(), pool.getPassword(), settings);
  }

  private void configurePool(String name, String url) {
    HikariConfig hikariConfig = requireNonNullElse(settings.hikari(), new HikariConfig());
    hikariConfig.copyStateTo(pool);
    if (hikariConfig.getConnectionTimeout() == new HikariConfig().getConnectionTimeout()) {
      pool.setConnectionTimeout(CONNECT_TIMEOUT.toMillis());
    }
    if (hikariConfig.getMaximumPoolSize() < 1) {
      pool.setMaximumPoolSize(10);
    }
    if (hikariConfig.getMinimumIdle() < 0) {
      pool.setMinimumIdle(0);
    }
    pool.setPoolName("datasource-" + name);
    pool.setInitializationFailTimeout(-1);
    pool.setAutoCommit(false);
    pool.setJdbcUrl(url);
    pool.setUsername(settings.username());
    pool.setPassword(settings.password());
    if (settings.driverClassName() != null) {
      pool.setDriverClassName(settings.driverClassName());
    }
    if (postgres) {
      // Remove the password from the URL, because the driver logs a URL that it cannot parse.
      Matcher passwordMatcher = URL_PASSWORD_PATTERN.matcher(url);
      if (passwordMatcher.find()) {
        pool.setPassword(URLDecoder.decode(passwordMatcher.group(1), UTF_8));
        pool.setJdbcUrl(passwordMatcher.replaceAll(""));
      }
      long bufferBytes = 64 * Math.max(settings.maxResultSize().toBytes(), 1 << 19);
      pool.getDataSourceProperties()
          .putIfAbsent(SqlExceptionTranslator.BUFFER_LIMIT_PROPERTY, "" + bufferBytes);
      pool.getDataSourceProperties().putIfAbsent("ApplicationName", "orderflow-engine");
      // Sends the application name as a startup parameter, which a session reset keeps.
      pool.getDataSourceProperties().putIfAbsent("assumeMinServerVersion", "12");
      // Named statements break on a schema change and behind PgBouncer, and their binary results
      // format numbers differently.
      pool.getDataSourceProperties().putIfAbsent("prepareThreshold", "0");
    }
  }

  int getMaxConnections() {
    return pool.getMaximumPoolSize();
  }

  /**
   * Runs {@code callback} in a transaction, and commits if it succeeds. {@code beforeStart} runs
   * after connecting, and may throw to abort. A request to stop {@code job} cancels the statement.
   */
  @Nullable JsonNode runInTransaction(
      JobContext job, Runnable beforeStart, TransactionCallback callback) {
    Instant deadline = job.getRequest().deadline();
    return bulkhead.<@Nullable JsonNode>execute(() -> {
      Connection connection = getConnection();
      try {
        beforeStart.run();
        Duration timeout = computeTimeout(deadline);
        setNetworkTimeout(connection, timeout.plus(CANCEL_GRACE_PERIOD));
        var executor = new StatementExecutor(connection, postgresState, timeout, settings);
        try (var canceller = new StatementCanceller(executor)) {
          job.setStopAction(canceller::cancelUntilClosed);
          return runAndCommit(executor, deadline, callback);
        }
      } catch (SQLException e) {
        if (SqlExceptionTranslator.getSqlState(e).equals(SqlExceptionTranslator.READ_ONLY)) {
          // After a failover, the pool's connections still point to the former primary.
          pool.getHikariPoolMXBean().softEvictConnections();
        }
        throw exceptionTranslator.translateStatementError(e, deadline);
      } finally {
        releaseConnection(connection);
      }
    });
  }

  /** Rolls back uncommitted work, then resets {@code connection} for reuse or evicts it. */
  private void releaseConnection(Connection connection) {
    try {
      if (postgresState != null) {
        postgresState.resetSession(connection);
        connection.close();
        return;
      }
      // JDBC has no portable reset, and some drivers commit on close.
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
    } catch (SQLException e) {
      LOG.debug(
          "Cannot reset a connection of {}: SQLSTATE {}", pool.getPoolName(), e.getSQLState());
    }
    pool.evictConnection(connection);
  }

  private Connection getConnection() {
    try {
      return pool.getConnection();
    } catch (SQLException e) {
      throw exceptionTranslator.translateConnectionError(e);
    } catch (RuntimeException _) {
      // Discard the pool's exception, because its message contains the URL.
      throw exceptionTranslator.createMissingDriverException();
    }
  }

  private Duration computeTimeout(@Nullable Instant deadline) {
    return deadline == null
        ? settings.timeout()
        : Collections.min(List.of(settings.timeout(), Duration.between(Instant.now(), deadline)));
  }

  private static void setNetworkTimeout(Connection connection, Duration timeout)
      throws SQLException {
    try {
      connection.setNetworkTimeout(
          Runnable::run, (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
    } catch (SQLFeatureNotSupportedException _) {
      // Network timeouts are optional in JDBC. The query timeout still applies.
    }
  }

  /**
   * Runs {@code callback} and commits it, unless its result is too large or {@code deadline}
   * passed.
   */
  private @Nullable JsonNode runAndCommit(
      StatementExecutor executor, @Nullable Instant deadline, TransactionCallback callback)
      throws SQLException {
    while (true) {
      try {
        executor.applySettings();
        JsonNode result = callback.run(executor);
        if (result != null && Json.serialize(result).length > settings.maxResultSize().toBytes()) {
          throw SqlExceptionTranslator.createTooLargeException(settings);
        }
        if (deadline != null && !Instant.now().isBefore(deadline)) {
          throw new SQLTimeoutException();
        }
        executor.commit();
        return result;
      } catch (SQLException e) {
        if (!executor.prepareRetry(e)) {
          throw e;
        }
      }
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
