package io.orderflow.engine.worker.sql;

import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.Json;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.postgresql.jdbc.PgArray;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.NullNode;

/**
 * Converts JDBC column values to JSON. Numbers keep their precision, and times do not depend on the
 * engine's time zone.
 */
final class ColumnReaders {
  private static final JsonNodeFactory NODE_FACTORY = JsonNodeFactory.instance;
  private static final Set<String> NON_FINITE_VALUES = Set.of("nan", "infinity", "-infinity");

  /** Years BC or after 9999, and 24:00:00, whose Java form PostgreSQL does not read back. */
  private static final Pattern NO_ISO_FORM = Pattern.compile(".* BC|\\d{5,}-.*|24:00:00");

  interface ColumnReader {
    JsonNode readColumn(ResultSet row, int columnIndex) throws SQLException;
  }

  private ColumnReaders() {}

  static ColumnReader getReader(ResultSetMetaData metadata, int columnIndex) throws SQLException {
    // The PostgreSQL driver reports these as JDBC types whose conversion would lose information.
    return switch (metadata.getColumnTypeName(columnIndex).toLowerCase(Locale.ROOT)) {
      case "json", "jsonb" -> createStringReader(ColumnReaders::parseJson);
      case "timestamptz" -> ColumnReaders::readInstant;
      case "timetz", "money", "varbit" -> createStringReader(NODE_FACTORY::stringNode);
      case "bit" ->
          metadata.getPrecision(columnIndex) == 1
              ? ColumnReaders::readBoolean
              : createStringReader(NODE_FACTORY::stringNode);
      default -> getReader(metadata.getColumnType(columnIndex));
    };
  }

  private static ColumnReader getReader(int jdbcType) {
    return switch (jdbcType) {
      case Types.BIT, Types.BOOLEAN -> ColumnReaders::readBoolean;
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.NUMERIC,
          Types.DECIMAL,
          Types.REAL,
          Types.FLOAT,
          Types.DOUBLE ->
          createStringReader(ColumnReaders::parseNumber);
      case Types.DATE ->
          (row, columnIndex) ->
              readTemporal(row, columnIndex, LocalDate.class, LocalDate::toString);
      case Types.TIME ->
          (row, columnIndex) ->
              readTemporal(
                  row, columnIndex, LocalTime.class, DateTimeFormatter.ISO_LOCAL_TIME::format);
      case Types.TIMESTAMP ->
          (row, columnIndex) ->
              readTemporal(
                  row,
                  columnIndex,
                  LocalDateTime.class,
                  DateTimeFormatter.ISO_LOCAL_DATE_TIME::format);
      case Types.TIMESTAMP_WITH_TIMEZONE -> ColumnReaders::readInstant;
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          ColumnReaders::readBase64;
      case Types.ARRAY -> ColumnReaders::readArray;
      default -> createStringReader(NODE_FACTORY::stringNode);
    };
  }

  private static ColumnReader createStringReader(Function<String, JsonNode> converter) {
    return (row, columnIndex) -> {
      String text = row.getString(columnIndex);
      return text == null ? NullNode.instance : converter.apply(text);
    };
  }

  private static JsonNode parseNumber(String text) {
    if (isNotFinite(text)) {
      return NODE_FACTORY.stringNode(text);
    }
    BigDecimal number = new BigDecimal(text);
    return number.scale() == 0
        ? NODE_FACTORY.numberNode(number.toBigInteger())
        : NODE_FACTORY.numberNode(number);
  }

  private static JsonNode parseJson(String text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (JacksonException _) {
      throw JobFailedException.nonRetryable(
          SqlExceptionTranslator.TOO_LARGE,
          "A JSON column is nested too deeply or has too long a number.");
    }
  }

  private static JsonNode readBoolean(ResultSet row, int columnIndex) throws SQLException {
    boolean value = row.getBoolean(columnIndex);
    return row.wasNull() ? NullNode.instance : NODE_FACTORY.booleanNode(value);
  }

  private static JsonNode readInstant(ResultSet row, int columnIndex) throws SQLException {
    return readTemporal(
        row, columnIndex, OffsetDateTime.class, time -> time.toInstant().toString());
  }

  private static <T> JsonNode readTemporal(
      ResultSet row, int columnIndex, Class<T> type, Function<T, String> formatter)
      throws SQLException {
    String text = row.getString(columnIndex);
    if (text == null) {
      return NullNode.instance;
    }
    return NODE_FACTORY.stringNode(
        isNotFinite(text) || NO_ISO_FORM.matcher(text).matches()
            ? text
            : formatter.apply(row.getObject(columnIndex, type)));
  }

  private static JsonNode readBase64(ResultSet row, int columnIndex) throws SQLException {
    byte[] bytes = row.getBytes(columnIndex);
    return bytes == null
        ? NullNode.instance
        : NODE_FACTORY.stringNode(Base64.getEncoder().encodeToString(bytes));
  }

  private static JsonNode readArray(ResultSet row, int columnIndex) throws SQLException {
    Array array = row.getArray(columnIndex);
    if (array == null) {
      return NullNode.instance;
    }
    if (array instanceof PgArray && row.getString(columnIndex).startsWith("[")) {
      throw JobFailedException.nonRetryable(
          SqlExceptionTranslator.SQL_ERROR,
          "Column %d is an array whose lower bound is not 1. Select column[:] to renumber it."
              .formatted(columnIndex));
    }
    ArrayNode list = NODE_FACTORY.arrayNode();
    // Each row of an array's result set has the index in column 1 and the element in column 2.
    try (ResultSet elements = array.getResultSet()) {
      ColumnReader reader = getReader(elements.getMetaData(), 2);
      while (elements.next()) {
        list.add(reader.readColumn(elements, 2));
      }
    }
    return list;
  }

  private static boolean isNotFinite(String text) {
    return NON_FINITE_VALUES.contains(text.toLowerCase(Locale.ROOT));
  }
}
