package io.orderflow.report.console;

import io.orderflow.report.console.svg.Diagram;
import io.orderflow.report.definition.WorkflowOutlineCache;
import io.orderflow.report.query.ActivityQueries;
import io.orderflow.report.query.StepQueries;
import io.orderflow.report.query.StepQueries.OpenStepCount;
import io.orderflow.report.query.WorkflowQueries;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** Serves the workflow list, the workflow page with its diagram, and the list of open steps. */
@Controller
class WorkflowPageController {
  /** The current order counts and the average duration of one step. */
  record StepMetrics(long running, long waiting, @Nullable BigDecimal averageMs) {
    StepMetrics plus(StepMetrics other) {
      return new StepMetrics(running + other.running, waiting + other.waiting, averageMs);
    }

    public String getCssClass() {
      return waiting > 0 ? "waiting" : running > 0 ? "running" : "";
    }
  }

  private final WorkflowQueries workflowQueries;
  private final StepQueries stepQueries;
  private final ActivityQueries activityQueries;
  private final WorkflowOutlineCache outlineCache;
  private final DisplayFormatter formatter;

  WorkflowPageController(
      WorkflowQueries workflowQueries,
      StepQueries stepQueries,
      ActivityQueries activityQueries,
      WorkflowOutlineCache outlineCache,
      DisplayFormatter formatter) {
    this.workflowQueries = workflowQueries;
    this.stepQueries = stepQueries;
    this.activityQueries = activityQueries;
    this.outlineCache = outlineCache;
    this.formatter = formatter;
  }

  @GetMapping("/workflows")
  String listWorkflows(
      @RequestParam @Nullable String name, @RequestParam @Nullable String after, Model model) {
    model
        .addAttribute("name", name)
        .addAttribute(
            "workflows", workflowQueries.listWorkflows(name, after, RequestViewHelper.PAGE_SIZE));
    return "workflows";
  }

  @GetMapping("/workflow")
  String showWorkflow(
      @RequestParam String name,
      @RequestParam(defaultValue = "HOUR") ChartRange period,
      Model model) {
    model.addAttribute("workflow", workflowQueries.getSummary(name));
    List<OpenStepCount> stepCounts = stepQueries.getOpenStepCounts(name);
    List<WorkflowQueries.StepDurations> durations = workflowQueries.getStepDurations(name);
    var metricsByStep = new HashMap<String, StepMetrics>();
    durations.forEach(stepDurations ->
        metricsByStep.put(stepDurations.step(), new StepMetrics(0, 0, stepDurations.averageMs())));
    for (OpenStepCount stepCount : stepCounts) {
      long waitingCount = stepCount.isWaiting() ? stepCount.count() : 0;
      metricsByStep.merge(
          stepCount.step(),
          new StepMetrics(stepCount.count() - waitingCount, waitingCount, null),
          StepMetrics::plus);
    }
    model
        .addAttribute("diagram", outlineCache.findActiveOutline(name).map(Diagram::of).orElse(null))
        .addAttribute("metricsByStep", metricsByStep)
        .addAttribute(
            "slowestSteps", durations.stream().limit(RequestViewHelper.PAGE_SIZE).toList())
        .addAttribute(
            "waitingCount", OverviewPageController.sumCounts(stepCounts, OpenStepCount::isWaiting))
        .addAttribute("activity", ActivityChartModel.of(activityQueries, name, period, formatter));
    return "workflow";
  }

  @GetMapping("/steps")
  String listOpenSteps(
      StepQueries.Filter filter, @RequestParam @Nullable String after, Model model) {
    model
        .addAttribute("filter", filter)
        .addAttribute(
            "steps", stepQueries.listOpenSteps(filter, after, RequestViewHelper.PAGE_SIZE));
    return "steps";
  }
}
