package io.orderflow.cli.dev;

import io.orderflow.embedded.EmbeddedPostgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/**
 * The database of the datasource {@code default}. Its login is no superuser, so the SQL of a
 * workflow can reach neither the report tables nor the files and programs of the host.
 */
final class WorkflowDatabase {
  /** The name of the database, and of the login that owns it. */
  static final String NAME = "workflows";

  /** The name of the database until it is complete, so that an interrupted start is repeated. */
  private static final String PARTIAL_NAME = "workflows_partial";

  /** Drops the report tables from the copy, and transfers all other objects to the login. */
  private static final String TRANSFER_OBJECTS =
      """
      do $$
      declare
        command text;
      begin
        for command in
          select format('drop table if exists public.%I cascade', tablename) from pg_tables
          where schemaname = 'public' and tablename ^@ 'orderflow_'
        loop
          execute command;
        end loop;
        -- 16384 is the first OID of an object that initdb did not create.
        for command in
          select format('alter schema %I owner to workflows', nspname) from pg_namespace
          where oid >= 16384 and not nspname ^@ 'pg_'
          union all
          select format('alter table %s owner to workflows', oid::regclass) from pg_class
          where oid >= 16384 and relkind in ('r', 'p', 'v', 'm', 'S') and not exists (
            select from pg_depend where relkind = 'S' and objid = pg_class.oid and deptype in ('a', 'i'))
          union all
          select format('alter routine %s owner to workflows', oid::regprocedure) from pg_proc
          where oid >= 16384
        loop
          execute command;
        end loop;
      end $$
      """;

  private WorkflowDatabase() {}

  /**
   * Creates the login and the database unless they exist. The database starts as a copy of the
   * report database, because in a data directory of release 0.1.0 that holds the workflows' tables.
   */
  static void createIfAbsent(EmbeddedPostgres postgres) {
    try (var connection = connect(postgres, "postgres", EmbeddedPostgres.USER);
        var statement = connection.createStatement()) {
      if (statement.executeQuery("select from pg_database where datname = 'workflows'").next()) {
        return;
      }
      statement.execute("drop database if exists " + PARTIAL_NAME);
      statement.execute("drop role if exists workflows");
      statement.execute(
          "create role workflows login password "
              + statement.enquoteLiteral(postgres.getPassword()));
      statement.execute(
          "create database "
              + PARTIAL_NAME
              + " owner workflows template "
              + ServiceArguments.DATABASE_NAME);
      try (var copy = connect(postgres, PARTIAL_NAME, EmbeddedPostgres.USER);
          var transfer = copy.createStatement()) {
        transfer.execute(TRANSFER_OBJECTS);
      }
      statement.execute("alter database " + PARTIAL_NAME + " rename to workflows");
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot create the database workflows: " + e.getMessage(), e);
    }
  }

  /** Opens a connection with the login of the workflows. */
  static Connection connect(EmbeddedPostgres postgres) throws SQLException {
    return connect(postgres, NAME, NAME);
  }

  private static Connection connect(EmbeddedPostgres postgres, String database, String user)
      throws SQLException {
    return DriverManager.getConnection(postgres.getJdbcUrl(database), user, postgres.getPassword());
  }
}
