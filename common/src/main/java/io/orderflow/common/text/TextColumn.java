package io.orderflow.common.text;

import java.util.List;
import java.util.stream.Stream;

/** A column of a plain text table. The first cell is its header. */
public record TextColumn(List<String> cells, boolean alignRight) {
  /** A longer cell overflows its column instead of widening it for all rows. */
  private static final int MAX_WIDTH = 48;

  /**
   * Formats {@code columns} side by side, one line for each row. All must have the same number of
   * cells.
   */
  public static List<String> formatLines(List<TextColumn> columns) {
    int rowCount = columns.isEmpty() ? 0 : columns.getFirst().cells.size();
    List<StringBuilder> lines = Stream.generate(StringBuilder::new).limit(rowCount).toList();
    columns.forEach(column -> column.appendTo(lines));
    return lines.stream().map(line -> line.toString().stripTrailing()).toList();
  }

  private void appendTo(List<StringBuilder> lines) {
    int width =
        Math.min(MAX_WIDTH, cells.stream().mapToInt(TextColumn::getCellWidth).max().orElse(0));
    for (int rowIndex = 0; rowIndex < cells.size(); rowIndex++) {
      String cell = cells.get(rowIndex);
      String padding = " ".repeat(Math.max(0, width - getCellWidth(cell)));
      lines.get(rowIndex).append(alignRight ? padding + cell : cell + padding).append("  ");
    }
  }

  private static int getCellWidth(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
