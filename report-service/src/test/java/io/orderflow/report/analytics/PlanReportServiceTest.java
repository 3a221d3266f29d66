package io.orderflow.report.analytics;

import static io.orderflow.common.message.TransitionType.ORDER_SUSPENDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.http.PlanReport;
import io.orderflow.platform.settings.OrderflowSettings;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;

class PlanReportServiceTest {
  private static final Instant NOON = Instant.parse("2020-03-02T12:00:00Z");
  private static final Duration DAY = Duration.ofDays(1);

  @Test
  void planIncludesOrdersOfDayAndCarriedOverOrders() {
    try (var database = new ReportDatabase()) {
      database.writeBatch(
          new TransitionSequenceBuilder("night", "stuck", NOON.minus(DAY)).startOrder(),
          new TransitionSequenceBuilder("shop", "done-yesterday", NOON.minus(DAY))
              .startOrder()
              .completeOrder(),
          new TransitionSequenceBuilder("shop", "done", NOON).startOrder().completeOrder(),
          new TransitionSequenceBuilder("shop", "paused", NOON)
              .startOrder()
              .addOrderTransition(ORDER_SUSPENDED, null),
          new TransitionSequenceBuilder("shop", "evening", NOON)
              .scheduleOrder(NOON.plusSeconds(20_000)),
          new TransitionSequenceBuilder("shop", "afternoon", NOON)
              .scheduleOrder(NOON.plusSeconds(10_000)),
          new TransitionSequenceBuilder("shop", "tomorrow", NOON).scheduleOrder(NOON.plus(DAY)));
      var reportService =
          new PlanReportService(
              database.transactionRunner,
              new Binder(List.of()).bindOrCreate("orderflow", OrderflowSettings.class));

      PlanReport plan = reportService.getPlanReport(LocalDate.parse("2020-03-02"), 0, 10);

      assertThat(plan.rows())
          .containsExactly(
              new PlanReport.Row("night", 0, 0, 0, 0, 0, 0, 0, 0, 1),
              new PlanReport.Row("shop", 2, 1, 1, 0, 1, 0, 0, 0, 0));
      assertThat(plan.scheduled())
          .map(PlanReport.Order::orderId)
          .containsExactly("afternoon", "evening");
      assertThat(plan.carriedOver()).map(PlanReport.Order::orderId).containsExactly("stuck");
      assertThat(reportService.getPlanReport(null, 0, 10).carriedOver()).hasSize(5);
    }
  }
}
