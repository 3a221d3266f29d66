package io.orderflow.engine.workflow.builtin;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.StepKind;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.RetryPolicy;
import io.orderflow.engine.workflow.VariablePath;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Creates the job actions for the built-in SQL and mail workers. */
public final class BuiltinJobs {
  public static final String SQL = "sql";
  public static final String EMAIL = "email";
  public static final String SQL_QUEUE = "builtin-sql";
  public static final String EMAIL_QUEUE = "builtin-email";
  public static final String DEFAULT_DATASOURCE = "default";

  public static final String SQL_UNAVAILABLE = "sql-unavailable";
  public static final String SQL_CONFLICT = "sql-conflict";
  public static final String MAIL_UNAVAILABLE = "mail-unavailable";

  /**
   * The policy of a built-in step without {@code retry}. It retries outages and SQL conflicts
   * indefinitely, and no other failures.
   */
  public static final RetryPolicy DEFAULT_RETRY_POLICY =
      new RetryPolicy(
          Integer.MAX_VALUE,
          Duration.ofSeconds(1),
          2,
          Duration.ofMinutes(1),
          Set.of(SQL_UNAVAILABLE, SQL_CONFLICT, MAIL_UNAVAILABLE),
          0);

  private BuiltinJobs() {}

  /**
   * Creates a job that runs {@code statement} on exactly {@code datasource}. If {@code into} is
   * null, the result is discarded.
   */
  public static Action.Job createSqlJob(
      SqlStatement statement,
      String datasource,
      ResultShape resultShape,
      @Nullable VariablePath into) {
    return createStatementJob(
        statement, datasource, false, into == null ? ResultShape.NONE : resultShape, into);
  }

  /**
   * Creates a job for a wftk query. If {@code default} is the only datasource, it is used for any
   * {@code database} name.
   */
  public static Action.Job createWftkQueryJob(
      SqlStatement statement, String database, VariablePath into) {
    return createStatementJob(statement, database, true, ResultShape.LIST, into);
  }

  /**
   * Creates a job on the SQL queue. {@code inputFactory} builds its input from the values of {@code
   * parts}.
   */
  public static Action.Job createDatabaseJob(
      String source,
      List<Expression> parts,
      Function<List<JsonNode>, SqlInput> inputFactory,
      @Nullable VariablePath into) {
    return new Action.Job(
        StepKind.SQL, SQL, SQL_QUEUE, createInputExpression(source, parts, inputFactory), into);
  }

  /** Creates a job that sends a plain text mail to an address or a list of addresses. */
  public static Action.Job createEmailJob(Expression to, Expression subject, Expression body) {
    return createMailJob(to, false, subject, body);
  }

  /** Creates a job that sends a plain text mail to the addresses configured for {@code role}. */
  public static Action.Job createRoleEmailJob(
      Expression role, Expression subject, Expression body) {
    return createMailJob(role, true, subject, body);
  }

  private static Action.Job createStatementJob(
      SqlStatement statement,
      String datasource,
      boolean fallBackToDefault,
      ResultShape resultShape,
      @Nullable VariablePath into) {
    List<Integer> quotedIndexes = statement.findQuotedIndexes();
    return createDatabaseJob(
        statement.sql(),
        statement.parameters(),
        values ->
            new SqlInput.Statement(
                datasource, fallBackToDefault, statement.sql(), values, resultShape, quotedIndexes),
        into);
  }

  private static Action.Job createMailJob(
      Expression to, boolean toRole, Expression subject, Expression body) {
    Expression input =
        createInputExpression(
            to.source(),
            List.of(to, subject, body),
            values -> new MailInput(values.get(0), toRole, values.get(1), values.get(2)));
    return new Action.Job(StepKind.EMAIL, EMAIL, EMAIL_QUEUE, input, null);
  }

  private static Expression createInputExpression(
      String source, List<Expression> parts, Function<List<JsonNode>, ?> inputFactory) {
    return new CompositeExpression(
        source, parts, values -> Json.MAPPER.valueToTree(inputFactory.apply(values)));
  }
}
