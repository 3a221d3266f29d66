package io.orderflow.cli.terminal;

import io.orderflow.common.message.Json;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --format} option, and the methods that print in the selected format. */
public final class OutputOptions {
  @Spec private CommandSpec spec;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "text (the default), json or csv.")
  private OutputFormat format = OutputFormat.TEXT;

  /** Prints {@code rows}. JSON includes all their fields, not only the table's columns. */
  public <T> void printRows(Table<T> table, List<T> rows, String emptyMessage) {
    printResult(rows, table, rows, () -> rows.isEmpty() ? emptyMessage : table.formatText(rows));
  }

  /**
   * Prints {@code result} as JSON, {@code rows} as CSV, or the value of {@code textSupplier} as
   * text.
   */
  public <T> void printResult(
      Object result, Table<T> table, List<T> rows, Supplier<String> textSupplier) {
    String formatted =
        switch (format) {
          case TEXT -> textSupplier.get();
          case JSON -> formatJson(result);
          case CSV -> table.formatCsv(rows);
        };
    spec.commandLine().getOut().println(formatted.replaceFirst("\n\\z", ""));
  }

  public boolean isText() {
    return format == OutputFormat.TEXT;
  }

  /**
   * Prints a remark. With JSON or CSV it goes to standard error, so that the output stays
   * parseable.
   */
  public void printNote(String text) {
    (isText() ? spec.commandLine().getOut() : spec.commandLine().getErr())
        .println(TerminalEscaper.escapeLine(text));
  }

  public static String formatJson(Object value) {
    return TerminalEscaper.escapeLines(
        Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value));
  }
}
