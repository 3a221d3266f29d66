package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.partition.TestEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskTest {
  private static final String REVIEW_WORKFLOW =
      """
      steps:
        - task: Review
          role: risk
          data: {total: '${total}'}
          fields: {order.approved: {type: boolean, required: true}, due: {type: date, required: false}}
      """;

  private static Transition.Task getTask(TestEngine engine) {
    return engine.getStepTransitions("o", TransitionType.STEP_STARTED).get(0).task();
  }

  private static void completeTask(TestEngine engine, String user, String result) {
    engine.sendEvent(
        new OrderEvent.CompleteTask("o", null, getTask(engine).taskId(), user, parseJson(result)));
  }

  @Test
  void claimedTaskRejectsOtherUsersUntilReleased() {
    var engine = createEngine(REVIEW_WORKFLOW).addOrder("o", parseJson("{total: 5}"));
    String taskId = getTask(engine).taskId();
    assertThat(getTask(engine).data()).isEqualTo(parseJson("{total: 5}"));

    engine.sendEvent(new OrderEvent.ClaimTask("o", null, taskId, "first")).restart();
    completeTask(engine, "second", "{'order.approved': false}");
    engine.sendEvent(new OrderEvent.ReleaseTask("o", null, taskId, "first"));
    completeTask(engine, "second", "{order: {approved: true}}");

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.NOT_ALLOWED);
    assertThat(engine.getHistory("o")).contains("task.claimed Review", "task.released Review");
    assertThat(engine.getFinalTransition("o").variables())
        .isEqualTo(parseJson("{total: 5, order: {approved: true}}"));
  }

  @Test
  void assignedTaskRejectsOtherUsers() {
    var engine =
        createEngine("steps: [{task: Fulfil, agent: '${supplier}'}]")
            .addOrder("o", parseJson("{supplier: 'north'}"));
    engine.sendEvent(new OrderEvent.ClaimTask("o", null, getTask(engine).taskId(), "south"));
    completeTask(engine, "north", "{}");

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.NOT_ALLOWED);
    assertThat(engine.getOutcome("o")).isEqualTo("completed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {}                                           | needs a value for 'order.approved'
          {order: {approved: true, total: 0}}          | has no field 'order.total'
          {order: {approved: 'yes'}}                   | must be of type boolean
          {order: {approved: true}, due: '2027-02-30'} | like 2027-01-31
          """)
  void invalidResultIsRejectedAndTaskStaysOpen(String result, String expectedMessage) {
    var engine = createEngine(REVIEW_WORKFLOW).addOrder("o", parseJson("{total: 5}"));
    completeTask(engine, "clerk", result);

    assertThat(engine.getRejections())
        .singleElement()
        .extracting(Rejection::message)
        .asString()
        .contains(expectedMessage);
    assertThat(engine.getHistory("o")).endsWith("step.started Review");
  }

  @Test
  void jobResponseCannotCompleteTask() {
    var engine = createEngine("steps: [{task: Fulfil, agent: north}]").addOrder("o");
    engine.sendEvent(new OrderEvent.CompleteJob("o", null, getTask(engine).taskId(), null));

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.STALE_JOB);
  }
}
