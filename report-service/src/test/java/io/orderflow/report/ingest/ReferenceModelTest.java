package io.orderflow.report.ingest;

import static io.orderflow.report.ingest.ReportDatabase.formatRow;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.http.DurationReport;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.report.analytics.DurationQuery;
import io.orderflow.report.analytics.DurationReportService;
import io.orderflow.report.ingest.ReferenceModel.Completion;
import io.orderflow.report.storage.RollupGranularity;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Ingests random transitions in random batches, with crashes and replays, and compares the views
 * with {@link ReferenceModel}.
 */
class ReferenceModelTest {
  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  private static final List<String> ROLLUP_QUERIES =
      List.of(
          ReferenceModel.PLAN_SQL,
          ReferenceModel.HOURLY_ACTIVITY_SQL,
          ReferenceModel.WORKFLOW_DURATIONS_SQL,
          ReferenceModel.STEP_DURATIONS_SQL);
  private static final List<String> OPEN_RUN_QUERIES =
      List.of(
          ReferenceModel.RUNNING_SQL,
          ReferenceModel.SUSPENDED_SQL,
          ReferenceModel.TASKS_SQL,
          ReferenceModel.OPEN_STEP_COUNTS_SQL);
  private static final List<String> HISTORY_QUERIES =
      List.of(
          ReferenceModel.TRIGGERS_SQL,
          ReferenceModel.EXECUTIONS_SQL,
          ReferenceModel.ORDER_DURATIONS_SQL);

  private final BatchWriter writer =
      new BatchWriter(DATABASE.transactionRunner, ReportDatabase.PLAN_DAY);
  private Random random;
  private RandomTransitionGenerator generator;

