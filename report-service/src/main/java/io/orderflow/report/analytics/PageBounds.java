package io.orderflow.report.analytics;

/** Validates the {@code offset} and {@code limit} of a report page. */
final class PageBounds {
  private static final int MAX_LIMIT = 10_000;

  private PageBounds() {}

  static void validateBounds(int offset, int limit) {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new IllegalArgumentException(
          "limit is " + limit + ", but must be from 1 to " + MAX_LIMIT + ".");
    }
    if (offset < 0) {
      throw new IllegalArgumentException("offset is " + offset + ", but must be 0 or more.");
    }
  }
}
