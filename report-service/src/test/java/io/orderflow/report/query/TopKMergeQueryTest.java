package io.orderflow.report.query;

import static io.orderflow.common.message.TransitionType.ORDER_RESUMED;
import static io.orderflow.common.message.TransitionType.ORDER_SUSPENDED;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static io.orderflow.report.ingest.ReportDatabase.formatRow;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.http.OpenOrderReport;
import io.orderflow.common.http.Page;
import io.orderflow.common.http.PlanReport;
import io.orderflow.common.http.RunSummary;
import io.orderflow.common.message.Json;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.report.analytics.OpenOrderQuery;
import io.orderflow.report.analytics.OpenOrderReportService;
import io.orderflow.report.analytics.PlanReportService;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;

/** Compares the lists that merge index ranges with plain queries that sort all rows. */
class TopKMergeQueryTest {
  private static final Instant START_TIME = Instant.parse("2020-03-01T00:00:00Z");
  private static final long DAY_MS = 86_400_000;

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  /** Inserts 600 orders, more than half of them in the workflow {@code w0}. */
  @BeforeAll
  static void insertOrders() {
    var random = new Random(1);
    var runs = new ArrayList<TransitionSequenceBuilder>();
    for (int index = 0; index < 600; index++) {
      int workflowIndex = random.nextBoolean() ? 0 : random.nextInt(12);
      var run =
          new TransitionSequenceBuilder(
              "w" + workflowIndex,
              "order-" + index,
              START_TIME.plusSeconds(3_600L * random.nextInt(100)));
      runs.add(run.withVariables(Json.createObject().put("n", index)));
      if (index % 10 == 0) {
        run.scheduleOrder(START_TIME.plusMillis(random.nextInt(5) * DAY_MS));
      } else {
        run.startOrder().startStep("pay", "job");
      }
    }
    DATABASE.writeBatch(runs.toArray(TransitionSequenceBuilder[]::new));
    for (TransitionSequenceBuilder run : runs) {
      if (run.getOpenStepIds().isEmpty()) {
        continue;
      }
      switch (random.nextInt(6)) {
        case 0 -> run.waitAtStep("meet", "sync", "sync", "partners", null);
        case 1 -> run.waitAtStep("pay", "job", "retry", "soon", null);
        case 2 ->
            run.advanceMillis(random.nextInt(1_000))
                .endStep("pay", STEP_COMPLETED, null)
                .startStep("ship", "job");
        case 3 -> run.endStep("pay", STEP_COMPLETED, null).completeOrder();
        case 4 ->
            run.endStep("pay", STEP_COMPLETED, null).addOrderTransition(ORDER_SUSPENDED, null);
        default ->
            run.addOrderTransition(ORDER_SUSPENDED, null).addOrderTransition(ORDER_RESUMED, null);
      }
      if (!run.getOpenStepIds().isEmpty() && random.nextInt(4) == 0) {
        run.addOrderTransition(ORDER_SUSPENDED, null);
      }
    }
    DATABASE.writeBatch(runs.toArray(TransitionSequenceBuilder[]::new));
  }

  @ParameterizedTest
  @CsvSource({
    "running, all, , , true",
    "running, sync, , , kind = 'sync'",
    "running, , pay, w0, job = 'pay'",
    "suspended, all, , , true",
    "suspended, sync, , , kind = 'sync'",
    "suspended, , pay, w0, job = 'pay'"
  })
  void reportPageMatchesItsView(
      String reportName, String kind, String job, String workflow, String filterSql) {
    String view =
        "report_%s_orders where %s"
            .formatted(reportName, workflow == null ? "true" : "workflow = 'w0'");
    String reason = reportName.equals("running") ? "null" : "reason";
    List<String> expectedRows =
        DATABASE.queryRows(
            """
            select order_id, state, step, avg_ms, %s from %s and %s
            order by excess_percent desc nulls last, start_time, run_id, step_no\
            """
                .formatted(reason, view, filterSql));
    List<String> hiddenRunIds =
        DATABASE.queryRows(
            "select run_id from %s group by 1 having bool_or(%s) is not true"
                .formatted(view, filterSql));
    var reportService = new OpenOrderReportService(DATABASE.transactionRunner);

    for (int offset : List.of(0, 3, 20, expectedRows.size() - 2)) {
      var query = new OpenOrderQuery(kind, job, workflow, 10, offset, 7);
      OpenOrderReport page =
          reportName.equals("running")
              ? reportService.getRunningReport(query)
              : reportService.getSuspendedReport(query);

      assertThat(page.rows())
          .map(row -> formatRow(row.orderId(), row.state(), row.step(), row.avgMs(), row.reason()))
          .isEqualTo(expectedRows.subList(offset, Math.min(offset + 7, expectedRows.size())));
      assertThat(page.total()).isEqualTo(expectedRows.size());
      assertThat(page.hiddenOrders()).isEqualTo(hiddenRunIds.size());
    }
  }

  @ParameterizedTest
  @CsvSource({"w0,", "w3,", ",running", "w0,suspended", "w0,scheduled", "w0,completed"})
  void searchPagesThroughOpenAndEndedRuns(String workflow, String state) {
    var search = new OrderSearch(DATABASE.transactionRunner);
    var filter = new OrderSearch.Filter(null, workflow, state);

    assertThat(fetchAllPages(after -> search.searchRuns(filter, after, 15)))
        .map(RunSummary::runId)
        .isNotEmpty()
        .isEqualTo(
            DATABASE.queryRows(
                "select run_id from report_triggers where workflow like '%s' and state like '%s' order by 1 desc"
                    .formatted(workflow == null ? "%" : workflow, state == null ? "%" : state)));
  }

  @Test
  void openStepsAreSortedOldestFirst() {
    var stepQueries = new StepQueries(DSL.using(SQLDialect.POSTGRES), DATABASE.transactionRunner);

    assertThat(
            fetchAllPages(after ->
                stepQueries.listOpenSteps(new StepQueries.Filter(null, null, true), after, 15)))
        .map(row -> formatRow(row.orderId(), row.step()))
        .isNotEmpty()
        .isEqualTo(
            DATABASE.queryRows(
                "select order_id, step from report_executions where state = 'waiting' order by start_time, run_id, step_no"));
  }

  @Test
  void carriedOverOrdersAreSortedOldestFirst() {
    var planReportService =
        new PlanReportService(
            DATABASE.transactionRunner,
            new Binder(List.of()).bindOrCreate("orderflow", OrderflowSettings.class));

    assertThat(planReportService.getPlanReport(LocalDate.parse("2020-03-04"), 30, 20).carriedOver())
        .map(PlanReport.Order::runId)
        .hasSize(20)
        .isEqualTo(
            DATABASE.queryRows(
                """
                select run_id from report_triggers where end_time is null and plan_day < '2020-03-04'
                order by plan_day, run_id offset 30 limit 20\
                """));
  }

  @Test
  void openRunKeepsInitialVariables() {
    assertThat(
            DATABASE.queryRows(
                "select distinct 'order-' || (variables::json ->> 'n') = order_id from orderflow_open_runs"))
        .containsExactly("true");
  }

  private static <T> List<T> fetchAllPages(Function<String, Page<T>> pageFetcher) {
    var items = new ArrayList<T>();
    String after = null;
    do {
      Page<T> page = pageFetcher.apply(after);
      items.addAll(page.items());
      after = page.next();
    } while (after != null);
    return items;
  }
}
