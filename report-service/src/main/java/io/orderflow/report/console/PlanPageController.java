package io.orderflow.report.console;

import io.orderflow.common.http.PlanReport;
import io.orderflow.report.analytics.PlanReportService;
import io.orderflow.report.error.ApiException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** Serves the daily plan page. */
@Controller
class PlanPageController {
  private final PlanReportService planReportService;

  PlanPageController(PlanReportService planReportService) {
    this.planReportService = planReportService;
  }

  /**
   * Shows the plan of {@code day}. {@code after} is a row offset that applies to all three lists.
   */
  @GetMapping("/plan")
  String showPlan(
      @RequestParam @Nullable LocalDate day,
      @RequestParam(defaultValue = "0") int after,
      Model model) {
    int pageSize = RequestViewHelper.PAGE_SIZE;
    PlanReport plan =
        ApiException.translateIllegalArgument(
            () -> planReportService.getPlanReport(day, after, pageSize + 1));
    List<PlanReport.Row> rows = plan.rows().stream().skip(after).toList();
    boolean hasNextPage =
        Stream.of(rows, plan.scheduled(), plan.carriedOver())
            .anyMatch(list -> list.size() > pageSize);
    model
        .addAttribute("day", plan.day())
        .addAttribute("rows", rows.stream().limit(pageSize).toList())
        .addAttribute("scheduled", plan.scheduled().stream().limit(pageSize).toList())
        .addAttribute("carriedOver", plan.carriedOver().stream().limit(pageSize).toList())
        .addAttribute("nextOffset", hasNextPage ? after + pageSize : null);
    return "plan";
  }
}
