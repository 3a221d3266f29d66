package io.orderflow.engine.worker.sql;

import com.zaxxer.hikari.HikariConfig;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/** The datasources that workflows may use, and the tables of wftk records. */
@ConfigurationProperties("orderflow")
public record SqlSettings(
    @DefaultValue Map<String, Source> datasources, @DefaultValue Map<String, Table> records) {

  /** One entry of {@code orderflow.datasources}. */
  public record Source(
      @Nullable String url,
      @Nullable String username,
      @Nullable String password,
      @Nullable String driverClassName,
      @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS) Duration timeout,
      @DefaultValue("50000") int maxRows,
      @DefaultValue("512KB") DataSize maxResultSize,
      @Nullable HikariConfig hikari) {

    @Override
    public String toString() {
      return "a datasource";
    }
  }

  /** One entry of {@code orderflow.records}: the SQL name of a table, and its key column. */
  public record Table(@Nullable String table, @Nullable String key) {}
}
