package io.orderflow.report.query;

import static io.orderflow.common.message.TransitionType.ORDER_CANCELLED;
import static io.orderflow.common.message.TransitionType.ORDER_RESUMED;
import static io.orderflow.common.message.TransitionType.ORDER_SUSPENDED;
import static io.orderflow.common.message.TransitionType.ORDER_TERMINATING;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.http.OrderDetail;
import io.orderflow.common.http.Page;
import io.orderflow.common.http.StepAttempt;
import io.orderflow.common.http.StepExecution;
import io.orderflow.common.message.Failure;
import io.orderflow.report.ingest.ReportDatabase;
import io.orderflow.report.ingest.TransitionSequenceBuilder;
import java.time.Instant;
import java.util.List;
import java.util.stream.Gatherers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how attempts and terminating runs are stored and queried. */
class JobsInFlightTest {
  @AutoClose private static final ReportDatabase DATABASE = new ReportDatabase();
  private static final Failure ERROR = new Failure("declined", "The card was declined.");

  private final TransitionSequenceBuilder run =
      new TransitionSequenceBuilder("shop", "a", Instant.EPOCH).startOrder();

  @BeforeEach
  void clearTables() {
    DATABASE.clearTables();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 100})
  void eachAttemptKeepsItsWorkerStartErrorAndLogInAnyBatching(int batchSize) {
    run.startStep("pay", "job").advanceMillis(1000).activateStep("pay", "w1").advanceMillis(1000);
    run.waitAtStep("pay", "job", "retry", "soon", ERROR).advanceMillis(1000);
    run.startStep("pay", "job").advanceMillis(1000).withReport("w2", "a\0b");
    run.waitAtStep("pay", "job", "retry", "soon", ERROR).advanceMillis(1000);
    run.startStep("pay", "job").advanceMillis(1000).withReport("w3", "paid");
    run.endStep("pay", STEP_COMPLETED, null).completeOrder();
    run.drainTransitions().stream()
        .gather(Gatherers.windowFixed(batchSize))
        .forEach(DATABASE::writeBatch);

    StepExecution step = getFirstStep();
    assertThat(step.attemptHistory())
        .containsExactly(
            new StepAttempt(1, atSecond(0), atSecond(1), atSecond(2), "w1", ERROR, null),
            new StepAttempt(2, atSecond(3), atSecond(4), atSecond(4), "w2", ERROR, "a\uFFFDb"),
            new StepAttempt(3, atSecond(5), atSecond(6), atSecond(6), "w3", null, "paid"));
    assertThat(List.of(step.waitMs(), step.durationMs())).containsExactly(2000L, 6000L);

    DATABASE.purgeBefore(atSecond(7));
    assertThat(DATABASE.queryRows("table orderflow_retried_attempts")).isEmpty();
  }

  @Test
  void openAttemptShowsTheWorkerOfItsHeartbeat() {
    DATABASE.writeBatch(run.startStep("pay", "job"));
    assertThat(getFirstStep().hasAttemptDetails()).isFalse();

    DATABASE.writeBatch(run.advanceMillis(1000).activateStep("pay", "w1"));

    assertThat(getFirstStep().state()).isEqualTo("running");
    assertThat(getFirstStep().attemptHistory())
        .containsExactly(new StepAttempt(1, atSecond(0), atSecond(1), null, "w1", null, null));
  }

  @Test
  void stepCancelledBeforeItsRetryHasOnlyTheFailedAttempt() {
    run.startStep("pay", "job").waitAtStep("pay", "job", "retry", "soon", ERROR);
    DATABASE.writeBatch(run.advanceMillis(1000).endOrder(ORDER_CANCELLED, null));

    assertThat(getFirstStep().attemptHistory())
        .extracting(StepAttempt::error)
        .containsExactly(ERROR);
  }

  @Test
  void pageEndsEarlyWhenItsStepsHaveVeryManyAttempts() {
    for (int step = 0; step < 12; step++) {
      for (int attempt = 0; attempt < 110; attempt++) {
        run.startStep("s" + step, "job").waitAtStep("s" + step, "job", "retry", "soon", ERROR);
      }
    }
    DATABASE.writeBatch(run);

    Page<StepExecution> firstPage = getOrder(null).steps();
    assertThat(firstPage.items()).hasSize(10);
    assertThat(firstPage.items().getLast().attemptHistory())
        .hasSize(100)
        .last()
        .extracting(StepAttempt::attempt)
        .isEqualTo(110);
    assertThat(getOrder(firstPage.next()).steps().items())
        .extracting(StepExecution::step)
        .containsExactly("s10", "s11");
  }

  @Test
  void terminatingRunIsOpenAndKeepsItsReasonUntilItEnds() {
    DATABASE.writeBatch(run.startStep("pay", "job").addOrderTransition(ORDER_SUSPENDED, null));
    DATABASE.writeBatch(run.addOrderTransition(ORDER_TERMINATING, null));
    DATABASE.writeBatch(run.addOrderTransition(ORDER_RESUMED, null));

    var search = new OrderSearch(DATABASE.transactionRunner);
    for (var filter :
        List.of(
            new OrderSearch.Filter(null, null, "terminating"),
            new OrderSearch.Filter(null, "shop", null))) {
      assertThat(search.searchRuns(filter, null, 10).items())
          .map(found -> ReportDatabase.formatRow(found.state(), found.reason(), found.endTime()))
          .containsExactly("terminating|not needed|");
    }
    assertThat(
            DATABASE.transactionRunner.<WorkflowQueries.OpenRuns>runReadOnly(
                sql -> new WorkflowQueries(sql, null).countAllOpenRuns()))
        .isEqualTo(new WorkflowQueries.OpenRuns(0, 0, 0, 1));

    DATABASE.writeBatch(run.endOrder(ORDER_CANCELLED, null));
    assertThat(DATABASE.queryRows("select state, reason from report_triggers"))
        .containsExactly("cancelled|not needed");
    assertThat(DATABASE.queryRows("select running, terminating, cancelled from report_daily_plan"))
        .containsExactly("0|0|1");
  }

  private static Instant atSecond(int second) {
    return Instant.ofEpochSecond(second);
  }

  private static StepExecution getFirstStep() {
    return getOrder(null).steps().items().getFirst();
  }

  private static OrderDetail getOrder(String after) {
    return new OrderQueries(null, DATABASE.transactionRunner).getOrderDetail("a", null, after, 100);
  }
}
