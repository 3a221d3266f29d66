package io.orderflow.report.console;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A task's JSON data prepared for display: an array of objects as a table, an object as named rows,
 * and any other value as text.
 */
record DataTableModel(String text, List<String> columns, List<Row> rows) {
  private static final int MAX_DEPTH = 4;
  private static final int MAX_COLUMNS = 12;

  record Row(@Nullable String name, List<DataTableModel> cells) {}

  static DataTableModel of(JsonNode value) {
    return of(value, 0);
  }

  public boolean isTable() {
    return !rows.isEmpty();
  }

  private static DataTableModel of(JsonNode value, int depth) {
    if (!value.isContainer() || value.isEmpty() || depth == MAX_DEPTH) {
      return new DataTableModel(formatValue(value), List.of(), List.of());
    }
    var rows = new ArrayList<Row>();
    List<String> columns = getColumnNames(value);
    if (value.isObject()) {
      value.forEachEntry((name, field) -> rows.add(new Row(name, List.of(of(field, depth + 1)))));
    } else {
      for (JsonNode item : value) {
        Stream<JsonNode> cells =
            columns.isEmpty() ? Stream.of(item) : columns.stream().map(item::path);
        rows.add(new Row(null, cells.map(cell -> of(cell, depth + 1)).toList()));
      }
    }
    return new DataTableModel("", columns, rows);
  }

  /**
   * Returns the column names, or an empty list unless {@code value} is an array of objects with at
   * most {@code MAX_COLUMNS} distinct properties.
   */
  private static List<String> getColumnNames(JsonNode value) {
    if (!value.isArray() || !value.valueStream().allMatch(JsonNode::isObject)) {
      return List.of();
    }
    List<String> names =
        value
            .valueStream()
            .flatMap(element -> element.propertyNames().stream())
            .distinct()
            .toList();
    return names.size() <= MAX_COLUMNS ? names : List.of();
  }

  private static String formatValue(JsonNode value) {
    if (value.isContainer()) {
      return value.isEmpty() ? "–" : value.toString();
    }
    return value.isNull() || value.isMissingNode() ? "–" : value.asString();
  }
}
