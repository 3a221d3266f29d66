package io.orderflow.cli.dev;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.embedded.EmbeddedPostgres;
import io.orderflow.embedded.Ports;
import java.nio.file.Path;
import java.sql.DriverManager;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class WorkflowDatabaseTest {
  @Test
  void loginOwnsEarlierTablesAndCannotReachReportsOrHost(@TempDir Path directory) throws Exception {
    try (var postgres = new EmbeddedPostgres(directory, Ports.findFreePort(), "secret").start()) {
      String reportUrl = postgres.ensureDatabase(ServiceArguments.DATABASE_NAME);
      Flyway.configure()
          .dataSource(reportUrl, EmbeddedPostgres.USER, "secret")
          .locations("classpath:db/report")
          .table("orderflow_migrations")
          .load()
          .migrate();
      executeSql(
          reportUrl,
          EmbeddedPostgres.USER,
          """
          create schema "My Shop";
          create table "My Shop".items (id serial primary key, name text);
          create sequence numbers;
          insert into "My Shop".items (name) values ('tea');
          """);

      WorkflowDatabase.createIfAbsent(postgres);
      String url = postgres.getJdbcUrl(WorkflowDatabase.NAME);
      executeSql(
          url,
          WorkflowDatabase.NAME,
          """
          insert into "My Shop".items (name) values ('cup ' || nextval('numbers'));
          alter table "My Shop".items add price numeric;
          create table notes (body text);
          """);
      WorkflowDatabase.createIfAbsent(postgres);

      try (var connection = WorkflowDatabase.connect(postgres)) {
        var client = JdbcClient.create(new SingleConnectionDataSource(connection, true));
        assertThat(client.sql("select name from \"My Shop\".items").query(String.class).list())
            .containsExactlyInAnyOrder("tea", "cup 1");
      }
      assertThatThrownBy(() -> executeSql(url, WorkflowDatabase.NAME, "table report_triggers"))
          .hasMessageContaining("does not exist");
      assertThatThrownBy(
              () -> executeSql(reportUrl, WorkflowDatabase.NAME, "table report_triggers"))
          .hasMessageContaining("permission denied");
      assertThatThrownBy(
              () -> executeSql(url, WorkflowDatabase.NAME, "select pg_read_file('PG_VERSION')"))
          .hasMessageContaining("permission denied");
    }
  }

  private static void executeSql(String url, String user, String sql) throws Exception {
    try (var connection = DriverManager.getConnection(url, user, "secret");
        var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
