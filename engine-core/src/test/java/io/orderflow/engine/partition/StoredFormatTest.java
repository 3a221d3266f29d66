package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.messaging.InternalMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Loads the state that a release stored: an order in every step kind, with messages in flight. A
 * fixture must never change. {@code -Dfixture.write=FILE} writes one for a new format.
 */
class StoredFormatTest {
  private static final String ALL_STEP_KINDS_WORKFLOW =
      """
      schedules: [{cron: '0 0 1 1 *', zone: UTC}]
      steps:
        - parallel:
            - {job: asked, timeout: 1d}
            - job: stopped
            - {job: flaky, retry: {attempts: 2, delay: 1m}}
            - {task: Look}
            - {if: 'true', then: [{await: go}]}
            - {sleep: 1m}
            - {sync: meet, needs: {main: 3}}
            - {call: child}
            - {group: key, steps: [{job: inside}]}
            - {foreach: i, in: '[1, 2]', steps: [{job: item}], collect: i * 1.5, into: all}
            - {repeat: [{job: pass}], until: 'true'}
            - {try: [{fail: planned}], catch: [{job: undo}, {set: {why: '${error.message}'}}]}
            - graph: {a: {noop: {}, on-success: [j]}, b: {job: route, on-success: [j]}, j: {join: all, noop: {}}}
      """;

  private static TestEngine createDeployedEngine() {
    return new TestEngine()
        .deployWorkflow(MAIN_WORKFLOW, ALL_STEP_KINDS_WORKFLOW)
        .deployWorkflow("child", "steps: [{job: work}]");
  }

  private TestEngine loadFormatOne() throws IOException {
    TestEngine engine = createDeployedEngine();
    try (var fixture = getClass().getResourceAsStream("format-1.txt")) {
      new String(fixture.readAllBytes(), UTF_8)
          .lines()
          .forEach(line -> loadFixtureLine(engine, line.split(" ", 3)));
    }
    return engine;
  }

  @Test
  void retryOfStepStoredInFormatOneKeepsItsKey() throws IOException {
    TestEngine engine = loadFormatOne();
    JobRequest stored = engine.getPendingJobRequest("waiting", "flaky");
    engine
        .restart()
        .failJob("waiting", "flaky")
        .resumeOrder("waiting")
        .advanceTime(Duration.ofMinutes(5));

    assertThat(engine.getPendingJobRequest("waiting", "flaky").idempotencyKey())
        .isEqualTo(stored.idempotencyKey());
  }

