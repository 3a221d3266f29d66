package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.yaml.YamlReader;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Sends arbitrary JSON, as the variable {@code v}, to every step kind and expression position. */
class ArbitraryValuesTest {
  private static final List<String> STEPS =
      """
      {job: a}
      {job: a, input: '${v}'}
      {job: a, input: {text: 'x${v}', list: ['${v}']}}
      {sql: 'select ${v}', into: rows}
      {email: {to: '${v}', subject: 'x${v}', body: '${v}'}}
      {task: '${v}'}
      {task: Check, role: '${v}'}
      {task: Check, agent: '${v}'}
      {task: Check, data: '${v}'}
      {set: {w: '${v}', w2.field: ['${w}']}}
      {set: {v.field: 1}}
      {if: v, then: [{noop: {}}], else: [{noop: {}}]}
      {steps: [{parallel: [{set: {w: '${v}'}}, {noop: {}}]}]}
      {foreach: i, in: v, steps: [{set: {w: '${i}'}}], collect: w, into: all}
      {foreach: i, in: '[v, v]', steps: [{job: a}], collect: i, into: all}
      {repeat: [{noop: {}}], while: v, max: 2}
      {repeat: [{noop: {}}], until: v, max: 2}
      {graph: {a: {noop: {}, on-success: [{to: b, if: v}]}, b: {noop: {}}}}
      {group: v, steps: [{job: echo}]}
      {sync: meet, needs: {main: 1}, session: v}
      {await: '${v}'}
      {sleep: '${v}'}
      {call: '${v}'}
      {call: child, variables: '${v}', into: result}
      {call: child, variables: {v: '${v}'}, into: result}
      {add-order: '${v}'}
      {add-order: child, variables: '${v}'}
      {fail: '${v}'}
      {fail: planned, code: '${v}'}
      """
          .lines()
          .toList();

  private static final List<String> EXPRESSIONS =
      List.of(
          "v + v",
          "v - 1",
          "v * v",
          "1 / v",
          "v % 7",
          "-v",
          "v < 1",
          "v == v",
          "v in [1, v]",
          "v[0]",
          "[1][v]",
          "{v: 1}",
          "size(v)",
          "int(v)",
          "double(v)",
          "string(v)",
          "timestamp(v)",
          "duration(v)",
          "v.trim()",
          "v.matches(v)",
          "v.map(x, x + x)");

  private static final List<String> EXTREME_VALUES =
      List.of(
          "null",
          "true",
          "false",
          "[]",
          "{}",
          "\"\"",
          "\" \"",
          "0",
          "-0.0",
          "1e400",
          "100e2147483647",
          "1e-2147483647",
          "-1e2147483647",
          "0e2147483647",
          "0.1e-2147483646",
          "-9223372036854775808",
          "9".repeat(1000),
          "0." + "1".repeat(998),
          "\"\\ud83d\"",
          "\"\\ude00x\"",
          "\"\\u0000\"",
          "{\"\\ud83d\": 1, \"\": {\"a.b\": 2}}",
          "{\"orderId\": 1}",
          "\"" + "😀".repeat(5000) + "\"",
          "\"x" + "😀".repeat(600) + "\"",
          "\"" + "x".repeat(270_000) + "\"",
          "\"" + "x".repeat(600_000) + "\"",
          "{\"" + "k".repeat(20_000) + "\": 1}",
          "[".repeat(61) + "]".repeat(61),
          "[".repeat(5000) + "]".repeat(5000),
          "{\"a\":".repeat(61) + "1" + "}".repeat(61),
          "\"child\"",
          "\"1ms\"",
          "\"-1s\"",
          "\"PT2562047788015215H\"",
          "\"9223372036854775807d\"",
          "\"+1000000000-12-31T23:59:59Z\"",
          "\"(a*)*[\"");

  /** The value arrives with the order, or from the step that {@code source} selects. */
  private static final Workflow WORKFLOW =
      YamlReader.readWorkflow(
              new WorkflowSource(
                  MAIN_WORKFLOW,
                  "main.workflow.yaml",
                  """
                  steps:
                    - {if: source == 'job', then: [{job: source}]}
                    - {if: source == 'signal', then: [{await: source}]}
                    - {if: source == 'task', then: [{task: Source, fields: {v: any}}]}
                    - parallel: [%s]
                  """
                      .formatted(
                          Stream.concat(
                                  STEPS.stream(),
                                  EXPRESSIONS.stream().map("{set: {w: '${ %s }'}}"::formatted))
                              .map("{try: [%s], catch: [{set: {caught: '${error}'}}]}"::formatted)
                              .collect(Collectors.joining(", ")))))
          .orElseThrow();

