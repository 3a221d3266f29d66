package io.orderflow.report.api;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.common.http.DurationReport;
import io.orderflow.common.http.OpenOrderReport;
import io.orderflow.common.http.PlanReport;
import io.orderflow.report.analytics.DurationQuery;
import io.orderflow.report.analytics.DurationReportService;
import io.orderflow.report.analytics.OpenOrderQuery;
import io.orderflow.report.analytics.OpenOrderReportService;
import io.orderflow.report.analytics.PlanReportService;
import io.orderflow.report.error.ApiException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Serves the reports that {@code orderflow report} prints. */
@RestController
@RequestMapping("/api/reports")
@Tag(name = "report-api")
class ReportController {
  private static final int DEFAULT_LIMIT = 1000;

  /** The query parameters of the running and suspended order reports. */
  record OpenOrderParameters(
      @Parameter(description = "A kind of step, or 'all'; 'sync' if no job is given")
          @Nullable String kind,
      @Nullable String job,
      @Nullable String workflow,
      @Parameter(description = "Marks rows this far over the average; 10 if absent")
          @Nullable Double warnPercent,
      @Nullable Integer offset,
      @Nullable Integer limit) {
    OpenOrderQuery toQuery() {
      return new OpenOrderQuery(
          kind,
          job,
          workflow,
          requireNonNullElse(warnPercent, OpenOrderQuery.DEFAULT_WARN_PERCENT),
          requireNonNullElse(offset, 0),
          requireNonNullElse(limit, DEFAULT_LIMIT));
    }
  }

  private final DurationReportService durationReportService;
  private final OpenOrderReportService openOrderReportService;
  private final PlanReportService planReportService;

  ReportController(
      DurationReportService durationReportService,
      OpenOrderReportService openOrderReportService,
      PlanReportService planReportService) {
    this.durationReportService = durationReportService;
    this.openOrderReportService = openOrderReportService;
    this.planReportService = planReportService;
  }

  @Operation(
      operationId = "durations",
      summary = "Durations of a workflow; 'step' and 'order' name one, or '*' for each")
  @GetMapping("/durations")
  DurationReport getDurationReport(
      @RequestParam String workflow,
      @RequestParam @Nullable String step,
      @RequestParam @Nullable String order,
      @RequestParam @Nullable Instant from,
      @RequestParam @Nullable Instant to,
      @RequestParam @Nullable String after,
      @RequestParam(defaultValue = "" + DEFAULT_LIMIT) int limit) {
    return ApiException.translateIllegalArgument(() ->
        durationReportService.getDurationReport(
            new DurationQuery(workflow, step, order, from, to, after, limit)));
  }

  @Operation(
      operationId = "running",
      summary = "The open steps of running orders, furthest over their average first")
  @GetMapping("/running")
  OpenOrderReport getRunningReport(@ParameterObject OpenOrderParameters parameters) {
    return ApiException.translateIllegalArgument(
        () -> openOrderReportService.getRunningReport(parameters.toQuery()));
  }

  @Operation(
      operationId = "suspended",
      summary = "The orders that wait or are suspended, with the reason")
  @GetMapping("/suspended")
  OpenOrderReport getSuspendedReport(@ParameterObject OpenOrderParameters parameters) {
    return ApiException.translateIllegalArgument(
        () -> openOrderReportService.getSuspendedReport(parameters.toQuery()));
  }

  @Operation(operationId = "plan", summary = "The daily plan of a day, or of the current plan day")
  @GetMapping("/plan")
  PlanReport getPlanReport(
      @RequestParam @Nullable LocalDate day,
      @RequestParam(defaultValue = "0") int offset,
      @RequestParam(defaultValue = "" + DEFAULT_LIMIT) int limit) {
    return ApiException.translateIllegalArgument(
        () -> planReportService.getPlanReport(day, offset, limit));
  }
}
