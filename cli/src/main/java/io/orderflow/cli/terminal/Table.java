package io.orderflow.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.alert.CheckResultFormatter;
import io.orderflow.common.text.TextColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * Defines a table's columns, and formats rows as aligned text with rounded values or as CSV with
 * exact values.
 */
public final class Table<T> {

  private static final CSVFormat CSV_FORMAT =
      CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();

  /** Extracts one cell value from a row. */
  @FunctionalInterface
  public interface CellExtractor<T, V> {
    @Nullable V extractValue(T row);
  }

  private record Column<T>(
      String title,
      String csvName,
      boolean alignRight,
      CellExtractor<T, ?> rawValue,
      CellExtractor<T, String> displayValue) {}

  private final List<Column<T>> columns = new ArrayList<>();

  public Table<T> addTextColumn(String name, CellExtractor<T, ?> extractor) {
    return addColumn(name, "", false, extractor, Object::toString);
  }

  public Table<T> addNumberColumn(String name, CellExtractor<T, Number> extractor) {
    return addColumn(name, "", true, extractor, Object::toString);
  }

  public Table<T> addPercentColumn(String name, CellExtractor<T, Number> extractor) {
    return addColumn(
        name, "_percent", true, extractor, percent -> Math.round(percent.doubleValue()) + "%");
  }

  public Table<T> addDurationColumn(String name, CellExtractor<T, Number> extractor) {
    return addColumn(
        name,
        "_ms",
        true,
        extractor,
        millis -> CheckResultFormatter.formatDuration(Math.round(millis.doubleValue())));
  }

  public Table<T> addTimeColumn(String name, CellExtractor<T, Instant> extractor) {
    return addColumn(
        name, "", false, extractor, instant -> instant.truncatedTo(ChronoUnit.SECONDS).toString());
  }

  /** Formats {@code rows} as aligned text, omitting the columns that are empty in every row. */
  public String formatText(List<T> rows) {
    List<TextColumn> nonEmptyColumns = new ArrayList<>();
    for (Column<T> column : columns) {
      List<String> cells = new ArrayList<>(List.of(column.title()));
      rows.forEach(row ->
          cells.add(
              TerminalEscaper.escapeLine(
                  requireNonNullElse(column.displayValue().extractValue(row), ""))));
      if (!cells.stream().skip(1).allMatch(String::isEmpty)) {
        nonEmptyColumns.add(new TextColumn(cells, column.alignRight()));
      }
    }
    return String.join("\n", TextColumn.formatLines(nonEmptyColumns));
  }

  public String formatCsv(List<T> rows) {
    var csv = new StringBuilder();
    try {
      CSV_FORMAT.printRecord(csv, columns.stream().map(Column::csvName).toArray());
      for (T row : rows) {
        CSV_FORMAT.printRecord(
            csv,
            columns.stream()
                .map(column -> formatCsvCell(column.rawValue().extractValue(row)))
                .toArray());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return csv.toString();
  }

  private <V> Table<T> addColumn(
      String name,
      String csvSuffix,
      boolean alignRight,
      CellExtractor<T, V> extractor,
      Function<V, String> formatter) {
    CellExtractor<T, String> displayValue =
        row -> {
          V rawValue = extractor.extractValue(row);
          return rawValue == null ? null : formatter.apply(rawValue);
        };
    columns.add(
        new Column<>(
            name.toUpperCase(Locale.ROOT),
            name.replace(' ', '_') + csvSuffix,
            alignRight,
            extractor,
            displayValue));
    return this;
  }

  private static String formatCsvCell(@Nullable Object value) {
    return value instanceof Number
        ? value.toString()
        : TerminalEscaper.escapeCsvCell(Objects.toString(value, ""));
  }
}
