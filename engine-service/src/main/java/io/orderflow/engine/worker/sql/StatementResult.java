package io.orderflow.engine.worker.sql;

import io.orderflow.client.JobFailedException;
import io.orderflow.engine.workflow.builtin.ResultShape;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** The result of a statement: either rows with column names, or an update count. */
record StatementResult(List<String> columns, List<List<JsonNode>> rows, int updateCount) {
  static StatementResult ofUpdateCount(int updateCount) {
    return new StatementResult(List.of(), List.of(), updateCount);
  }

  /**
   * Returns the rows as JSON in {@code shape}, or the update count if the statement has no result
   * set.
   */
  JsonNode toJson(ResultShape shape) {
    if (columns.isEmpty()) {
      return JsonNodeFactory.instance.numberNode(updateCount);
    }
    return switch (shape) {
      case ROWS -> toRecords();
      case ROW -> getSingleItem(toRecords(), shape);
      case COLUMN -> toColumnValues(shape);
      case VALUE -> getSingleItem(toColumnValues(shape), shape);
      case LIST -> columns.size() == 1 ? toColumnValues(shape) : toRecords();
      case NONE -> NullNode.instance;
    };
  }

  ArrayNode toRecords() {
    if (Set.copyOf(columns).size() < columns.size()) {
      throw createSqlError("Two columns have one name, in " + columns + ". Rename one with AS.");
    }
    ArrayNode records = JsonNodeFactory.instance.arrayNode(rows.size());
    for (List<JsonNode> row : rows) {
      ObjectNode record = records.addObject();
      for (int i = 0; i < columns.size(); i++) {
        record.set(columns.get(i), row.get(i));
      }
    }
    return records;
  }

  private ArrayNode toColumnValues(ResultShape shape) {
    if (columns.size() > 1) {
      throw createSqlError(
          "'as: " + shape.getWireName() + "' takes one column, but got " + columns + ".");
    }
    ArrayNode values = JsonNodeFactory.instance.arrayNode(rows.size());
    rows.forEach(row -> values.add(row.get(0)));
    return values;
  }

  private static JsonNode getSingleItem(ArrayNode items, ResultShape shape) {
    if (items.size() > 1) {
      throw createSqlError(
          "'as: " + shape.getWireName() + "' takes one row, but got " + items.size() + ".");
    }
    return items.isEmpty() ? NullNode.instance : items.get(0);
  }

  private static JobFailedException createSqlError(String message) {
    return JobFailedException.nonRetryable(SqlExceptionTranslator.SQL_ERROR, message);
  }
}
