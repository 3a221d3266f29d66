package io.orderflow.engine.workflow.builtin;

import io.orderflow.engine.workflow.Expression;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** JDBC SQL with one {@code ?} for each parameter. */
public record SqlStatement(String sql, List<Expression> parameters) {
  /**
   * Parses {@code source}. Each placeholder, and each string literal that contains one, becomes a
   * parameter.
   */
  public static SqlStatement parse(String source, PlaceholderSyntax placeholderSyntax)
      throws SqlSyntaxException {
    return new SqlTemplateParser(source, placeholderSyntax).parseStatement();
  }

  /**
   * Returns the indexes of the parameters that were written as quoted text, or null if none was.
   */
  @Nullable List<Integer> findQuotedIndexes() {
    List<Integer> indexes =
        IntStream.range(0, parameters.size())
            .filter(index -> parameters.get(index) instanceof QuotedParameter)
            .boxed()
            .toList();
    return indexes.isEmpty() ? null : indexes;
  }
}