  @Test
  void ordersStoredInFormatOneRunToCompletion() throws IOException {
    writeFixtureIfRequested();
    TestEngine engine = loadFormatOne();

    engine
        .restart()
        .advanceTime(Duration.ofMinutes(5))
        .sendEvent(new OrderEvent.UnstopJob("stopped", null))
        .addOrder("ended", "child", Json.createObject())
        .addOrder("early", parseJson("{key: 'DE'}"));
    engine
        .resumeOrder("waiting")
        .advanceSeconds(60)
        .sendSignal("inside", "go", null)
        .sendSignal("waiting", "go", null)
        .respondToAllJobs(request -> request.createCompleteEvent(null));
    for (Transition.OfStep step :
        List.copyOf(engine.transitions).stream()
            .filter(Transition.OfStep.class::isInstance)
            .map(Transition.OfStep.class::cast)
            .filter(candidate ->
                candidate.task() != null && candidate.type() == TransitionType.STEP_STARTED)
            .toList()) {
      engine.sendEvent(
          new OrderEvent.CompleteTask(
              step.toRecordKey(), null, step.task().taskId(), "clerk", null));
    }

    assertThat(
            Stream.of("inside", "waiting", "early", "scheduled", "astray").map(engine::getOutcome))
        .containsOnly("completed");
    assertThat(engine.getFinalTransition("inside").variables().without("large"))
        .hasToString("{\"key\":\"DE\",\"all\":[1.5,3],\"why\":\"planned\"}");
    assertThat(engine.getRejectionCodes())
        .containsExactlyInAnyOrder(RejectionCode.UNKNOWN_ORDER, RejectionCode.DUPLICATE_ORDER);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void newerFormatIsRejectedWithVersionInMessage() {
    assertThatThrownBy(
            () -> BatchingMessageSender.CODEC.decode(new byte[] {3, 0}, InternalMessage.class))
        .hasMessageContaining("format 3");
  }

  private static void loadFixtureLine(TestEngine engine, String[] fields) {
    switch (fields[0]) {
      case "request" ->
          engine.pendingJobRequests.add(
              Json.deserialize(fields[2].getBytes(UTF_8), JobRequest.class));
      case "task" -> engine.transitions.add(TransitionCodec.decode(fields[2].getBytes(UTF_8)));
      case "letter" ->
          engine.enqueueMessageBatch(
              Integer.parseInt(fields[1]), HexFormat.of().parseHex(fields[2]));
      default -> {
        InMemoryPartitionContext partitionContext =
            engine.partitionContexts.get(Integer.parseInt(fields[1]));
        String[] entry = fields[2].split(" ", 2);
        StateKey key = StateKey.of(HexFormat.of().parseHex(entry[0]));
        if (fields[0].equals("ended")) {
          partitionContext.endedRuns.put(key, Long.valueOf(entry[1]));
        } else {
          partitionContext.state.put(key, HexFormat.of().parseHex(entry[1]));
        }
      }
    }
  }

  private static void writeFixtureIfRequested() throws IOException {
    String file = System.getProperty("fixture.write");
    if (file == null) {
      return;
    }
    TestEngine engine =
        createDeployedEngine()
            .sendEvent(new OrderEvent.StopJob("stopped", null))
            .sendSignal("early", "go", null)
            .advanceSeconds(1);
    engine
        .addOrder("ended", "child", Json.createObject())
        .completeJob("ended", "work")
        .sendEvent(
            new OrderEvent.Add(
                "scheduled", null, "child", null, engine.getCurrentTime().plusSeconds(60), "1"));
    engine
        .addOrder("inside", parseJson("{key: 'DE'}").put("large", "x".repeat(1100)))
        .completeJob("inside", "item")
        .failJob("inside", "flaky")
        .sendEvent(new OrderEvent.Signal("inside", "e", "other", null));
    engine
        .addOrder("waiting", parseJson("{key: 'FR'}"))
        .cancelOrder("never")
        .pauseProcessing()
        .suspendOrder("waiting")
        .completeJob("inside", "inside")
        .sendToWrongPartition(OrderEvent.Add.of("astray", "child", null));
    engine.respondToJob(
        engine.getPendingJobRequests().stream()
            .filter(candidate -> candidate.job().equals("work"))
            .findFirst()
            .orElseThrow(),
        request -> request.createCompleteEvent(null));
    List<String> lines = new ArrayList<>();
    engine.messageBatchListener =
        (partition, batch) ->
            lines.add("letter " + partition + " " + HexFormat.of().formatHex(batch));
    engine.advanceSeconds(1).tickPartitions();
    for (InMemoryPartitionContext partitionContext : engine.partitionContexts) {
      while (!partitionContext.events.isEmpty()) {
        partitionContext.processNextInput();
      }
      partitionContext.getProcessor().flush();
      partitionContext.state.forEach((key, value) ->
          lines.add(
              "state "
                  + partitionContext.getPartitionId()
                  + " "
                  + key
                  + " "
                  + HexFormat.of().formatHex(value)));
      partitionContext.endedRuns.forEach((key, value) ->
          lines.add("ended " + partitionContext.getPartitionId() + " " + key + " " + value));
    }
    engine.pendingJobRequests.forEach(
        request -> lines.add("request - " + new String(Json.serialize(request), UTF_8)));
    engine.transitions.stream()
        .filter(candidate -> candidate instanceof Transition.OfStep step && step.task() != null)
        .forEach(candidate ->
            lines.add("task - " + new String(TransitionCodec.encode(candidate), UTF_8)));
    Files.write(Path.of(file), lines);
  }
}
