package io.orderflow.engine.workflow.wftk;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.SqlInput;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data item that is backed by a table row. Its table and key are configured in the SQL worker,
 * not in the workflow.
 */
record DatabaseRecord(String name, String database, SourcePosition position) {
  VariablePath getPath() {
    return VariablePath.of(name);
  }

  /** Creates a job that reads {@code columns}, or all columns if that is null. */
  Action.Job createReadJob(@Nullable List<String> columns) {
    return BuiltinJobs.createDatabaseJob(
        name,
        List.of(new OptionalPathExpression(getPath())),
        values -> new SqlInput.ReadRecord(database, name, values.get(0), columns),
        getPath());
  }

  /**
   * Creates a job that updates {@code column} and assigns the stored value to the record's field.
   */
  Action.Job createColumnWriteJob(String column, Expression value) {
    return BuiltinJobs.createDatabaseJob(
        name + "." + column,
        List.of(new OptionalPathExpression(getPath()), value),
        values ->
            new SqlInput.WriteRecord(
                database,
                name,
                values.get(0),
                Json.createObject().set(column, values.get(1)),
                column),
        getPath().appendField(column));
  }

  /**
   * Creates a job that updates the columns in the object at {@code changesPath}, and writes the
   * stored values back there.
   */
  Action.Job createChangesWriteJob(VariablePath changesPath) {
    return BuiltinJobs.createDatabaseJob(
        name,
        List.of(new OptionalPathExpression(getPath()), new OptionalPathExpression(changesPath)),
        values -> new SqlInput.WriteRecord(database, name, values.get(0), values.get(1), null),
        changesPath);
  }
}
