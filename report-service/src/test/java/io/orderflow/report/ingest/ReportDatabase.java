package io.orderflow.report.ingest;

import com.zaxxer.hikari.HikariDataSource;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.report.maintenance.DurationMerger;
import io.orderflow.report.maintenance.RetentionTask;
import io.orderflow.report.storage.TransactionRunner;
import io.orderflow.testsupport.TestServers;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/** A migrated test database to which batches are written directly, without Kafka. */
public final class ReportDatabase implements AutoCloseable {
  public static final OrderflowSettings.PlanDay PLAN_DAY =
      new OrderflowSettings.PlanDay(ZoneOffset.UTC, LocalTime.MIDNIGHT);

  final HikariDataSource dataSource = new HikariDataSource();
  public final TransactionRunner transactionRunner = new TransactionRunner(dataSource);
  private final BatchWriter writer = new BatchWriter(transactionRunner, PLAN_DAY);

  public ReportDatabase() {
    this(TestServers.createDatabase());
  }

  public ReportDatabase(TestServers.Database database) {
    configureFlyway(database).load().migrate();
    dataSource.setJdbcUrl(database.url());
    dataSource.setUsername(database.user());
    dataSource.setPassword(database.password());
    dataSource.setMinimumIdle(1);
  }

  public static FluentConfiguration configureFlyway(TestServers.Database database) {
    return Flyway.configure()
        .dataSource(database.url(), database.user(), database.password())
        .table("orderflow_migrations")
        .locations("classpath:db/report");
  }

  /** Writes the new transitions of {@code runs} as one batch. */
  public void writeBatch(TransitionSequenceBuilder... runs) {
    writeBatch(Stream.of(runs).flatMap(run -> run.drainTransitions().stream()).toList());
  }

  public void writeBatch(List<? extends Transition> transitions) {
    writeBatch(createBatch(transitions));
  }

  /** Returns the number of skipped records. */
  int writeBatch(IngestBatch batch) {
    return writer.writeBatch(batch, List.of());
  }

  static IngestBatch createBatch(List<? extends Transition> transitions) {
    var batch = new IngestBatch();
    transitions.forEach(
        transition -> batch.addTransition(createRecord(TransitionCodec.encode(transition))));
    return batch;
  }

  static ConsumerRecord<byte[], byte[]> createRecord(byte[] value) {
    return new ConsumerRecord<>("topic", 0, 0, null, value);
  }

  public void mergeDurations() {
    mergeDurationsAt(Instant.now());
  }

  public void mergeDurationsAt(Instant now) {
    new DurationMerger(transactionRunner, Clock.fixed(now, ZoneOffset.UTC)).run();
  }

  public void purgeBefore(Instant time) {
    Duration retention = Duration.ofDays(1);
    new RetentionTask(
            transactionRunner, retention, Clock.fixed(time.plus(retention), ZoneOffset.UTC))
        .run();
  }

  public void executeSql(String statements) {
    DSL.using(dataSource, SQLDialect.POSTGRES).execute(statements);
  }

  /** Runs {@code query} and formats each row with {@link #formatRow}. */
  public List<String> queryRows(String query) {
    return DSL.using(dataSource, SQLDialect.POSTGRES)
        .fetch(query)
        .map(row -> formatRow(row.intoArray()));
  }

  /** Joins {@code values} with {@code |}. Null becomes an empty string. */
  public static String formatRow(Object... values) {
    return Arrays.stream(values)
        .map(value -> value instanceof OffsetDateTime time ? time.toInstant() : value)
        .map(value -> Objects.toString(value, ""))
        .collect(Collectors.joining("|"));
  }

  /** Empties all tables, which is faster than creating a new database. */
  public void clearTables() {
    String deleteStatements =
        queryRows(
                """
                select 'delete from ' || tablename from pg_tables
                where tablename like 'orderflow%' and tablename !~ 'migrations|retention'\
                """)
            .stream()
            .collect(Collectors.joining(";"));
    executeSql(deleteStatements + "; update orderflow_retention set purged_before = null");
  }

  @Override
  public void close() {
    dataSource.close();
  }
}
