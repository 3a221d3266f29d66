package io.orderflow.report.analytics;

import io.orderflow.report.storage.SqlValueSanitizer;
import java.math.BigDecimal;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Selects the running or suspended orders to list.
 *
 * @param kind a step kind or {@code all}; defaults to {@code sync}, or to {@code all} if {@code
 *     job} is given
 * @param warnPercent marks the steps that exceed their average by more than this percentage
 */
public record OpenOrderQuery(
    @Nullable String kind,
    @Nullable String job,
    @Nullable String workflow,
    double warnPercent,
    int offset,
    int limit) {
  public static final String ALL_KINDS = "all";
  public static final double DEFAULT_WARN_PERCENT = 10;

  public OpenOrderQuery {
    PageBounds.validateBounds(offset, limit);
    if (!Double.isFinite(warnPercent) || warnPercent < 0) {
      throw new IllegalArgumentException(
          "The warning percentage is " + warnPercent + ", but must be 0 or more.");
    }
    kind = kind != null ? SqlValueSanitizer.sanitizeKey(kind) : job != null ? ALL_KINDS : "sync";
    job = SqlValueSanitizer.sanitizeNullableKey(job);
    workflow = SqlValueSanitizer.sanitizeNullableKey(workflow);
  }

  Condition createStepCondition(Field<String> kindColumn, Field<String> jobColumn) {
    return DSL.and(
        ALL_KINDS.equals(kind) ? DSL.noCondition() : kindColumn.eq(DSL.inline(kind)),
        job == null ? DSL.noCondition() : jobColumn.eq(job));
  }

  Condition createWorkflowCondition(Field<String> column) {
    return workflow == null ? DSL.noCondition() : column.eq(workflow);
  }

  boolean exceedsWarningThreshold(long elapsedMs, @Nullable BigDecimal avgMs) {
    return avgMs != null && elapsedMs * 100.0 > avgMs.doubleValue() * (100 + warnPercent);
  }
}
