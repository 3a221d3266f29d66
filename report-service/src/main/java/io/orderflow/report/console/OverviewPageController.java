package io.orderflow.report.console;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Transition;
import io.orderflow.platform.security.CurrentUser;
import io.orderflow.report.client.LatecomerSummaryCache;
import io.orderflow.report.query.ActivityQueries;
import io.orderflow.report.query.JobQueries;
import io.orderflow.report.query.OrderSearch;
import io.orderflow.report.query.RejectionQueries;
import io.orderflow.report.query.StepQueries;
import io.orderflow.report.query.StepQueries.OpenStepCount;
import io.orderflow.report.query.WorkflowQueries;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** Serves the overview page, with current activity and blocked orders, and the rejection list. */
@Controller
class OverviewPageController {
  private static final int ROWS_PER_PANEL = 5;

  private final WorkflowQueries workflowQueries;
  private final StepQueries stepQueries;
  private final JobQueries jobQueries;
  private final OrderSearch orderSearch;
  private final RejectionQueries rejectionQueries;
  private final ActivityQueries activityQueries;
  private final LatecomerSummaryCache latecomerSummaryCache;
  private final HealthIndicator ingestHealthIndicator;
  private final HealthIndicator gapHealthIndicator;
  private final DisplayFormatter formatter;

  OverviewPageController(
      WorkflowQueries workflowQueries,
      StepQueries stepQueries,
      JobQueries jobQueries,
      OrderSearch orderSearch,
      RejectionQueries rejectionQueries,
      ActivityQueries activityQueries,
      LatecomerSummaryCache latecomerSummaryCache,
      @Qualifier("ingestHealthIndicator") HealthIndicator ingestHealthIndicator,
      @Qualifier("transitionGaps") HealthIndicator gapHealthIndicator,
      DisplayFormatter formatter) {
    this.gapHealthIndicator = gapHealthIndicator;
    this.workflowQueries = workflowQueries;
    this.stepQueries = stepQueries;
    this.jobQueries = jobQueries;
    this.orderSearch = orderSearch;
    this.rejectionQueries = rejectionQueries;
    this.activityQueries = activityQueries;
    this.latecomerSummaryCache = latecomerSummaryCache;
    this.ingestHealthIndicator = ingestHealthIndicator;
    this.formatter = formatter;
  }

  /**
   * Shows the overview. Every login lands here, so users without the viewer role are redirected to
   * {@code /tasks}.
   */
  @GetMapping("/")
  String showOverview(@RequestParam(defaultValue = "HOUR") ChartRange period, Model model) {
    if (!CurrentUser.getCurrent().isViewer()) {
      return "redirect:/tasks";
    }
    List<OpenStepCount> stepCounts = stepQueries.getOpenStepCounts(null);
    model
        .addAttribute("openRuns", workflowQueries.countAllOpenRuns())
        .addAttribute("waitingCount", sumCounts(stepCounts, OpenStepCount::isWaiting))
        .addAttribute(
            "openTaskCount",
            sumCounts(
                stepCounts,
                stepCount ->
                    stepCount.kind().equals(StepKind.TASK.getWireName()) && !stepCount.isWaiting()))
        .addAttribute(
            "waitingSteps",
            stepCounts.stream()
                .filter(OverviewPageController::isListedByStep)
                .limit(ROWS_PER_PANEL)
                .toList())
        .addAttribute("stoppedJobs", jobQueries.listStoppedJobs(null, ROWS_PER_PANEL).items())
        .addAttribute("ingestError", getDetails(ingestHealthIndicator).get("problem"))
        .addAttribute("gaps", getDetails(gapHealthIndicator).getOrDefault("gaps", List.of()))
        .addAttribute("latecomers", latecomerSummaryCache.getSummary())
        .addAttribute("activity", ActivityChartModel.of(activityQueries, null, period, formatter))
        .addAttribute("rejections", rejectionQueries.listRejections(null, ROWS_PER_PANEL).items())
        .addAttribute(
            "failures",
            orderSearch
                .searchRuns(new OrderSearch.Filter(null, null, "failed"), null, ROWS_PER_PANEL)
                .items());
    return "overview";
  }

  @GetMapping("/rejections")
  String showRejections(@RequestParam @Nullable String after, Model model) {
    model.addAttribute(
        "rejections", rejectionQueries.listRejections(after, RequestViewHelper.PAGE_SIZE));
    return "rejections";
  }

  static long sumCounts(List<OpenStepCount> stepCounts, Predicate<OpenStepCount> filter) {
    return stepCounts.stream().filter(filter).mapToLong(OpenStepCount::count).sum();
  }

  /**
   * Returns whether the orders wait for anything but a stopped job. Stopped jobs are listed by job,
   * not by step.
   */
  private static boolean isListedByStep(OpenStepCount stepCount) {
    return stepCount.isWaiting() && !stepCount.reason().equals(Transition.Wait.STOPPED_JOB);
  }

  private static Map<String, Object> getDetails(HealthIndicator indicator) {
    return requireNonNull(indicator.health()).getDetails();
  }
}
