package io.orderflow.report.api;

import io.orderflow.common.http.Page;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.WorkflowOutline;
import io.orderflow.report.definition.WorkflowOutlineCache;
import io.orderflow.report.error.ApiException;
import io.orderflow.report.query.WorkflowQueries;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Serves the deployed workflows. */
@RestController
@RequestMapping("/api")
@Tag(name = "engine-api")
class WorkflowController {
  private final WorkflowQueries workflowQueries;
  private final WorkflowOutlineCache outlineCache;

  WorkflowController(WorkflowQueries workflowQueries, WorkflowOutlineCache outlineCache) {
    this.workflowQueries = workflowQueries;
    this.outlineCache = outlineCache;
  }

  @Operation(
      operationId = "workflows",
      summary = "The workflows that are deployed or have open runs")
  @GetMapping("/workflows")
  Page<WorkflowQueries.WorkflowSummary> listWorkflows(@ParameterObject PageRequest pageRequest) {
    return workflowQueries.listWorkflows(null, pageRequest.after(), pageRequest.resolveLimit());
  }

  @Operation(operationId = "workflow", summary = "The steps of a workflow's active version")
  @GetMapping("/workflow")
  WorkflowOutline getWorkflow(@RequestParam String name) {
    return outlineCache
        .findActiveOutline(name)
        .orElseThrow(
            () -> ApiException.notFound("No workflow " + Strings.quote(name) + " is deployed."));
  }
}
