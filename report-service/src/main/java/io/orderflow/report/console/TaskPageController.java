package io.orderflow.report.console;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.http.OpenTask;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Strings;
import io.orderflow.platform.security.CurrentUser;
import io.orderflow.report.command.TaskAuthorizer;
import io.orderflow.report.query.TaskQueries;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Serves the task list and the task form. Users without a role have access too. */
@Controller
class TaskPageController {
  private final TaskAuthorizer taskAuthorizer;
  private final ConsoleEventSender eventSender;

  TaskPageController(TaskAuthorizer taskAuthorizer, ConsoleEventSender eventSender) {
    this.taskAuthorizer = taskAuthorizer;
    this.eventSender = eventSender;
  }

  @GetMapping("/tasks")
  String listTasks(TaskQueries.Filter filter, @RequestParam @Nullable String after, Model model) {
    model.addAttribute("filter", filter);
    model.addAttribute(
        "tasks",
        taskAuthorizer.listVisibleTasks(
            filter, CurrentUser.getCurrent(), after, RequestViewHelper.PAGE_SIZE));
    return "tasks";
  }

  @GetMapping("/task")
  String showTask(@RequestParam String id, Model model) {
    OpenTask task = taskAuthorizer.getVisibleTask(id, CurrentUser.getCurrent());
    return renderTask(task, TaskForm.createEmpty(task.fields()), null, model);
  }

  @PostMapping("/task/claim")
  String claimTask(
      @RequestParam String id, @RequestParam @Nullable String user, RedirectAttributes redirect) {
    OpenTask task = taskAuthorizer.getVisibleTask(id, CurrentUser.getCurrent());
    var event = new OrderEvent.ClaimTask(task.orderId(), null, id, resolveActor(task, user));
    return sendAndShowTask(event, "The task is yours.", redirect);
  }

  @PostMapping("/task/release")
  String releaseTask(
      @RequestParam String id, @RequestParam @Nullable String user, RedirectAttributes redirect) {
    OpenTask task = taskAuthorizer.getVisibleTask(id, CurrentUser.getCurrent());
    var event = new OrderEvent.ReleaseTask(task.orderId(), null, id, resolveActor(task, user));
    return sendAndShowTask(event, "The task is free for others again.", redirect);
  }

  private String sendAndShowTask(
      OrderEvent.ForTask event, String successMessage, RedirectAttributes redirect) {
    eventSender.sendEvent(event, successMessage).addToRedirect(redirect);
    redirect.addAttribute("id", event.taskId());
    return "redirect:/task";
  }

  /**
   * Completes the task. If the input is invalid or rejected, shows the form again with the
   * submitted values.
   */
  @PostMapping("/task/complete")
  String completeTask(
      @RequestParam String id,
      @RequestParam Map<String, String> parameters,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    OpenTask task = taskAuthorizer.getVisibleTask(id, CurrentUser.getCurrent());
    TaskForm form = TaskForm.fromParameters(task.fields(), parameters);
    String actor = resolveActor(task, parameters.get("user"));
    FlashMessage flashMessage =
        form.hasErrors()
            ? FlashMessage.failure("The task is still open. Correct the marked fields.")
            : eventSender.sendEvent(
                new OrderEvent.CompleteTask(task.orderId(), null, id, actor, form.toVariables()),
                "Completed " + Strings.quote(task.label()) + ".");
    if (flashMessage.isFailure()) {
      response.setStatus(HttpStatus.UNPROCESSABLE_CONTENT.value());
      model.addAttribute("flashMessage", flashMessage);
      return renderTask(task, form, actor, model);
    }
    flashMessage.addToRedirect(redirect);
    return "redirect:/tasks";
  }

  private String renderTask(
      OpenTask task, TaskForm form, @Nullable String submittedUser, Model model) {
    String actor = resolveActor(task, submittedUser);
    String assignee = getAssignee(task);
    model.addAttribute("task", task);
    model.addAttribute("data", task.data() == null ? null : DataTableModel.of(task.data()));
    model.addAttribute("form", form);
    model.addAttribute("actor", actor);
    model.addAttribute(
        "canHandle",
        (!CurrentUser.getCurrent().loggedIn() || assignee == null || assignee.equals(actor))
            && taskAuthorizer.canHandleTask(
                task.taskId(), task.orderId(), CurrentUser.getCurrent()));
    return "task";
  }

  /**
   * Returns the user to act as: the logged-in user or, without a login, {@code submittedUser},
   * which defaults to the task's assignee.
   */
  private static String resolveActor(OpenTask task, @Nullable String submittedUser) {
    CurrentUser user = CurrentUser.getCurrent();
    if (user.loggedIn()) {
      return user.name();
    }
    return submittedUser == null || submittedUser.isBlank()
        ? requireNonNullElse(getAssignee(task), user.name())
        : submittedUser;
  }

  private static @Nullable String getAssignee(OpenTask task) {
    return task.agent() != null ? task.agent() : task.claimedBy();
  }
}
