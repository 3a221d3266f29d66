package io.orderflow.report.storage;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jooq.Field;
import org.jooq.Table;

/** Builds SQL statements that delete or upsert many rows by primary key. */
public final class BulkSql {
  private static final Map<Class<?>, String> SQL_TYPES =
      Map.of(Long.class, "bigint", Instant.class, "timestamptz", LocalDate.class, "date");

  private BulkSql() {}

  /**
   * Builds a delete with one array parameter for each key column. It looks up each key separately,
   * because a join would scan the whole table when stale statistics report it as empty.
   */
  public static String buildDelete(Table<?> table) {
    List<? extends Field<?>> keyColumns = requireNonNull(table.getPrimaryKey()).getFields();
    return """
    delete from %1$s where ctid = any (array(
      select (select ctid from %1$s where (%2$s) = (%3$s)) from unnest(%4$s) as requested (%2$s)))\
    """
        .formatted(
            table.getName(),
            joinFields(keyColumns, Field::getName),
            joinFields(keyColumns, field -> "requested." + field.getName()),
            joinFields(keyColumns, BulkSql::formatArrayParameter));
  }

  /**
   * Builds an upsert with one array parameter for each column. It adds to the non-key columns,
   * except for {@code maxColumns}, which keep the larger value.
   */
  public static String buildAdditiveUpsert(Table<?> table, Set<Field<Long>> maxColumns) {
    List<? extends Field<?>> keyColumns = requireNonNull(table.getPrimaryKey()).getFields();
    return "insert into %s as existing select * from unnest(%s) on conflict (%s) do update set %s"
        .formatted(
            table.getName(),
            joinFields(List.of(table.fields()), BulkSql::formatArrayParameter),
            joinFields(keyColumns, Field::getName),
            joinFields(
                table.fieldStream().filter(field -> !keyColumns.contains(field)).toList(),
                field ->
                    maxColumns.contains(field)
                        ? "%1$s = greatest(existing.%1$s, excluded.%1$s)".formatted(field.getName())
                        : "%1$s = existing.%1$s + excluded.%1$s".formatted(field.getName())));
  }

  private static String formatArrayParameter(Field<?> field) {
    return "?::" + SQL_TYPES.getOrDefault(field.getType(), "text") + "[]";
  }

  private static String joinFields(
      List<? extends Field<?>> fields, Function<Field<?>, String> formatter) {
    return fields.stream().map(formatter).collect(Collectors.joining(", "));
  }
}
