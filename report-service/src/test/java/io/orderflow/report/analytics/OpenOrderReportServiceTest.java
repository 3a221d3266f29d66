package io.orderflow.report.analytics;

import static io.orderflow.common.message.TransitionType.ORDER_SUSPENDED;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.http.OpenOrderReport;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class OpenOrderReportServiceTest {
  private static final long HOUR_MS = 3_600_000;

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  private final OpenOrderReportService reportService =
      new OpenOrderReportService(DATABASE.transactionRunner);

  /** Inserts open orders, and one completed run that sets the sync step's average to 100 hours. */
  @BeforeAll
  static void insertOrders() {
    DATABASE.writeBatch(
        createRunAtSync("ended", 900)
            .advanceMillis(100 * HOUR_MS)
            .endStep("meet", STEP_COMPLETED, null)
            .completeOrder(),
        createRunAtSync("early", 50),
        createRunAtSync("a-little-late", 105),
        createRunAtSync("late", 150),
        createStartedRun("working", 3).startStep("pay", "job"),
        createStartedRun("stopped", 2).waitAtStep("ship", "job", "stopped-job", "ship", null),
        createStartedRun("paused", 1).addOrderTransition(ORDER_SUSPENDED, null),
        new TransitionSequenceBuilder("shop", "scheduled", Instant.now())
            .scheduleOrder(Instant.now())
            .addOrderTransition(ORDER_SUSPENDED, null));
  }

  @Test
  void runningReportDefaultsToSyncSteps() {
    OpenOrderReport report = reportService.getRunningReport(createQuery(null, null, 10));
    assertThat(getOrderIds(report)).containsExactly("late", "a-little-late", "early");
    assertThat(report.hiddenOrders()).isEqualTo(2);
    assertThat(getOrderIds(reportService.getRunningReport(createQuery("all", null, 10))))
        .containsExactly("late", "a-little-late", "early", "working", "stopped");
  }

  @Test
  void jobFilterMatchesAnyStepKind() {
    OpenOrderReport report = reportService.getRunningReport(createQuery(null, "pay", 10));
    assertThat(getOrderIds(report)).containsExactly("working");
    assertThat(report.hiddenOrders()).isEqualTo(4);
  }

  @Test
  void suspendedReportIncludesReason() {
    assertThat(reportService.getSuspendedReport(createQuery("all", null, 10)).rows())
        .map(row ->
            ReportDatabase.formatRow(row.orderId(), row.step(), row.reason(), row.waitingOn()))
        .endsWith("early|meet|sync|partners", "stopped|ship|stopped-job|ship", "paused||suspended|")
        .hasSize(5);
    assertThat(reportService.getSuspendedReport(createQuery(null, null, 10)).hiddenOrders())
        .isEqualTo(2);
    assertThat(getOrderIds(reportService.getSuspendedReport(createQuery(null, "ship", 10))))
        .containsExactly("stopped");
  }

  @Test
  void warningThresholdMarksRowsWithoutFiltering() {
    assertThat(
            reportService
                .getRunningReport(createQuery(null, null, OpenOrderQuery.DEFAULT_WARN_PERCENT))
                .rows())
        .map(row -> row.excessPercent().intValue() + "|" + row.warning())
        .startsWith("50|true", "5|false");
    assertThat(reportService.getSuspendedReport(createQuery(null, null, 2)).rows())
        .map(OpenOrderReport.Row::warning)
        .containsExactly(true, true, false);
  }

  @Test
  void pageIncludesTotalCount() {
    OpenOrderReport page =
        reportService.getRunningReport(new OpenOrderQuery("all", null, "shop", 10, 1, 2));
    assertThat(getOrderIds(page)).containsExactly("a-little-late", "early");
    assertThat(page.total()).isEqualTo(5);
  }

  private static TransitionSequenceBuilder createStartedRun(String orderId, int hoursAgo) {
    return new TransitionSequenceBuilder(
            "shop", orderId, Instant.now().minusMillis(hoursAgo * HOUR_MS))
        .startOrder();
  }

  private static TransitionSequenceBuilder createRunAtSync(String orderId, int hoursAgo) {
    return createStartedRun(orderId, hoursAgo).waitAtStep("meet", "sync", "sync", "partners", null);
  }

  private static OpenOrderQuery createQuery(String kind, String job, double warnPercent) {
    return new OpenOrderQuery(kind, job, null, warnPercent, 0, 100);
  }

  private static List<String> getOrderIds(OpenOrderReport report) {
    return report.rows().stream().map(OpenOrderReport.Row::orderId).toList();
  }
}
