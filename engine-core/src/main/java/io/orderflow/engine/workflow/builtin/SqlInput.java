package io.orderflow.engine.workflow.builtin;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The {@code input} of a request on the SQL queue. It names a datasource and contains no
 * credentials.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "operation")
@JsonSubTypes({
  @JsonSubTypes.Type(value = SqlInput.Statement.class, name = "statement"),
  @JsonSubTypes.Type(value = SqlInput.ReadRecord.class, name = "read-record"),
  @JsonSubTypes.Type(value = SqlInput.WriteRecord.class, name = "write-record")
})
public sealed interface SqlInput {
  String datasource();

  /**
   * Runs JDBC text.
   *
   * @param orDefault whether {@code default} replaces the datasource if it is the only one
   * @param quotedIndexes the indexes of the {@code parameters} that were written as quoted SQL
   *     literals; null if there are none
   */
  record Statement(
      String datasource,
      boolean orDefault,
      String sql,
      List<JsonNode> parameters,
      ResultShape as,
      @Nullable List<Integer> quotedIndexes)
      implements SqlInput {
    /** Creates a statement without quoted parameters. */
    public Statement(
        String datasource,
        boolean orDefault,
        String sql,
        List<JsonNode> parameters,
        ResultShape as) {
      this(datasource, orDefault, sql, parameters, as, null);
    }
  }

  /**
   * Reads the row of a wftk record. The result is {@code known} with the columns added.
   *
   * @param known the record's fields in the order's variables, including the key
   * @param columns null for all columns
   */
  record ReadRecord(String datasource, String name, JsonNode known, @Nullable List<String> columns)
      implements SqlInput {}

  /**
   * Updates the row of a wftk record. The result is the stored value of {@code field} or, if that
   * is null, the stored values of the changed columns.
   */
  record WriteRecord(
      String datasource, String name, JsonNode known, JsonNode changes, @Nullable String field)
      implements SqlInput {}
}
