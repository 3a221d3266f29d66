package io.orderflow.report.query;

import static io.orderflow.report.jooq.Tables.OPEN_RUNS;
import static io.orderflow.report.jooq.Tables.PLAN_COUNTS;
import static io.orderflow.report.jooq.Tables.REPORT_STEP_DURATIONS;
import static io.orderflow.report.jooq.Tables.REPORT_WORKFLOW_DURATIONS;
import static java.util.Objects.requireNonNullElse;
import static org.jooq.impl.DSL.inline;

import io.orderflow.common.http.Page;
import io.orderflow.common.message.Strings;
import io.orderflow.report.definition.WorkflowOutlineCache;
import io.orderflow.report.error.ApiException;
import io.orderflow.report.storage.SqlValueSanitizer;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.Records;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Queries workflows with their run counts and durations. */
@Component
public class WorkflowQueries {
  /** The number of open runs in each state. */
  @Schema(name = "io.orderflow.report.lookup.WorkflowQueries.OpenRuns")
  public record OpenRuns(long scheduled, long running, long suspended, long terminating) {
    static final OpenRuns ZERO = new OpenRuns(0, 0, 0, 0);

    OpenRuns plus(OpenRuns other) {
      return new OpenRuns(
          scheduled + other.scheduled,
          running + other.running,
          suspended + other.suspended,
          terminating + other.terminating);
    }
  }

  /**
   * The summary of one workflow.
   *
   * @param version the active version; null if the workflow is not deployed
   */
  @Schema(name = "io.orderflow.report.lookup.WorkflowQueries.WorkflowSummary")
  public record WorkflowSummary(
      String name,
      @Nullable String version,
      OpenRuns open,
      long completed,
      @Nullable BigDecimal averageMs) {}

  /** The duration statistics of a step's completed executions. */
  public record StepDurations(String step, long runs, BigDecimal averageMs, long maxMs) {}

  private final DSLContext sql;
  private final WorkflowOutlineCache outlineCache;

  WorkflowQueries(DSLContext sql, WorkflowOutlineCache outlineCache) {
    this.sql = sql;
    this.outlineCache = outlineCache;
  }

  /**
   * Lists the workflows that are deployed or have open runs, sorted by name. {@code after} is the
   * last name of the previous page.
   */
  public Page<WorkflowSummary> listWorkflows(
      @Nullable String nameFilter, @Nullable String after, int limit) {
    Map<String, OpenRuns> openRunsByWorkflow = countOpenRunsByWorkflow(null);
    String normalizedFilter = requireNonNullElse(nameFilter, "").strip().toLowerCase(Locale.ROOT);
    List<String> names =
        Stream.concat(
                outlineCache.getActiveVersions().keySet().stream(),
                openRunsByWorkflow.keySet().stream())
            .distinct()
            .filter(name -> name.toLowerCase(Locale.ROOT).contains(normalizedFilter))
            .filter(name -> after == null || name.compareTo(after) > 0)
            .sorted()
            .limit(limit + 1L)
            .toList();
    return Page.of(fetchSummaries(names, openRunsByWorkflow), limit, WorkflowSummary::name);
  }

  public WorkflowSummary getSummary(String name) {
    WorkflowSummary summary =
        fetchSummaries(List.of(name), countOpenRunsByWorkflow(name)).getFirst();
    if (summary.version() == null
        && !sql.fetchExists(
            PLAN_COUNTS, ColumnMappers.equalsIfPresent(PLAN_COUNTS.WORKFLOW, name))) {
      throw ApiException.notFound("There is no workflow " + Strings.quote(name) + ".");
    }
    return summary;
  }

  public OpenRuns countAllOpenRuns() {
    return countOpenRunsByWorkflow(null).values().stream().reduce(OpenRuns.ZERO, OpenRuns::plus);
  }

  /** Returns the duration statistics of each step, highest average first. */
  public List<StepDurations> getStepDurations(String workflow) {
    var steps = REPORT_STEP_DURATIONS;
    return sql.select(steps.STEP, steps.RUNS, steps.AVG_MS, steps.MAX_MS)
        .from(steps)
        .where(ColumnMappers.equalsIfPresent(steps.WORKFLOW, workflow))
        .orderBy(steps.AVG_MS.desc(), steps.STEP)
        .fetch(Records.mapping(StepDurations::new));
  }

  private List<WorkflowSummary> fetchSummaries(
      List<String> names, Map<String, OpenRuns> openRunsByWorkflow) {
    var view = REPORT_WORKFLOW_DURATIONS;
    var durations =
        sql.select(view.WORKFLOW, view.RUNS, view.AVG_MS)
            .from(view)
            .where(view.WORKFLOW.in(names.stream().map(SqlValueSanitizer::sanitizeKey).toList()))
            .fetchMap(view.WORKFLOW);
    var summaries = new ArrayList<WorkflowSummary>();
    for (String name : names) {
      var durationRow = durations.get(SqlValueSanitizer.sanitizeKey(name));
      summaries.add(
          new WorkflowSummary(
              name,
              outlineCache.getActiveVersions().get(name),
              openRunsByWorkflow.getOrDefault(SqlValueSanitizer.sanitizeKey(name), OpenRuns.ZERO),
              durationRow == null ? 0 : durationRow.value2(),
              durationRow == null ? null : durationRow.value3()));
    }
    return summaries;
  }

  private Map<String, OpenRuns> countOpenRunsByWorkflow(@Nullable String workflow) {
    // PLAN_COUNTS counts a suspended run twice: as suspended, and as scheduled or running.
    // It counts a terminating run as running too.
    Map<String, Integer> suspendedBeforeStartByWorkflow =
        sql.select(OPEN_RUNS.WORKFLOW, DSL.count())
            .from(OPEN_RUNS)
            .where(OPEN_RUNS.STATE.eq(inline("suspended")), OPEN_RUNS.START_TIME.isNull())
            .and(ColumnMappers.equalsIfPresent(OPEN_RUNS.WORKFLOW, workflow))
            .groupBy(OPEN_RUNS.WORKFLOW)
            .fetchMap(OPEN_RUNS.WORKFLOW, DSL.count());
    return sql.select(
            PLAN_COUNTS.WORKFLOW,
            ColumnMappers.sumOrZero(PLAN_COUNTS.SCHEDULED),
            ColumnMappers.sumOrZero(PLAN_COUNTS.RUNNING),
            ColumnMappers.sumOrZero(PLAN_COUNTS.SUSPENDED),
            ColumnMappers.sumOrZero(PLAN_COUNTS.TERMINATING))
        .from(PLAN_COUNTS)
        .where(ColumnMappers.equalsIfPresent(PLAN_COUNTS.WORKFLOW, workflow))
        .and(PLAN_COUNTS.SCHEDULED.gt(0L).or(PLAN_COUNTS.RUNNING.gt(0L)))
        .groupBy(PLAN_COUNTS.WORKFLOW)
        .fetch()
        .intoMap(
            PLAN_COUNTS.WORKFLOW,
            row -> {
              int suspendedBeforeStart =
                  suspendedBeforeStartByWorkflow.getOrDefault(row.value1(), 0);
              return new OpenRuns(
                  row.value2() - suspendedBeforeStart,
                  row.value3() - (row.value4() - suspendedBeforeStart) - row.value5(),
                  row.value4(),
                  row.value5());
            });
  }
}
