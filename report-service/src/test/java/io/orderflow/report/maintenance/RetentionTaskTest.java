package io.orderflow.report.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.http.DurationReport;
import io.orderflow.platform.settings.StartupException;
import io.orderflow.report.analytics.DurationQuery;
import io.orderflow.report.analytics.DurationReportService;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class RetentionTaskTest {
  private static final Instant EXPIRED_TIME = Instant.parse("2020-03-01T12:00:00Z");
  private static final Instant CUTOFF = EXPIRED_TIME.plus(Duration.ofDays(10));
  private static final Instant RECENT_TIME = EXPIRED_TIME.plus(Duration.ofDays(20));

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  @BeforeEach
  void clearDatabase() {
    DATABASE.clearTables();
  }

  @Test
  void purgeDeletesExpiredRunsAndKeepsOpenRunsAndAggregates() {
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "once", EXPIRED_TIME)
            .startOrder()
            .runJob("pay", 10)
            .completeOrder(),
        new TransitionSequenceBuilder("shop", "daily", EXPIRED_TIME)
            .startOrder()
            .runJob("pay", 20)
            .completeOrder(),
        new TransitionSequenceBuilder("shop", "daily", RECENT_TIME)
            .startOrder()
            .runJob("pay", 60)
            .completeOrder(),
        new TransitionSequenceBuilder("shop", "open", EXPIRED_TIME).startOrder().runJob("pay", 30));
    DATABASE.mergeDurations();

    DATABASE.purgeBefore(CUTOFF);

    assertThat(DATABASE.queryRows("select order_id, duration_ms from report_executions order by 1"))
        .containsExactly("daily|60", "open|30");
    assertThat(DATABASE.queryRows("table report_step_durations"))
        .containsExactly("shop|pay|4|10|60|30.000");
    assertThat(DATABASE.queryRows("select * from report_order_step_durations order by order_id"))
        .containsExactly("shop|pay|daily|2|20|60|40.000", "shop|pay|open|1|30|30|30.000");
    var runQuery = new DurationQuery("shop", null, "daily", null, null, null, 10);
    assertThat(
            new DurationReportService(DATABASE.transactionRunner)
                .getDurationReport(runQuery)
                .rows())
        .map(DurationReport.Row::runs)
        .containsExactly(2L);

    DATABASE.purgeBefore(RECENT_TIME.plusSeconds(1));
    assertThat(DATABASE.queryRows("table orderflow_purged_durations")).isEmpty();
  }

  @Test
  void purgeCompletesDespiteLargeRunManyRunsAndOldOpenRun() {
    var largeRun = new TransitionSequenceBuilder("shop", "huge", EXPIRED_TIME).startOrder();
    for (int i = 0; i < 12_000; i++) {
      largeRun.runJob("item", 0);
    }
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "open", EXPIRED_TIME.minusSeconds(1)).startOrder(),
        largeRun.completeOrder());
    DATABASE.writeBatch(
        IntStream.range(0, 2_500)
            .mapToObj(index ->
                new TransitionSequenceBuilder("shop", "id-" + index % 1_000, EXPIRED_TIME)
                    .startOrder()
                    .runJob("pay", 1)
                    .completeOrder())
            .toArray(TransitionSequenceBuilder[]::new));

    DATABASE.purgeBefore(CUTOFF);

    assertThat(DATABASE.queryRows("select order_id from report_triggers")).containsExactly("open");
    assertThat(DATABASE.queryRows("table orderflow_ended_steps")).isEmpty();
    assertThat(DATABASE.queryRows("table orderflow_purged_durations")).isEmpty();
  }

  @Test
  void retentionDefaultsToDaysAndRejectsZero() {
    assertThat(bindSettings("90").retention()).isEqualTo(Duration.ofDays(90));
    assertThatThrownBy(() -> bindSettings("0")).hasRootCauseInstanceOf(StartupException.class);
  }

  private static MaintenanceScheduler.Settings bindSettings(String retention) {
    var source = new MapConfigurationPropertySource(Map.of("report.retention", retention));
    return new Binder(source).bind("report", MaintenanceScheduler.Settings.class).get();
  }
}
