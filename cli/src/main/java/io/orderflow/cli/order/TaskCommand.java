package io.orderflow.cli.order;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.cli.client.ApiRequest;
import io.orderflow.cli.client.ConnectionOptions;
import io.orderflow.cli.terminal.OutputOptions;
import io.orderflow.cli.terminal.Table;
import io.orderflow.common.http.OpenTask;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TaskField;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code orderflow task}. */
@Command(name = "task", description = "Lists, claims and completes people's tasks.")
public final class TaskCommand {

  /** The options that identify the task and the acting user. */
  static final class TaskOptions {
    @Parameters(paramLabel = "TASK_ID", description = "From 'task list'.")
    String taskId;

    @Option(
        names = "--user",
        paramLabel = "NAME",
        description = "Who acts (default: --login, or your account's name).")
    @Nullable String user;

    @Mixin EventOptions eventOptions;

    OpenTask fetchTask() {
      return eventOptions
          .connectionOptions
          .createApiClient()
          .get(new ApiRequest("/api/task").withParameter("id", taskId), OpenTask.class);
    }

    String resolveUser() {
      return requireNonNullElse(user, eventOptions.connectionOptions.getUserName());
    }
  }

  @Command(name = "list", description = "Lists the open tasks, oldest first.")
  void listTasks(
      @Option(names = "--role", paramLabel = "ROLE", description = "Only those of this role.")
          @Nullable String role,
      @Option(
              names = "--agent",
              paramLabel = "NAME",
              description = "Only those given to, or claimed by, this person.")
          @Nullable String agent,
      @Option(names = "--order", paramLabel = "ID", description = "Only those of this order.")
          @Nullable String orderId,
      @Mixin OutputOptions outputOptions,
      @Mixin ConnectionOptions connectionOptions) {
    var request =
        new ApiRequest("/api/tasks")
            .withParameter("role", role)
            .withParameter("agent", agent)
            .withParameter("order", orderId);
    outputOptions.printRows(
        new Table<OpenTask>()
            .addTextColumn("task id", OpenTask::taskId)
            .addTextColumn("order id", OpenTask::orderId)
            .addTextColumn("label", OpenTask::label)
            .addTextColumn("role", OpenTask::role)
            .addTextColumn("agent", OpenTask::agent)
            .addTextColumn("claimed by", OpenTask::claimedBy)
            .addTimeColumn("since", OpenTask::since)
            .addTextColumn(
                "fields",
                task ->
                    task.fields().stream().map(TaskField::name).collect(Collectors.joining(", ")))
            .addTextColumn("data", OpenTask::data),
        connectionOptions.createApiClient().getAllItems(request, OpenTask.class),
        "No task is open.");
  }

  @Command(name = "claim", description = "Takes a task, so that nobody else can complete it.")
  void claimTask(@Mixin TaskOptions taskOptions) {
    OpenTask task = taskOptions.fetchTask();
    taskOptions.eventOptions.sendEvent(
        new OrderEvent.ClaimTask(task.orderId(), null, task.taskId(), taskOptions.resolveUser()),
        formatSuccessMessage("claimed", taskOptions, task));
  }

  @Command(name = "release", description = "Gives a claimed task back.")
  void releaseTask(@Mixin TaskOptions taskOptions) {
    OpenTask task = taskOptions.fetchTask();
    taskOptions.eventOptions.sendEvent(
        new OrderEvent.ReleaseTask(task.orderId(), null, task.taskId(), taskOptions.resolveUser()),
        formatSuccessMessage("released", taskOptions, task));
  }

  @Command(name = "complete", description = "Ends a task, with the values of its fields.")
  void completeTask(@Mixin VariableOptions variableOptions, @Mixin TaskOptions taskOptions) {
    OpenTask task = taskOptions.fetchTask();
    Set<String> textFieldNames =
        task.fields().stream()
            .filter(field -> field.type() == TaskField.Type.TEXT)
            .map(TaskField::name)
            .collect(Collectors.toSet());
    taskOptions.eventOptions.sendEvent(
        new OrderEvent.CompleteTask(
            task.orderId(),
            null,
            task.taskId(),
            taskOptions.resolveUser(),
            variableOptions.parseVariables(textFieldNames)),
        formatSuccessMessage("completed", taskOptions, task));
  }

  private static String formatSuccessMessage(String verb, TaskOptions taskOptions, OpenTask task) {
    return "%s %s %s of order %s."
        .formatted(taskOptions.resolveUser(), verb, Strings.quote(task.label()), task.orderId());
  }
}