  static IntStream provideSeeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 8));
  }

  @ParameterizedTest
  @MethodSource("provideSeeds")
  void everyViewMatchesReferenceModel(int seed) {
    random = new Random(seed);
    generator = new RandomTransitionGenerator(random);
    DATABASE.clearTables();
    var partitions = List.of(generator.generatePartition(25), generator.generatePartition(25));

    // Simulates two instances that write the same rollups concurrently.
    var secondInstance =
        CompletableFuture.runAsync(
            () -> ingestPartition(1, partitions.get(1), new Random(seed + 1_000L)));
    ingestPartition(0, partitions.get(0), random);
    secondInstance.join();

    var expected = new ReferenceModel(partitions.stream().flatMap(List::stream).toList());
    Stream.of(ROLLUP_QUERIES, OPEN_RUN_QUERIES, HISTORY_QUERIES)
        .forEach(queries -> assertViews(queries, expected));
    assertDurationReports(expected, Arrays.asList(null, "*", "order-1"));

    DATABASE.purgeBefore(pickBoundaryTime(expected));
    Stream.of(ROLLUP_QUERIES, OPEN_RUN_QUERIES).forEach(queries -> assertViews(queries, expected));
    assertThat(DATABASE.queryRows(ReferenceModel.ORDER_DURATIONS_SQL))
        .isSubsetOf(expected.getExpectedRows(ReferenceModel.ORDER_DURATIONS_SQL));
    assertDurationReports(expected, Collections.singletonList(null));
  }

  private void ingestPartition(
      int partitionIndex, List<Transition.OfRun> transitions, Random instanceRandom) {
    var partition = new TopicPartition("transitions", partitionIndex);
    var range = new OffsetRepository.PartitionRange(partition, "id", 0, transitions.size(), true);
    while (true) {
      int from =
          DATABASE
              .transactionRunner
              .runReadWrite((sql, _) -> OffsetRepository.resolveResumeOffset(sql, range))
              .intValue();
      if (from == transitions.size()) {
        return;
      }
      int to =
          Math.min(
              transitions.size(),
              from + 1 + instanceRandom.nextInt(instanceRandom.nextBoolean() ? 5 : 100));
      var offsetUpdate = new OffsetRepository.OffsetUpdate(partition, from, to);
      if (instanceRandom.nextInt(5) == 0) {
        crashBeforeCommit(transitions.subList(from, to), offsetUpdate);
        continue;
      }
      writer.writeBatch(
          ReportDatabase.createBatch(transitions.subList(from, to)), List.of(offsetUpdate));
      if (instanceRandom.nextInt(5) == 0) {
        // Simulates a zombie, or an instance that did not receive the acknowledgement of its
        // commit.
        IngestBatch replay = ReportDatabase.createBatch(transitions.subList(from, to));
        assertThatThrownBy(() -> writer.writeBatch(replay, List.of(offsetUpdate)))
            .hasMessageContaining("no longer");
      }
      if (instanceRandom.nextInt(5) == 0) {
        DATABASE.mergeDurations();
      }
    }
  }

  @BeforeAll
  static void simulateFullDiskForRejections() {
    DATABASE.executeSql(
        """
        create function fail_insert() returns trigger language plpgsql
          as $$ begin raise disk_full; end $$;
        create trigger fail_insert before insert on orderflow_rejections
          for each row execute function fail_insert()\
        """);
  }

  /** The last statement of the transaction fails, as it writes a rejection. */
  private void crashBeforeCommit(
      List<Transition.OfRun> transitions, OffsetRepository.OffsetUpdate offsetUpdate) {
    IngestBatch batch = ReportDatabase.createBatch(transitions);
    var source = new Rejection.Source("topic", 0, 0);
    var invalidRejection =
        new Rejection(
            "", RejectionCode.MALFORMED, "", null, null, Instant.EPOCH, source, null, null);
    batch.rejections.addRow(new RejectionBatch.Row(invalidRejection, null));
    assertThatThrownBy(() -> writer.writeBatch(batch, List.of(offsetUpdate)))
        .hasMessageContaining("disk_full");
  }

  private static void assertViews(List<String> queries, ReferenceModel expected) {
    for (String query : queries) {
      assertThat(DATABASE.queryRows(query))
          .as(query)
          .containsExactlyInAnyOrderElementsOf(expected.getExpectedRows(query));
    }
  }

  private void assertDurationReports(ReferenceModel expected, List<String> orderIds) {
    for (int i = 0; i < 20; i++) {
      Instant boundary = pickBoundaryTime(expected);
      Instant from = random.nextInt(4) == 0 ? null : boundary;
      Instant to =
          random.nextInt(4) == 0
              ? null
              : boundary.plusMillis(1 + generator.nextDelayMs() * (1 + random.nextInt(4)));
      String step = generator.pickRandom(Arrays.asList(null, "*", "the-job"));
      var query =
          new DurationQuery(
              generator.pickRandom(RandomTransitionGenerator.WORKFLOWS),
              step,
              generator.pickRandom(orderIds),
              from,
              to,
              null,
              100);
      DurationReport report =
          new DurationReportService(DATABASE.transactionRunner).getDurationReport(query);

      assertThat(report.rows())
          .as("%s", query)
          .map(row ->
              formatRow(
                  row.orderId(),
                  row.step(),
                  row.runs(),
                  row.minMs(),
                  row.maxMs(),
                  row.avgMs(),
                  row.p50Ms(),
                  row.p95Ms()))
          .containsExactlyInAnyOrderElementsOf(computeExpectedRows(query, report, expected));
      if (orderIds.size() > 1) {
        assertThat(formatRow(report.from(), report.to()))
            .as("the range before any purge")
            .isEqualTo(formatRow(from, to));
      }
    }
  }

  private static List<String> computeExpectedRows(
      DurationQuery query, DurationReport report, ReferenceModel expected) {
    return expected.completions.stream()
        .filter(item -> item.workflow().equals(query.workflow()))
        .filter(item ->
            query.step() == null ? item.step().isEmpty() : matchesFilter(query.step(), item.step()))
        .filter(item -> query.orderId() == null || matchesFilter(query.orderId(), item.orderId()))
        .filter(item -> report.from() == null || !item.endTime().isBefore(report.from()))
        .filter(item -> report.to() == null || item.endTime().isBefore(report.to()))
        .collect(
            groupingBy(
                item -> formatRow(query.orderId() == null ? null : item.orderId(), item.step())))
        .entrySet()
        .stream()
        .map(item ->
            formatRow(
                item.getKey(),
                ReferenceModel.formatStatistics(item.getValue()),
                computePercentile(item.getValue(), 50),
                computePercentile(item.getValue(), 95)))
        .toList();
  }

  private static boolean matchesFilter(String filter, String name) {
    return filter.equals("*") ? !name.isEmpty() : filter.equals(name);
  }

  private static long computePercentile(List<Completion> completions, int percent) {
    long[] sorted = completions.stream().mapToLong(Completion::durationMs).sorted().toArray();
    return sorted[(int) Math.ceil(sorted.length * percent / 100.0) - 1];
  }

  /**
   * Returns a random time at or shortly before a completion, where a range bound affects the
   * result.
   */
  private Instant pickBoundaryTime(ReferenceModel expected) {
    Instant time =
        generator.pickRandom(expected.completions).endTime().minusMillis(generator.nextDelayMs());
    return random.nextInt(4) == 0
        ? generator
            .pickRandom(
                List.of(RollupGranularity.MINUTE, RollupGranularity.HOUR, RollupGranularity.DAY))
            .floor(time)
        : time;
  }
}
