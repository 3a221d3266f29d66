package io.orderflow.report.api;

import io.orderflow.common.http.OpenTask;
import io.orderflow.common.http.Page;
import io.orderflow.platform.security.CurrentUser;
import io.orderflow.report.command.TaskAuthorizer;
import io.orderflow.report.query.TaskQueries;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Serves the open tasks. */
@RestController
@RequestMapping("/api")
@Tag(name = "order-api")
class TaskController {

  private final TaskAuthorizer taskAuthorizer;

  TaskController(TaskAuthorizer taskAuthorizer) {
    this.taskAuthorizer = taskAuthorizer;
  }

  @Operation(
      operationId = "tasks",
      summary = "Open tasks, oldest first; without the role viewer, only one's own")
  @GetMapping("/tasks")
  Page<OpenTask> listTasks(
      @ParameterObject TaskQueries.Filter filter, @ParameterObject PageRequest pageRequest) {
    return taskAuthorizer.listVisibleTasks(
        filter, CurrentUser.getCurrent(), pageRequest.after(), pageRequest.resolveLimit());
  }

  @Operation(operationId = "task", summary = "One open task")
  @GetMapping("/task")
  OpenTask getTask(@RequestParam String id) {
    return taskAuthorizer.getVisibleTask(id, CurrentUser.getCurrent());
  }
}
