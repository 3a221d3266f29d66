package io.orderflow.report.analytics;

import static io.orderflow.common.message.TransitionType.ORDER_CANCELLED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.http.DurationReport;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DurationReportServiceTest {
  private static final Instant NOON = Instant.parse("2020-03-01T12:00:00Z");

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  private final DurationReportService reportService =
      new DurationReportService(DATABASE.transactionRunner);

  @BeforeAll
  static void insertRuns() {
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "a", NOON)
            .startOrder()
            .runJob("pay", 100)
            .runJob("ship", 1_000)
            .completeOrder(),
        new TransitionSequenceBuilder("other", "a", NOON)
            .startOrder()
            .runJob("pay", 7)
            .completeOrder());
    DATABASE.mergeDurations();
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "a", NOON.plusSeconds(10))
            .startOrder()
            .runJob("pay", 300)
            .runJob("ship", 2_000)
            .completeOrder(),
        new TransitionSequenceBuilder("shop", "b", NOON.plusSeconds(20))
            .startOrder()
            .runJob("pay", 500)
            .completeOrder(),
        new TransitionSequenceBuilder("shop", "c", NOON)
            .startOrder()
            .startStep("pay", "job")
            .advanceMillis(9_000)
            .endOrder(ORDER_CANCELLED, null));
  }

  @Test
  void reportsWorkflowDurations() {
    assertThat(fetchReportRows(null, null)).containsExactly("||3|500|2300|1300.000");
  }

  @Test
  void reportsOneStepOverAllOrderIds() {
    assertThat(fetchReportRows("pay", null)).containsExactly("|pay|3|100|500|300.000");
  }

  @Test
  void reportsEachStep() {
    assertThat(fetchReportRows("*", null))
        .containsExactly("|pay|3|100|500|300.000", "|ship|2|1000|2000|1500.000");
  }

  @Test
  void reportsOneStepForOneOrderId() {
    assertThat(fetchReportRows("pay", "a")).containsExactly("a|pay|2|100|300|200.000");
  }

  @Test
  void reportsOneStepForEachOrderId() {
    assertThat(fetchReportRows("pay", "*"))
        .containsExactly("a|pay|2|100|300|200.000", "b|pay|1|500|500|500.000");
  }

  @Test
  void pagesNeverSplitAnOrderId() {
    var firstPage =
        reportService.getDurationReport(new DurationQuery("shop", "*", "*", null, null, null, 1));
    var secondPage =
        reportService.getDurationReport(
            new DurationQuery("shop", "*", "*", null, null, firstPage.nextAfter(), 1));
    assertThat(firstPage.rows()).map(DurationReport.Row::orderId).containsExactly("a", "a");
    assertThat(secondPage.rows()).map(DurationReport.Row::orderId).containsExactly("b");
    assertThat(secondPage.nextAfter()).isNull();
  }

  @Test
  void rangeIncludesStartAndExcludesEnd() {
    var query =
        new DurationQuery(
            "shop", "pay", null, NOON.plusMillis(10_300), NOON.plusMillis(20_500), null, 1);
    assertThat(reportService.getDurationReport(query).rows())
        .map(DurationReport.Row::p50Ms)
        .containsExactly(300L);
  }

  @Test
  void boundInMinuteAboveRowLimitWidensReportedRange() {
    Instant minute = NOON.plusSeconds(600);
    var largeRun = new TransitionSequenceBuilder("large", "a", minute).startOrder();
    for (int i = 0; i < 25_000; i++) {
      largeRun.runJob("item", 1);
    }
    DATABASE.writeBatch(largeRun);

    var report =
        reportService.getDurationReport(
            new DurationQuery("large", "item", null, minute.plusSeconds(1), null, null, 1));
    assertThat(report.from()).isEqualTo(minute);
    assertThat(report.rows()).map(DurationReport.Row::runs).containsExactly(25_000L);
  }

  @Test
  void rangeThatEndsBeforeItsStartIsRejected() {
    assertThatThrownBy(
            () -> new DurationQuery("shop", null, null, NOON, NOON.minusSeconds(1), null, 1))
        .hasMessage("from is 2020-03-01T12:00:00Z, but must be before to, 2020-03-01T11:59:59Z.");
  }

  private List<String> fetchReportRows(String step, String orderId) {
    return reportService
        .getDurationReport(new DurationQuery("shop", step, orderId, null, null, null, 100))
        .rows()
        .stream()
        .map(row ->
            ReportDatabase.formatRow(
                row.orderId(), row.step(), row.runs(), row.minMs(), row.maxMs(), row.avgMs()))
        .toList();
  }
}
