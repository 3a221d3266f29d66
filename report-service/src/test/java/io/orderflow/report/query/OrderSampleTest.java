package io.orderflow.report.query;

import static io.orderflow.common.message.TransitionType.ORDER_SUSPENDED;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static io.orderflow.report.ingest.ReportDatabase.formatRow;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.http.DurationReport;
import io.orderflow.report.analytics.DurationQuery;
import io.orderflow.report.analytics.DurationReportService;
import io.orderflow.report.analytics.OpenOrderQuery;
import io.orderflow.report.analytics.OpenOrderReportService;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tests queries with more open orders than one page may scan individually. */
class OrderSampleTest {
  private static final Instant NOON = Instant.parse("2020-03-01T12:00:00Z");
  private static final int ORDER_COUNT = 10_100;

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  /**
   * Inserts orders with two open jobs each. 600 also wait at a sync step, and 3 of those are
   * suspended.
   */
  @BeforeAll
  static void insertOrders() {
    List<TransitionSequenceBuilder> runs =
        IntStream.range(0, ORDER_COUNT)
            .mapToObj(index ->
                new TransitionSequenceBuilder("shop", "%05d".formatted(index), NOON)
                    .startOrder()
                    .startStep("pay", "job")
                    .startStep("pack", "job"))
            .toList();
    runs.subList(0, 600).forEach(run -> run.waitAtStep("meet", "sync", "sync", "partners", null));
    runs.subList(0, 3).forEach(run -> run.addOrderTransition(ORDER_SUSPENDED, null));
    runs.get(ORDER_COUNT - 1).endStep("pay", STEP_COMPLETED, null);
    DATABASE.writeBatch(runs.toArray(TransitionSequenceBuilder[]::new));
    DATABASE.executeSql("update orderflow_open_steps set session = 'today' where reason = 'sync'");
  }

  @Test
  void hiddenOrderCountIsUpperBound() {
    var query = new OpenOrderQuery("sync", null, null, 10, 0, 1);

    var report = new OpenOrderReportService(DATABASE.transactionRunner).getRunningReport(query);
    assertThat(report.hiddenOrdersExact()).isFalse();
    assertThat(report.hiddenOrders()).isBetween(ORDER_COUNT - 600L, (long) ORDER_COUNT);
  }

  @Test
  void emptyDurationPageCanHaveNextPage() {
    DurationReport firstPage = fetchDurationPage(null);
    DurationReport secondPage = fetchDurationPage(firstPage.nextAfter());

    assertThat(firstPage.rows()).isEmpty();
    assertThat(secondPage.rows()).map(DurationReport.Row::orderId).containsExactly("10099");
    assertThat(secondPage.nextAfter()).isNull();
  }

  @Test
  void syncPointCountsSuspendedWaiters() {
    SyncQueries.SyncPoint point =
        DATABASE.transactionRunner.runReadOnly(
            sql -> new SyncQueries(sql).getSyncPoint("partners", "today", Map.of("shop", 600)));

    assertThat(point.parties())
        .map(party -> formatRow(party.waiting().count(), party.suspended(), party.missing()))
        .containsExactly("600|3|3");
  }

  private static DurationReport fetchDurationPage(String after) {
    return new DurationReportService(DATABASE.transactionRunner)
        .getDurationReport(new DurationQuery("shop", "pay", "*", null, null, after, 10));
  }
}
