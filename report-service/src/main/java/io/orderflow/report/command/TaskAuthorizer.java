package io.orderflow.report.command;

import io.orderflow.common.http.OpenTask;
import io.orderflow.common.http.Page;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.platform.security.CurrentUser;
import io.orderflow.report.error.ApiException;
import io.orderflow.report.query.TaskQueries;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Decides which tasks a user may see and handle. Viewers see all tasks, and operators may handle
 * any task that the engine permits. Other users see and handle only their own.
 */
@Component
public final class TaskAuthorizer {
  private final TaskQueries taskQueries;

  TaskAuthorizer(TaskQueries taskQueries) {
    this.taskQueries = taskQueries;
  }

  public Page<OpenTask> listVisibleTasks(
      TaskQueries.Filter filter, CurrentUser user, @Nullable String after, int limit) {
    return taskQueries.listTasks(filter, user.isViewer() ? null : toOwner(user), after, limit);
  }

  /**
   * Returns the open task {@code taskId}. A task that {@code user} may not see gives the same 404
   * error as one that does not exist.
   */
  public OpenTask getVisibleTask(String taskId, CurrentUser user) {
    return taskQueries
        .findTask(taskId, user.isViewer() ? null : toOwner(user))
        .orElseThrow(() ->
            ApiException.notFound(
                "You have no open task %s. It may have been completed or cancelled."
                    .formatted(Strings.quote(taskId))));
  }

  /** Returns why {@code user} may not send {@code event}, or null if it is allowed. */
  @Nullable String findDenialReason(OrderEvent.ForTask event, CurrentUser user) {
    if (user.loggedIn() && !event.user().equals(user.name())) {
      return "You are logged in as %s, and cannot act as %s."
          .formatted(Strings.quote(user.name()), Strings.quote(event.user()));
    }
    return canHandleTask(event.taskId(), event.orderId(), user)
        ? null
        : "You have no open task %s in this order.".formatted(Strings.quote(event.taskId()));
  }

  public boolean canHandleTask(String taskId, String orderId, CurrentUser user) {
    return user.isOperator()
        || taskQueries
            .findTask(taskId, toOwner(user))
            .filter(task -> task.orderId().equals(orderId))
            .isPresent();
  }

  private static TaskQueries.Owner toOwner(CurrentUser user) {
    return new TaskQueries.Owner(user.name(), user.roles());
  }
}
