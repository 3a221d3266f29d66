package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResultValidationTest {
  @ParameterizedTest
  @ValueSource(strings = {"{orderId: 'other'}", "{planDay: '2000-01-01'}", "{workflow: {x: 1}}"})
  void predefinedVariableCannotBeWritten(String variables) {
    var engine = createEngine("steps: [{job: a, retry: 3}, {await: go}]");
    engine.addOrder("add", parseJson(variables));
    engine.addOrder("job").completeJob("job", "a", parseJson(variables));
    engine
        .addOrder("signal")
        .completeJob("signal", "a")
        .sendSignal("signal", "go", parseJson(variables));

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.INVALID_VARIABLES);
    assertThat(engine.getOutcome("job")).isEqualTo("failed: invalid-variables");
    assertThat(engine.getOutcome("signal")).isEqualTo("failed: invalid-variables");
  }

  @Test
  void resultMayRepeatEngineValues() {
    var engine =
        createEngine("steps: [{try: [{fail: planned}], catch: [{job: a}]}]")
            .addOrder("7", parseJson("{orderId: 7}"));
    engine.respondToAllJobs(
        request -> request.createCompleteEvent(request.variables().put("workflow", MAIN_WORKFLOW)));

    assertThat(engine.getOutcome("7")).isEqualTo("completed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{set: {error: mine}}", "{job: a}"})
  void errorCannotBeWrittenInsideCatch(String step) {
    var engine =
        createEngine("steps: [{try: [" + step + ", {fail: planned}], catch: [" + step + "]}]")
            .addOrder("o");
    engine.respondToAllJobs(request -> request.createCompleteEvent(parseJson("{error: 'mine'}")));

    assertThat(engine.getOutcome("o")).isEqualTo("failed: invalid-variables");
    assertThat(engine.getFinalTransition("o").variables()).isEqualTo(parseJson("{error: 'mine'}"));
  }

  @Test
  void oversizedResultFailsWithoutRetry() {
    var engine = createEngine("steps: [{job: a, retry: 3}]").addOrder("o");
    engine.completeJob("o", "a", Json.createObject().put("text", "x".repeat(600_000)));

    assertThat(engine.getOutcome("o")).isEqualTo("failed: too-large");
    assertThat(engine.getJobRequests()).hasSize(1);
  }

  @Test
  void taskWithBlankAgentIsOpenToItsRole() {
    var engine =
        createEngine("steps: [{task: Check, role: clerk, agent: '${owner}'}]")
            .addOrder("o", parseJson("{owner: ''}"));
    Transition.Task task =
        engine.getStepTransitions("o", TransitionType.STEP_STARTED).getFirst().task();
    engine.sendEvent(new OrderEvent.CompleteTask("o", null, task.taskId(), "anna", null));

    assertThat(task.agent()).isNull();
    assertThat(engine.getOutcome("o")).isEqualTo("completed");
  }

  @Test
  void unpairedSurrogatesAreReplaced() {
    var engine = createEngine("steps: [{job: a}]");
    engine.sendRawRecord(
        0,
        """
        {"type": "order.add", "orderId": "o", "workflow": "main",
         "variables": {"text": "\\ud83dx\\ud83d\\ude00\\\\ud83d\\ud83d"}}
        """
            .getBytes(UTF_8));

    assertThat(engine.getPendingJobRequest("o", "a").variables())
        .isEqualTo(Json.createObject().put("text", "\uFFFDx😀\\ud83d\uFFFD"));
  }
}
