package io.orderflow.engine.worker.sql;

import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;

/**
 * The type that PostgreSQL has inferred for a parameter, with domains resolved.
 *
 * @param baseName the name of the type, or of its elements if it is an array
 */
record ParameterType(String baseName, boolean isArray) {
  /**
   * PostgreSQL's {@code FirstGenbkiObjectId}: every type below it is built in, and not a domain.
   */
  private static final int FIRST_GENERATED_OID = 10_000;

  private static final String BASE_TYPE_QUERY =
      """
      with recursive chain(type_oid, is_array) as (
        select ?::oid, false
        union all
        select case when typtype = 'd' then typbasetype else typelem end, is_array or typtype <> 'd'
        from chain join pg_catalog.pg_type on oid = type_oid
        where typtype = 'd' or typcategory = 'A')
      select typname, is_array from chain join pg_catalog.pg_type on oid = type_oid
      where typtype <> 'd' and typcategory <> 'A'
      """;

  /** Resolves {@code typeName} as the driver's parameter metadata reports it. */
  static ParameterType resolveName(Connection connection, String typeName) throws SQLException {
    long oid =
        Integer.toUnsignedLong(
            connection.unwrap(BaseConnection.class).getTypeInfo().getPGType(typeName));
    if (oid < FIRST_GENERATED_OID) {
      boolean isArray = typeName.startsWith("_");
      return new ParameterType(isArray ? typeName.substring(1) : typeName, isArray);
    }
    try (var statement = connection.prepareStatement(BASE_TYPE_QUERY)) {
      statement.setLong(1, oid);
      try (var result = statement.executeQuery()) {
        if (!result.next()) {
          throw new SQLException("Type %s is not in pg_type: oid=%d.".formatted(typeName, oid));
        }
        return new ParameterType(result.getString(1), result.getBoolean(2));
      }
    }
  }

  boolean isJson() {
    return baseName.equals("json") || baseName.equals("jsonb");
  }

  boolean isBinary() {
    return baseName.equals("bytea");
  }
}
