package io.orderflow.report.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableAnalyzerTest {
  private static final int BURST_SIZE = 2000;

  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  @ParameterizedTest
  @CsvSource({
    "report_running_orders, 2000",
    "report_suspended_orders, 2000",
    "report_executions, 6000"
  })
  void queryPreparedOnEmptyTablesAvoidsQuadraticJoinAfterBurst(String view, long expectedRowCount)
      throws SQLException {
    DATABASE.clearTables();
    DATABASE.executeSql("vacuum analyze");
    try (var connection = DATABASE.dataSource.getConnection()) {
      DSLContext client = DSL.using(connection);
      client.execute("deallocate all; prepare watch as select count(*) from " + view);
      assertThat(client.fetchValue("execute watch")).isEqualTo(0L);

      DATABASE.writeBatch(
          IntStream.range(0, BURST_SIZE)
              .boxed()
              .flatMap(TableAnalyzerTest::createEndedAndWaitingRuns)
              .toArray(TransitionSequenceBuilder[]::new));

      assertThat(client.fetchValue("execute watch")).isEqualTo(expectedRowCount);
      assertThat(client.fetch("explain analyze execute watch").getValues(0, String.class))
          .noneMatch(line -> line.matches(".*Rows Removed by .*: \\d{4,}"));
    }
  }

  private static Stream<TransitionSequenceBuilder> createEndedAndWaitingRuns(int index) {
    return Stream.of(
        new TransitionSequenceBuilder("shop", "ended-" + index, Instant.EPOCH)
            .startOrder()
            .runJob("pay", 1)
            .completeOrder(),
        new TransitionSequenceBuilder("shop", "open-" + index, Instant.EPOCH)
            .startOrder()
            .runJob("pay", 1)
            .waitAtStep("pack", "group", "group", "DE", null));
  }
}
