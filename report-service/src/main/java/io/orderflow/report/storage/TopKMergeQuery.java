package io.orderflow.report.storage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.QueryPart;
import org.jooq.Record;
import org.jooq.Result;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Returns a page of the k-way merge of many index ranges, each of which is already sorted. It reads
 * a few rows of each range, and then more of the ranges that may have further rows in the result.
 * The cost depends on the number of ranges and on {@code offset + limit}, not on the total row
 * count.
 */
public final class TopKMergeQuery {
  private static final int GROWTH_FACTOR = 4;

  private static final String CANDIDATES_SQL =
      "select index_range.range_index, matches.* from unnest({0}) as index_range ({1}),"
          + " lateral ({2} limit index_range.row_limit) matches";

  private final DSLContext sql;
  private final Result<?> ranges;
  private final Select<?> rowsInRange;
  private final QueryPart orderBy;

  /**
   * Fetches the ranges. Must run in a transaction.
   *
   * @param rowsInRange selects the sorted rows of one range, which it refers to with {@link
   *     #getRangeColumn}
   * @param orderBy SQL over the columns of {@code rowsInRange}. It must be a total order that
   *     agrees with the order within each range
   */
  public TopKMergeQuery(DSLContext sql, Select<?> ranges, Select<?> rowsInRange, String orderBy) {
    this.sql = sql;
    this.ranges = sql.fetch(ranges);
    this.rowsInRange = rowsInRange;
    this.orderBy = DSL.sql(orderBy);
  }

  /** Returns a reference to {@code column} of the current range, for use in {@code rowsInRange}. */
  public static <T> Field<T> getRangeColumn(Field<T> column) {
    return DSL.field(DSL.name("index_range", column.getName()), column.getDataType());
  }

  /** Returns the hash that the indexes of open runs and steps store instead of {@code names}. */
  @SafeVarargs
  public static Field<Long> hashNames(Field<String>... names) {
    Field<Long> hash = DSL.inline(0L);
    for (Field<String> name : names) {
      hash = DSL.function("hashtextextended", Long.class, name, hash);
    }
    return hash;
  }

  public Result<Record> fetchPage(int offset, int limit) {
    return fetchPageWithExtraRows(null, offset, limit);
  }

  /**
   * Like {@link #fetchPage}, but also merges {@code extraRows}, which must have the same columns
   * and is read in full.
   */
  public Result<Record> fetchPageWithExtraRows(
      @Nullable Select<?> extraRows, int offset, int limit) {
    // The planner estimates from the average range, so it might read and sort all rows of a large
    // one.
    sql.execute("set local enable_sort = off");
    QueryPart candidates = buildCandidateQuery(computeRowLimits((long) offset + limit));
    if (extraRows != null) {
      candidates = DSL.sql("{0} union all select 0, * from ({1}) others", candidates, extraRows);
    }
    List<Field<?>> columns = rowsInRange.getSelect();
    Result<Record> page =
        sql.resultQuery(
                "select {0} from ({1}) candidates order by {2} limit {3} offset {4}",
                toNameList(columns.stream()),
                candidates,
                orderBy,
                DSL.inline(limit),
                DSL.inline(offset))
            .coerce(columns)
            .fetch();
    sql.execute("set local enable_sort to default");
    return page;
  }

  /**
   * Computes how many rows to read from each range to cover the first {@code rowCount} merged rows.
   */
  private long[] computeRowLimits(long rowCount) {
    long[] rowLimits = new long[ranges.size()];
    Arrays.fill(
        rowLimits,
        Math.min(rowCount, 1 + GROWTH_FACTOR * rowCount / Math.max(1, rowLimits.length)));
    boolean needsMoreRows = rowLimits.length > 0 && rowLimits[0] < rowCount;
    while (needsMoreRows) {
      Map<Integer, Long> countsByRange = countRowsByRange(rowLimits, rowCount);
      needsMoreRows = false;
      for (int rangeIndex = 0; rangeIndex < rowLimits.length; rangeIndex++) {
        long contributedCount = countsByRange.getOrDefault(rangeIndex, 0L);
        if (contributedCount == 0) {
          rowLimits[rangeIndex] = 0;
        } else if (contributedCount < rowLimits[rangeIndex]) {
          // More rows from other ranges can only lower this count. The one extra row proves that
          // the range has no more to contribute.
          rowLimits[rangeIndex] = contributedCount + 1;
        } else if (contributedCount < rowCount) {
          rowLimits[rangeIndex] = Math.min(rowCount, GROWTH_FACTOR * contributedCount);
          needsMoreRows = true;
        }
      }
    }
    return rowLimits;
  }

  /** Returns how many of the first {@code rowCount} candidates come from each range. */
  private Map<Integer, Long> countRowsByRange(long[] rowLimits, long rowCount) {
    Field<Integer> rangeIndex = DSL.field("range_index", Integer.class);
    Field<Long> contributedCount = DSL.field("count(*)", Long.class);
    return sql.select(rangeIndex, contributedCount)
        .from(
            "({0} order by {1} limit {2}) top_rows",
            buildCandidateQuery(rowLimits), orderBy, DSL.inline(rowCount))
        .groupBy(rangeIndex)
        .fetchMap(rangeIndex, contributedCount);
  }

  private QueryPart buildCandidateQuery(long[] rowLimits) {
    List<Integer> activeRangeIndexes =
        IntStream.range(0, rowLimits.length)
            .filter(rangeIndex -> rowLimits[rangeIndex] > 0)
            .boxed()
            .toList();
    var arrays = new ArrayList<QueryPart>();
    arrays.add(toSqlArray(activeRangeIndexes.stream(), "integer"));
    arrays.add(
        toSqlArray(activeRangeIndexes.stream().map(rangeIndex -> rowLimits[rangeIndex]), "bigint"));
    for (Field<?> column : ranges.fields()) {
      arrays.add(
          toSqlArray(
              activeRangeIndexes.stream().map(rangeIndex -> ranges.get(rangeIndex).get(column)),
              column.getDataType().getCastTypeName(sql.configuration())));
    }
    QueryPart names = DSL.sql("range_index, row_limit, {0}", toNameList(ranges.fieldStream()));
    return DSL.sql(CANDIDATES_SQL, DSL.list(arrays), names, rowsInRange);
  }

  private static QueryPart toSqlArray(Stream<?> values, String type) {
    String[] strings =
        values.map(value -> value == null ? null : value.toString()).toArray(String[]::new);
    return DSL.sql("{0}::" + type + "[]", DSL.val(strings));
  }

  private static QueryPart toNameList(Stream<Field<?>> columns) {
    return DSL.list(columns.map(Field::getUnqualifiedName).toList());
  }
}
