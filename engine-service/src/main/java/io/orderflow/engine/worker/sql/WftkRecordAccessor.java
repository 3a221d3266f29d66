package io.orderflow.engine.worker.sql;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.client.JobFailedException;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Reads and writes the table row of a wftk record. Field names may be user input, so a statement
 * contains one only as the quoted name of an existing column.
 */
final class WftkRecordAccessor {
  private final StatementExecutor executor;
  private final String recordName;
  private final String table;
  private final List<String> columns;
  private final String keyColumn;
  private final ObjectNode knownFields;
  private final JsonNode keyValue;

  WftkRecordAccessor(
      StatementExecutor executor,
      String recordName,
      String table,
      String keyName,
      JsonNode knownFields)
      throws SQLException {
    if (!(knownFields instanceof ObjectNode fields) || !fields.hasNonNull(keyName)) {
      throw JobFailedException.nonRetryable(
          "missing-key",
          "The order's variables must contain the key of record %s, as in {\"%s\":{\"%s\":…}}."
              .formatted(Strings.quote(recordName), recordName, keyName));
    }
    this.executor = executor;
    this.recordName = recordName;
    this.table = table;
    this.knownFields = fields;
    this.keyValue = fields.get(keyName);
    this.columns =
        executor
            .executeQuery(createScript("select * from " + table + " where 1 = 0", List.of()))
            .columns();
    this.keyColumn = resolveColumn(keyName);
  }

  /**
   * Returns the order's copy of the record with {@code fields} read from the row, or all columns if
   * {@code fields} is null.
   */
  ObjectNode readFields(@Nullable List<String> fields) throws SQLException {
    List<String> requestedFields = requireNonNullElse(fields, columns);
    List<String> selectedColumns = new ArrayList<>();
    for (String field : requestedFields) {
      selectedColumns.add(executor.quoteIdentifier(resolveColumn(field)));
    }
    selectedColumns.add(executor.quoteIdentifier(keyColumn));
    String sql =
        "select " + String.join(", ", selectedColumns) + " from " + table + formatWhereClause();
    List<List<JsonNode>> rows = executor.executeQuery(createScript(sql, List.of(keyValue))).rows();
    requireOneRow(rows.size());

    ObjectNode record = knownFields.deepCopy();
    for (int i = 0; i < requestedFields.size(); i++) {
      record.set(requestedFields.get(i), rows.get(0).get(i));
    }
    return record;
  }

  /** Updates the row, and returns the stored values of the changed fields. */
  ObjectNode writeFields(JsonNode changes) throws SQLException {
    List<String> assignments = new ArrayList<>();
    List<JsonNode> values = new ArrayList<>();
    for (Map.Entry<String, JsonNode> change : changes.properties()) {
      String column = resolveColumn(change.getKey());
      if (!column.equals(keyColumn)) {
        assignments.add(executor.quoteIdentifier(column) + " = ?");
        values.add(change.getValue());
      } else if (!toParameterValue(change.getValue()).equals(toParameterValue(keyValue))) {
        throw JobFailedException.nonRetryable(
            "read-only",
            "%s.%s is the record's key, which is read-only.".formatted(recordName, column));
      }
    }
    if (!assignments.isEmpty()) {
      values.add(keyValue);
      String sql =
          "update " + table + " set " + String.join(", ", assignments) + formatWhereClause();
      try {
        requireOneRow(executor.executeUpdate(createScript(sql, values)));
      } catch (SQLException e) {
        SqlExceptionTranslator.throwIfValueRejected(e);
        throw e;
      }
    }
    return readFields(List.copyOf(changes.propertyNames())).retain(changes.propertyNames());
  }

  private static SqlScript createScript(String sql, List<JsonNode> values) {
    return new SqlScript(sql, values, _ -> Parameter.Origin.RECORD_FIELD);
  }

  /**
   * Converts a number or a boolean to a string if the database coerces strings to the column's
   * type.
   */
  private JsonNode toParameterValue(JsonNode value) {
    if (!executor.coercesStrings() || !(value.isNumber() || value.isBoolean())) {
      return value;
    }
    return StringNode.valueOf(value.asString());
  }

  private String formatWhereClause() throws SQLException {
    return " where " + executor.quoteIdentifier(keyColumn) + " = ?";
  }

  private String resolveColumn(String field) {
    if (columns.contains(field)) {
      return field;
    }
    return columns.stream()
        .filter(field::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() ->
            JobFailedException.nonRetryable(
                SqlExceptionTranslator.SQL_ERROR,
                "Table %s has no column %s. Columns: %s."
                    .formatted(table, Strings.quote(field), String.join(", ", columns))));
  }

  private void requireOneRow(int rowCount) {
    if (rowCount != 1) {
      throw JobFailedException.nonRetryable(
          rowCount == 0 ? "record-not-found" : SqlExceptionTranslator.SQL_ERROR,
          "Record %s needs one row of %s whose %s is %s, but there are %d."
              .formatted(
                  Strings.quote(recordName),
                  table,
                  keyColumn,
                  Json.describeValue(keyValue),
                  rowCount));
    }
  }
}
