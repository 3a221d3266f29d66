package io.orderflow.report.ingest;

import static io.orderflow.common.message.TransitionType.GAPS_ACCEPTED;
import static io.orderflow.common.message.TransitionType.ORDER_DELETED;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Transition;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LostTransitionsTest {
  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();

  @BeforeEach
  void clearTables() {
    DATABASE.clearTables();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void endOfRunCancelsTheStepsAndTasksThatItLeavesOpen(boolean areStepsStored) {
    var run =
        startRun("a", 0)
            .startStep("approve", "task")
            .waitAtStep("gate", "group", "group", "DE", null);
    if (areStepsStored) {
      DATABASE.writeBatch(run);
    }
    DATABASE.writeBatch(run.advanceMillis(500).dropOpenSteps().endOrder(ORDER_DELETED, null));

    assertThat(
            DATABASE.queryRows("select step, state, wait_ms, duration_ms from report_executions"))
        .containsExactlyInAnyOrder("approve|cancelled|0|500", "gate|cancelled|500|500");
    assertNoStepIsOpen();
  }

  @Test
  void laterRunOfTheOrderIdEndsTheRunWhoseEndWasLost() {
    DATABASE.writeBatch(startRun("a", 0).startStep("approve", "task"), startRun("live", 0));
    recordGap();

    DATABASE.writeBatch(startRun("a", 9).completeOrder());

    assertThat(
            DATABASE.queryRows(
                "select order_id, state, duration_ms, reason ~ 'unknown' from report_triggers order by run_id"))
        .containsExactly("a|deleted|9000|true", "live|running||", "a|completed|0|");
    assertThat(DATABASE.queryRows("select running, completed, deleted from report_daily_plan"))
        .containsExactly("1|1|1");
    assertNoStepIsOpen();
  }

  @Test
  void runThatEndsInTheBatchOfItsSuccessorKeepsItsOutcome() {
    var run = startRun("a", 0);
    DATABASE.writeBatch(run);
    recordGap();

    DATABASE.writeBatch(run.completeOrder(), startRun("a", 9));

    assertThat(DATABASE.queryRows("select state from report_triggers order by run_id"))
        .containsExactly("completed", "running");
  }

  @Test
  void acceptanceClearsOnlyTheGapsNoticedBeforeIt() {
    recordGap();

    acceptGapsAt(Instant.now().minusSeconds(60));
    assertThat(DATABASE.queryRows("table orderflow_gaps")).hasSize(1);

    acceptGapsAt(Instant.now().plusSeconds(1));
    assertThat(DATABASE.queryRows("table orderflow_gaps")).isEmpty();
  }

  private static void acceptGapsAt(Instant time) {
    DATABASE.writeBatch(List.of(new Transition.OfRecovery(GAPS_ACCEPTED, null, time, null)));
  }

  private static void recordGap() {
    var range =
        new OffsetRepository.PartitionRange(new TopicPartition("transitions", 0), "id", 5, 9, true);
    DATABASE.transactionRunner.runReadWrite(
        (sql, _) -> OffsetRepository.resolveResumeOffset(sql, range));
  }

  private static void assertNoStepIsOpen() {
    assertThat(DATABASE.queryRows("table orderflow_open_steps")).isEmpty();
    assertThat(DATABASE.queryRows("table report_open_tasks")).isEmpty();
    assertThat(DATABASE.queryRows("select steps from orderflow_open_step_counts where steps <> 0"))
        .isEmpty();
  }

  private static TransitionSequenceBuilder startRun(String orderId, int startSecond) {
    return new TransitionSequenceBuilder("shop", orderId, Instant.ofEpochSecond(startSecond))
        .startOrder();
  }
}
