package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.OPEN_TASKS;
import static java.util.Objects.requireNonNullElse;
import static org.jooq.impl.DSL.noCondition;

import io.orderflow.common.http.OpenTask;
import io.orderflow.common.http.Page;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.TaskField;
import io.orderflow.report.storage.SqlValueSanitizer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Record;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries open tasks. */
@Component
public class TaskQueries {
  /**
   * Selects the tasks to list.
   *
   * @param agent matches the agent or the claimant
   */
  public record Filter(@Nullable String role, @Nullable String agent, @Nullable String order) {
    public Filter {
      role = ColumnMappers.emptyToNull(role);
      agent = ColumnMappers.emptyToNull(agent);
      order = ColumnMappers.emptyToNull(order);
    }
  }

  /**
   * A user, who owns the tasks assigned to or claimed by {@code name}, and the unassigned,
   * unclaimed tasks of {@code roles}.
   */
  public record Owner(String name, Set<String> roles) {}

  private final DSLContext sql;

  TaskQueries(DSLContext sql) {
    this.sql = sql;
  }

  /**
   * Lists the matching tasks, oldest first. A non-null {@code owner} restricts the list to that
   * user's tasks.
   */
  public Page<OpenTask> listTasks(
      Filter filter, @Nullable Owner owner, @Nullable String after, int limit) {
    List<OpenTask> rows =
        sql.selectFrom(OPEN_TASKS)
            .where(
                createOwnerCondition(owner),
                ColumnMappers.equalsIfPresent(OPEN_TASKS.ROLE, filter.role()))
            .and(filter.agent() == null ? noCondition() : createAssigneeCondition(filter.agent()))
            .and(filter.order() == null ? noCondition() : createOrderCondition(filter.order()))
            .and(
                Cursor.toCondition(
                    after,
                    cursor ->
                        DSL.row(OPEN_TASKS.START_TIME, OPEN_TASKS.TASK_ID)
                            .gt(cursor.getInstant(0), cursor.getString(1))))
            .orderBy(OPEN_TASKS.START_TIME, OPEN_TASKS.TASK_ID)
            .limit(limit + 1)
            .fetch(TaskQueries::toOpenTask);
    return Page.of(rows, limit, task -> Cursor.encodeKey(task.since(), task.taskId()));
  }

  public Optional<OpenTask> findTask(String taskId, @Nullable Owner owner) {
    return fetchFirstTask(
        ColumnMappers.equalsIfPresent(OPEN_TASKS.TASK_ID, taskId).and(createOwnerCondition(owner)));
  }

  public Optional<OpenTask> findTaskByStep(String runId, long stepNo) {
    return fetchFirstTask(OPEN_TASKS.RUN_ID.eq(runId).and(OPEN_TASKS.STEP_NO.eq(stepNo)));
  }

  private Optional<OpenTask> fetchFirstTask(Condition condition) {
    return sql.selectFrom(OPEN_TASKS)
        .where(condition)
        .limit(1)
        .fetchOptional(TaskQueries::toOpenTask);
  }

  private static Condition createOwnerCondition(@Nullable Owner owner) {
    if (owner == null) {
      return noCondition();
    }
    return createAssigneeCondition(owner.name())
        .or(
            OPEN_TASKS
                .ROLE
                .in(owner.roles().stream().map(SqlValueSanitizer::sanitizeKey).toList())
                .and(OPEN_TASKS.AGENT.isNull())
                .and(OPEN_TASKS.CLAIMED_BY.isNull()));
  }

  private static Condition createAssigneeCondition(String user) {
    return ColumnMappers.equalsIfPresent(OPEN_TASKS.AGENT, user)
        .or(ColumnMappers.equalsIfPresent(OPEN_TASKS.CLAIMED_BY, user));
  }

  private static Condition createOrderCondition(String orderId) {
    return OPEN_TASKS.RUN_ID.in(
        DSL.select(OPEN_RUNS.RUN_ID)
            .from(OPEN_RUNS)
            .where(ColumnMappers.equalsIfPresent(OPEN_RUNS.ORDER_ID, orderId)));
  }

  private static OpenTask toOpenTask(Record row) {
    String fieldsJson = requireNonNullElse(row.get(OPEN_TASKS.FIELDS), "[]");
    return new OpenTask(
        row.get(OPEN_TASKS.TASK_ID),
        row.get(OPEN_TASKS.ORDER_ID),
        row.get(OPEN_TASKS.WORKFLOW),
        row.get(OPEN_TASKS.STEP),
        requireNonNullElse(row.get(OPEN_TASKS.LABEL), row.get(OPEN_TASKS.STEP)),
        row.get(OPEN_TASKS.ROLE),
        row.get(OPEN_TASKS.AGENT),
        row.get(OPEN_TASKS.CLAIMED_BY),
        row.get(OPEN_TASKS.START_TIME),
        ColumnMappers.parseJson(row.get(OPEN_TASKS.DATA)),
        List.of(Json.MAPPER.readValue(fieldsJson, TaskField[].class)));
  }
}
