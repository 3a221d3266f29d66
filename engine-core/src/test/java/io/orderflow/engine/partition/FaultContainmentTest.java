package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.engine.state.StoredFormat;
import io.orderflow.engine.state.UnsupportedFormatException;
import io.orderflow.engine.timer.Watermark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultContainmentTest {
  /** Inside the interpreter's loop, after a step has changed state and produced outputs. */
  private static final String INTERPRETER = ".OrderExecution.runReadyFrames";

  private static void throwException() {
    throw new ArithmeticException("injected");
  }

  /** Returns the stored keys and values of every partition. */
  private static List<String> dumpState(TestEngine engine) {
    return engine.partitionContexts.stream()
        .flatMap(partitionContext -> partitionContext.state.entrySet().stream())
        .map(entry -> entry.getKey() + "=" + HexFormat.of().formatHex(entry.getValue()))
        .toList();
  }

  @Test
  void exceptionDiscardsWritesAndOutputsOfItsEvent() {
    var engine =
        createEngine(
                """
                steps:
                  - {await: go, timeout: 1h}
                  - parallel: [{job: a}, {sleep: 1m}, {group: x, steps: [{job: b}]}, {add-order: main}]
                  - job: c
                """)
            .addOrder("o");
    List<String> stateBefore = dumpState(engine);
    int transitionCount = engine.transitions.size();
    int[] stepCount = {0};

    engine.injectFault(
        INTERPRETER,
        () -> {
          if (++stepCount[0] % 6 == 0) {
            throw new StackOverflowError();
          }
        });
    engine.sendSignal("o", "go", parseJson("{x: 1}")).stopInjecting();

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.INTERNAL_ERROR);
    assertThat(engine.faults).singleElement().isInstanceOf(StackOverflowError.class);
    assertThat(dumpState(engine)).isEqualTo(stateBefore);
    assertThat(engine.transitions).hasSize(transitionCount);
    assertThat(engine.jobRequests).isEmpty();
    assertThat(engine.sendSignal("o", "go", parseJson("{x: 1}")).getPendingJobNames("o"))
        .containsExactly("a", "b");
  }

  @Test
  void otherInputsOfTheBatchAreAppliedOnce() {
    var engine =
        createEngine("steps: [{job: a}]")
            .deployWorkflow("faulty", "steps: [{group: '1', steps: [{job: a}]}]");
    engine
        .injectFault(".GroupFrame.sendToLock", FaultContainmentTest::throwException)
        .pauseProcessing();
    Stream.of("a", "b", "c", "d", "e", "f")
        .forEach(id -> engine.addOrder(id).addOrder(id + "!", "faulty", null));
    engine.resumeProcessing();

    assertThat(engine.getOrdersAtStep("a")).containsExactly("a", "b", "c", "d", "e", "f");
    assertThat(engine.getRejectionCodes()).hasSize(6).containsOnly(RejectionCode.INTERNAL_ERROR);
    assertThat(engine.sumCounters()).isEqualTo(6);
    assertThat(engine.stopInjecting().addOrder("a!", "faulty", null).getPendingJobNames("a!"))
        .containsExactly("a");
  }

  @Test
  void exceptionInJobResponseFailsItsOrderAndReleasesItsGate() {
    var engine =
        createEngine("steps: [{group: key, steps: [{job: a}, {job: b}]}]")
            .addOrder("o", parseJson("{key: 1}"))
            .addOrder("next", parseJson("{key: 2}"));
    engine.injectFault(
        INTERPRETER,
        () -> {
          if (engine.faults.isEmpty()) {
            throwException();
          }
        });
    engine.completeJob("o", "a", parseJson("{result: 1}")).advanceSeconds(31);

    assertThat(engine.getOutcome("o")).isEqualTo("failed: internal-error");
    assertThat(engine.getFinalTransition("o").variables()).isEqualTo(parseJson("{key: 1}"));
    assertThat(engine.getHistory("o"))
        .contains("step.cancelled a")
        .doesNotContain("step.completed a");
    assertThat(engine.getOrdersAtStep("a")).containsExactly("next");
  }

  @Test
  void exceptionInTimerFailsItsOrder() {
    var engine = createEngine("steps: [{sleep: 1m}, {job: a}]").addOrder("o");
    engine.injectFault(INTERPRETER, FaultContainmentTest::throwException).advanceSeconds(61);

    assertThat(engine.getOutcome("o")).isEqualTo("failed: internal-error");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void exceptionInChildStartFailsChildAndCaller() {
    var engine =
        createEngine("steps: [{call: child}]").deployWorkflow("child", "steps: [{job: a}]");
    engine
        .injectFault(".OrderProcessor.startOrder", FaultContainmentTest::throwException)
        .addOrder("o");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: internal-error");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
    assertThat(engine.sumCounters()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          .GroupLock.grantLock             | {group: '1', steps: [{job: a}]}
          .BarrierProcessor.releaseWaiters | {sync: meet, needs: {main: 1}}
          """)
  void exceptionInSharedStateMachineFailsRequestingOrder(String caller, String step) {
    var engine = createEngine("steps: [" + step + "]");
    engine.injectFault(caller, FaultContainmentTest::throwException).addOrder("o");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: internal-error");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
    assertThat(engine.sumCounters()).isZero();
  }

  @Test
  void scheduleThatThrowsFiresOnLaterTick() {
    var engine =
        createEngine("schedules: [{cron: '5 8 * * *', zone: UTC}]\nsteps: [{job: a}]")
            .advanceSeconds(1);
    engine
        .injectFault(".BatchingMessageSender.send", FaultContainmentTest::throwException)
        .advanceSeconds(600);
    assertThat(engine.faults).isNotEmpty();
    assertThat(engine.jobRequests).isEmpty();

    assertThat(engine.stopInjecting().advanceSeconds(1).getOrdersAtStep("a"))
        .containsExactly("main@2027-03-01T08:05:00Z");
  }

  @Test
  void undecodableMessageDoesNotAffectRestOfBatch() {
    var engine = createEngine("steps: [{job: a}]");
    int partition = KeyPartitioner.getPartition("o", TestEngine.PARTITION_COUNT);
    var inputRecord =
        new InputRecord(
            Json.serialize(OrderEvent.Add.of("o", MAIN_WORKFLOW, null)),
            new Rejection.Source("events", 0, 0),
            0);
    Stream.of(
            null,
            new byte[0],
            "text".getBytes(UTF_8),
            BatchingMessageSender.CODEC.encode(new Watermark.Mark(99, 1, 2)))
        .forEach(bytes -> engine.enqueueMessageBatch(partition, bytes));
    engine.enqueueMessageBatch(
        partition,
        BatchingMessageSender.CODEC.concatenateValues(
            List.of(
                BatchingMessageSender.CODEC.encode(List.of("unknown.type", Map.of("field", 1))),
                BatchingMessageSender.CODEC.encode(new RoutingMessage.ForwardEvent(inputRecord)))));

    assertThat(engine.advanceSeconds(1).getOrdersAtStep("a")).containsExactly("o");
    assertThat(engine.faults).hasSize(5);
  }

  @Test
  void infrastructureFailurePropagates() {
    var engine =
        createEngine("steps: [{job: a}]")
            .injectFault(
                INTERPRETER,
                () -> {
                  throw new UncheckedIOException(new IOException("The disk is full."));
                });

    assertThatThrownBy(() -> engine.addOrder("o")).isInstanceOf(UncheckedIOException.class);
    assertThat(engine.rejections).isEmpty();
  }

  @Test
  void stateOfLaterReleasePropagates() {
    var engine = createEngine("steps: [{job: a}]").addOrder("o");
    engine.containsFaults = true;
    engine.rewriteOrder("o", _ -> new byte[] {(byte) (StoredFormat.CURRENT.newest() + 1), 0});

    assertThatThrownBy(() -> engine.cancelOrder("o"))
        .isInstanceOf(UnsupportedFormatException.class);
  }

  @Test
  void oversizedEventIsRefusedUnparsed() {
    var engine = createEngine("steps: [{job: a}]");
    engine
        .sendToWrongPartition(
            OrderEvent.Add.of(
                "large", MAIN_WORKFLOW, Json.createObject().put("text", "x".repeat(9 << 20))))
        .addOrder("o");

    Rejection rejection = engine.rejections.getFirst();
    assertThat(rejection.code()).isEqualTo(RejectionCode.TOO_LARGE);
    assertThat(rejection.truncated()).isTrue();
    assertThat(Json.serialize(rejection)).hasSizeLessThan(1 << 20);
    assertThat(engine.getOrdersAtStep("a")).containsExactly("o");
  }

  /** The size shows only when the batch is encoded, after later inputs have been applied. */
  @Test
  void stateTooLargeForChangelogIsRejectedAtCommit() {
    String branches =
        IntStream.range(0, 20)
            .mapToObj(i -> "{id: g" + i + ", group: size(text), steps: [{await: go}]}")
            .collect(Collectors.joining(", "));
    var engine =
        createEngine("steps: [{job: a}]")
            .deployWorkflow("wide", "steps: [{parallel: [" + branches + "]}]");
    engine.containsFaults = true;
    engine.pauseProcessing();
    Stream.of(
            OrderEvent.Add.of("o", "wide", Json.createObject().put("text", "x".repeat(500_000))),
            OrderEvent.Add.of("o", MAIN_WORKFLOW, null))
        .forEach(engine::sendEvent);
    engine.resumeProcessing();

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.TOO_LARGE);
    assertThat(engine.getHistory("o")).containsExactly("order.started", "step.started a");
  }
}
