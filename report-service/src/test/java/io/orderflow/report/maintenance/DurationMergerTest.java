package io.orderflow.report.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DurationMergerTest {
  private static final Instant NOON = Instant.parse("2020-03-01T12:00:00Z");

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  @BeforeEach
  void clearDatabase() {
    DATABASE.clearTables();
  }

  @Test
  void minuteIsMergedAfterItEndsAndIsAlwaysReported() {
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "a", NOON).startOrder().runJob("pay", 10));
    DATABASE.writeBatch(
        new TransitionSequenceBuilder("shop", "b", NOON).startOrder().runJob("pay", 30));

    DATABASE.mergeDurationsAt(NOON.plusSeconds(30));
    assertThat(DATABASE.queryRows("select runs from orderflow_new_durations")).containsExactly("2");
    assertThat(DATABASE.queryRows("table report_step_durations"))
        .containsExactly("shop|pay|2|10|30|20.000");

    DATABASE.mergeDurationsAt(NOON.plusSeconds(70));
    assertThat(DATABASE.queryRows("table orderflow_new_durations")).isEmpty();
    assertThat(DATABASE.queryRows("table report_step_durations"))
        .containsExactly("shop|pay|2|10|30|20.000");
  }

  @Test
  void mergeTerminatesWhenRemainingRowsExceedBatchSize() {
    DATABASE.executeSql(
        """
        insert into orderflow_new_durations
        select 'shop', 'step-' || n, '2020-03-01 12:00Z', 1, 5, 5, 5, array[5], array[1]
        from generate_series(1, 10500) n, generate_series(1, 2) batch\
        """);

    DATABASE.mergeDurationsAt(NOON);

    assertThat(DATABASE.queryRows("select count(*), sum(runs) from orderflow_new_durations"))
        .containsExactly("10500|21000");
  }
}