  @Provide
  Arbitrary<String> jsonValues() {
    Arbitrary<String> scalars =
        Arbitraries.oneOf(
            Arbitraries.of(EXTREME_VALUES),
            Arbitraries.longs()
                .flatMap(digits -> Arbitraries.integers().map(exponent -> digits + "e" + exponent)),
            Arbitraries.chars()
                .all()
                .list()
                .ofMaxSize(8)
                .map(units ->
                    units.stream()
                        .map(unit -> "\\u%04x".formatted((int) unit))
                        .collect(Collectors.joining("", "\"", "\""))));
    return Arbitraries.recursive(
        () -> scalars,
        values ->
            Arbitraries.oneOf(
                values.list().ofMaxSize(3).map(items -> "[" + String.join(",", items) + "]"),
                values.map(value -> "{\"field\":" + value + "}")),
        0,
        2);
  }

  @Provide
  Arbitrary<String> sources() {
    return Arbitraries.of("order", "job", "signal", "task");
  }

  @Provide
  Arbitrary<String> extremeValues() {
    return Arbitraries.of(EXTREME_VALUES);
  }

  /** jqwik generates every combination, since there are fewer than {@code tries}. */
  @Property(seed = "15")
  void extremeValueCausesNoInternalError(
      @ForAll("extremeValues") String value, @ForAll("sources") String source) {
    assertNoInternalError(value, source);
  }

  @Property(seed = "15", tries = 150)
  void arbitraryValueCausesNoInternalError(
      @ForAll("jsonValues") String value, @ForAll("sources") String source) {
    assertNoInternalError(value, source);
  }

  private static void assertNoInternalError(String value, String source) {
    var engine =
        new TestEngine().deployWorkflow(WORKFLOW).deployWorkflow("child", "steps: [{job: work}]");
    engine.containsFaults = true;
    engine.addOrder("bystander", "child", null);
    JobRequest bystanderJob = engine.pendingJobRequests.removeFirst();

    sendValue(engine, value, source);
    for (JobRequest request : engine.getPendingJobRequests()) {
      if (request.job().equals("echo")) {
        sendEvent(engine, "job.complete", "\"jobId\": \"" + request.jobId() + "\"", value);
      }
    }
    engine
        .respondToAllJobs(request -> request.createCompleteEvent(null))
        .advanceSeconds(1)
        .cancelOrder("o")
        .restart();
    engine
        .sendEvent(bystanderJob.createCompleteEvent(null))
        .respondToAllJobs(request -> request.createCompleteEvent(null));

    assertThat(engine.faults).isEmpty();
    assertThat(engine.getOutcome("bystander")).isEqualTo("completed");
    assertThat(engine.transitions).allMatch(it -> Strings.isWellFormed(it.toString()));
    assertThat(engine.jobRequests).allMatch(it -> Strings.isWellFormed(it.toString()));
    assertThat(engine.advanceSeconds(1).getLeakedKeyPrefixes()).isEmpty();
  }

  private static void sendValue(TestEngine engine, String value, String source) {
    if (source.equals("order")) {
      sendEvent(engine, "order.add", "\"workflow\": \"main\"", value + ", \"source\": \"order\"");
      return;
    }
    engine.addOrder("o", Json.createObject().put("source", source));
    switch (source) {
      case "job" ->
          sendEvent(
              engine,
              "job.complete",
              "\"jobId\": \"" + engine.pendingJobRequests.removeFirst().jobId() + "\"",
              value);
      case "signal" -> sendEvent(engine, "order.signal", "\"name\": \"source\"", value);
      default -> {
        String taskId =
            engine.getStepTransitions("o", TransitionType.STEP_STARTED).getLast().task().taskId();
        sendEvent(
            engine, "task.complete", "\"user\": \"anna\", \"taskId\": \"" + taskId + "\"", value);
      }
    }
  }

  private static void sendEvent(TestEngine engine, String type, String fields, String value) {
    engine.sendRawRecord(
        0,
        "{\"type\": \"%s\", \"orderId\": \"o\", %s, \"variables\": {\"v\": %s}}"
            .formatted(type, fields, value)
            .getBytes(UTF_8));
  }
}
