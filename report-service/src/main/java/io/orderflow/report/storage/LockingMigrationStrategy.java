package io.orderflow.report.storage;

import io.orderflow.platform.settings.StartupException;
import java.sql.Connection;
import java.sql.SQLException;
import org.flywaydb.core.Flyway;
import org.springframework.boot.flyway.autoconfigure.FlywayMigrationStrategy;
import org.springframework.stereotype.Component;

/**
 * Serializes the migrations of instances that start concurrently, with an advisory lock. Flyway
 * acquires its own lock too late: before that, one instance can mistake another's new history table
 * for a schema to baseline.
 */
@Component
final class LockingMigrationStrategy implements FlywayMigrationStrategy {
  @Override
  public void migrate(Flyway flyway) {
    // Flyway retries until the database has started, whereas a plain connection would fail.
    flyway.info();
    try (Connection connection = flyway.getConfiguration().getDataSource().getConnection();
        var statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("select pg_advisory_xact_lock(hashtext('orderflow_migrations'))");
      flyway.migrate();
      connection.commit();
    } catch (SQLException e) {
      throw new StartupException("Cannot migrate the report tables: " + e.getMessage(), e);
    }
  }
}
