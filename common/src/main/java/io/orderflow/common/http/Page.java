package io.orderflow.common.http;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param next the {@code after} parameter that selects the next page; null on the last page
 */
public record Page<T>(List<T> items, @Nullable String next) {

  /** Creates a page from the {@code rows} of a query that requested {@code limit + 1} rows. */
  public static <T> Page<T> of(List<T> rows, int limit, Function<T, String> cursorExtractor) {
    return rows.size() <= limit
        ? new Page<>(rows, null)
        : new Page<>(rows.subList(0, limit), cursorExtractor.apply(rows.get(limit - 1)));
  }
}
