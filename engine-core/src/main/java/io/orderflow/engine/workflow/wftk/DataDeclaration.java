package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.TaskField;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.builtin.BuiltinJobs;
import io.orderflow.engine.workflow.builtin.SqlStatement;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import org.jspecify.annotations.Nullable;

/**
 * A parsed {@code <data>} element.
 *
 * @param database the datasource of a record or query
 * @param sql the statement of a query
 * @param value the value to assign, converted to {@code type}
 */
record DataDeclaration(
    SourcePosition position,
    VariablePath path,
    Kind kind,
    TaskField.Type type,
    boolean readOnly,
    String database,
    @Nullable SqlStatement sql,
    @Nullable Expression value) {

  enum Kind {
    /** A variable or a field. */
    PLAIN,
    /** A row of a table. */
    RECORD,
    /** A query that runs once, where it is declared. */
    QUERY,
    /** A query that runs again before each use. */
    LIVE_QUERY
  }

  Action.Job createQueryJob() {
    return BuiltinJobs.createWftkQueryJob(requireNonNull(sql), database, path);
  }
}
