package io.orderflow.report.api;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.report.error.ApiException;
import io.swagger.v3.oas.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** The pagination parameters of a list request. */
record PageRequest(
    @Parameter(description = "The 'next' of the page before") @Nullable String after,
    @Parameter(description = "1 to 1000; 100 if absent") @Nullable Integer limit) {

  int resolveLimit() {
    int pageSize = requireNonNullElse(limit, 100);
    if (pageSize < 1 || pageSize > 1000) {
      throw ApiException.badRequest(
          "The parameter 'limit' is " + pageSize + ", but must be 1 to 1000.");
    }
    return pageSize;
  }
}
