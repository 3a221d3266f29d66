package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.TransitionType;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class LimitsTest {
  private static ObjectNode createItems(int itemCount) {
    ObjectNode variables = Json.createObject();
    IntStream.range(0, itemCount).forEach(variables.putArray("items")::add);
    return variables;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {repeat: [{noop: {}}], while: 'true'}                                                | endless-loop
          {repeat: [{repeat: [{steps: [{if: 'true', then: [{if: 'false', then: [{noop: {}}]}]}]}], while: 'true', max: 2000000}], while: 'true'} | endless-loop
          {call: main}                                                                         | too-large
          {repeat: [{set: {x: ['${x}', '${x}']}}], while: 'true'}                              | too-large
          {repeat: [{set: {x: ['${x}']}}], while: 'true'}                                      | too-large
          """)
  void orderExceedingLimitFailsWithoutAffectingOthers(String step, String code) {
    var engine =
        createEngine("variables: {x: {default: 1}}\nsteps: [" + step + "]")
            .deployWorkflow("sound", "steps: [{job: a}]");
    engine.addOrder("other", "sound", Json.createObject()).addOrder("o").completeJob("other", "a");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: " + code);
    assertThat(engine.getOutcome("other")).isEqualTo("completed");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void recursiveAddOrderWithoutWaitStopsAtCallDepth() {
    var engine = createEngine("steps: [{add-order: main}]").addOrder("o");

    assertThat(
            engine.getTransitions().stream()
                .filter(transition -> transition.type() == TransitionType.ORDER_STARTED))
        .hasSize(33);
  }

  @Test
  void oversizedVariablesRejectAddOrFailStep() {
    String largeValue = "x".repeat(300 * 1024);
    var engine = createEngine("steps: [{job: a}]");
    engine.addOrder("big", Json.createObject().put("a", largeValue).put("b", largeValue));
    engine
        .addOrder("o", Json.createObject().put("a", largeValue))
        .completeJob("o", "a", Json.createObject().put("b", largeValue));

    assertThat(engine.getRejectionCodes()).containsExactly(RejectionCode.TOO_LARGE);
    assertThat(Json.serialize(engine.getRejections().get(0))).hasSizeLessThan(1 << 20);
    assertThat(engine.getOutcome("o")).isEqualTo("failed: too-large");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void oversizedListFailsForEach() {
    var engine =
        createEngine("steps: [{foreach: i, in: items, steps: [{job: a}]}]")
            .addOrder("o", createItems(50_001));

    assertThat(engine.getOutcome("o")).isEqualTo("failed: too-large");
  }

  @Test
  void bytesWrittenPerItemDoNotGrowWithListSize() {
    assertThat(measureBytesPerItem(5_000)).isLessThan(measureBytesPerItem(500) * 1.1);
  }

  private static double measureBytesPerItem(int itemCount) {
    var engine =
        createEngine("steps: [{foreach: i, in: items, steps: [{job: a}], collect: r, into: all}]");
    engine
        .addOrder("o", createItems(itemCount))
        .respondToAllJobs(request -> request.createCompleteEvent(parseJson("{r: 1}")));
    assertThat(engine.getFinalTransition("o").variables().get("all")).hasSize(itemCount);
    return (double) engine.bytesWritten / itemCount;
  }
}
