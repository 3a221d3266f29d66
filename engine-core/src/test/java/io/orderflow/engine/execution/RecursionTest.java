package io.orderflow.engine.execution;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.partition.TestEngine;
import io.orderflow.engine.variables.OrderLimits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecursionTest {
  /** Far below the default, to keep the tests short. */
  private static final int MAX_RECURSION_ORDERS = 500;

  private static TestEngine createLimitedEngine(String yaml) {
    OrderLimits defaults = OrderLimits.DEFAULT;
    return createEngine(yaml)
        .withLimits(
            new OrderLimits(
                defaults.maxVariablesBytes(),
                defaults.maxJsonDepth(),
                defaults.maxForEachItems(),
                defaults.maxCallDepth(),
                MAX_RECURSION_ORDERS));
  }

  private static List<Transition.OfOrder> getOrderTransitions(
      TestEngine engine, TransitionType type) {
    return engine.getTransitions().stream()
        .filter(transition -> transition.type() == type)
        .map(Transition.OfOrder.class::cast)
        .toList();
  }

  @Test
  void exponentialRecursionFailsAtDefaultLimitWithoutAffectingOthers() {
    var engine =
        createEngine("steps: [{parallel: [{call: main}, {call: main}]}]")
            .deployWorkflow("sound", "steps: [{job: a}]");
    engine.addOrder("other", "sound", Json.createObject()).addOrder("o").completeJob("other", "a");

    assertThat(engine.getFinalTransition("o").error())
        .isEqualTo(
            new Failure(
                "runaway-recursion",
                "The workflow 'main' starts itself recursively, and has exceeded the limit of 10000 orders. Give the recursion a condition that ends it sooner."));
    assertThat(getOrderTransitions(engine, TransitionType.ORDER_STARTED)).hasSizeLessThan(10_010);
    assertThat(engine.getOutcome("other")).isEqualTo("completed");
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{add-order: main}, {add-order: main}",
        "{sleep: 1ms}, {add-order: main}, {add-order: main}",
        "{call: leaf}, {add-order: main}, {add-order: main}",
        "{parallel: [{call: '${workflow}'}, {call: '${workflow}'}]}",
        "{foreach: i, in: 'lists.range(400)', steps: [{call: main}]}",
        "{foreach: i, in: 'lists.range(400)', steps: [{try: [{add-order: main}], catch: [{noop: {}}]}]}",
        "{repeat: [{add-order: main}], while: 'true'}",
        "{call: main, retry: 1000}",
        "{try: [{call: main}], catch: [{call: main}]}",
        "{if: n < 30, then: [{call: main, variables: {n: '${n + 1}'}, retry: 2}], else: [{fail: bottom}]}",
        "{foreach: i, in: 'lists.range(100)', steps: [{call: back}]}",
        "{add-order: main}, {add-order: main}, {add-order: twice}"
      })
  void everyUnboundedRecursionTerminates(String steps) {
    var engine =
        createLimitedEngine("variables: {n: {default: 0}}\nsteps: [" + steps + "]")
            .deployWorkflow("leaf", "steps: [{noop: {}}]")
            .deployWorkflow("back", "steps: [{call: main}]")
            .deployWorkflow("twice", "steps: [{add-order: twice}, {add-order: twice}]");
    engine.addOrder("o").advanceSeconds(1);
    for (int second = 0; second < 20; second++) {
      engine.restart().advanceSeconds(1);
    }

    assertThat(getOrderTransitions(engine, TransitionType.ORDER_FAILED))
        .anyMatch(transition -> transition.error().code().equals("runaway-recursion"));
    assertThat(engine.getTransitions()).hasSizeLessThan(30 * MAX_RECURSION_ORDERS);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void inFlightOrdersRunNoStepAfterRecursionIsStopped() {
    var engine =
        createLimitedEngine(
            "steps: [{noop: {}}, {foreach: i, in: 'lists.range(600)', steps: [{add-order: main}]}]");
    engine.addOrder("o");

    assertThat(engine.getOutcome("o")).isEqualTo("failed: runaway-recursion");
    assertThat(getOrderTransitions(engine, TransitionType.ORDER_FAILED))
        .hasSizeGreaterThanOrEqualTo(MAX_RECURSION_ORDERS);
    assertThat(
            engine.getTransitions().stream()
                .dropWhile(transition -> transition.type() != TransitionType.ORDER_FAILED)
                .filter(transition -> transition.type() == TransitionType.ORDER_STARTED))
        .hasSizeGreaterThan(MAX_RECURSION_ORDERS / 2)
        .allSatisfy(lateStart ->
            assertThat(engine.getHistory(lateStart.toRecordKey()))
                .containsExactly("order.started", "order.failed"));
  }

  @ParameterizedTest
  @CsvSource({"call", "add-order"})
  void largeUnbalancedTreeCompletes(String stepKeyword) {
    var engine =
        createEngine(
            """
            steps:
              - if: n > 0
                then:
                  - foreach: i
                    in: lists.range(100)
                    steps: [{%s: main, variables: {n: '${i == 50 ? n - 1 : 0}'}}]
            """
                .formatted(stepKeyword));
    engine.addOrder("o", parseJson("{n: 32}"));

    assertThat(getOrderTransitions(engine, TransitionType.ORDER_COMPLETED)).hasSize(3201);
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void nonRecursiveChildrenAreNeitherCountedNorColocated() {
    var engine =
        createLimitedEngine(
                """
                steps:
                  - if: top
                    then: [{call: main, variables: {top: false}}]
                    else: [{foreach: i, in: 'lists.range(600)', steps: [{call: middle}]}]
                """)
            .deployWorkflow("middle", "steps: [{call: leaf}]")
            .deployWorkflow("leaf", "steps: [{job: a}]");
    engine.addOrder("o", parseJson("{top: true}"));

    assertThat(
            engine.getOrdersAtStep("a").stream()
                .map(orderId -> KeyPartitioner.getPartition(orderId, 3)))
        .hasSize(600)
        .contains(0, 1, 2);
    assertThat(
            engine.respondToAllJobs(request -> request.createCompleteEvent(null)).getOutcome("o"))
        .isEqualTo("completed");
  }

  @Test
  void independentRecursionsHaveSeparateLimits() {
    var engine =
        createLimitedEngine("steps: [{foreach: i, in: 'lists.range(40)', steps: [{call: down}]}]")
            .deployWorkflow(
                "down",
                "variables: {n: {default: 20}}\nsteps: [{if: n > 0, then: [{call: down, variables: {n: '${n - 1}'}}]}]");

    assertThat(engine.addOrder("o").getOutcome("o")).isEqualTo("completed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{if: n > 0, then: [{repeat: [{call: main, variables: {n: 0}}, {job: a}], while: 'true'}]}",
        "{job: a}, {add-order: main}"
      })
  void loopOrChainWithWaitsContinuesPastLimit(String steps) {
    var engine = createLimitedEngine("steps: [" + steps + "]").addOrder("o", parseJson("{n: 1}"));
    for (int iteration = 0; iteration < 2 * MAX_RECURSION_ORDERS; iteration++) {
      engine.respondToJob(
          engine.getPendingJobRequests().get(0), request -> request.createCompleteEvent(null));
    }

    assertThat(getOrderTransitions(engine, TransitionType.ORDER_COMPLETED))
        .hasSizeGreaterThan(MAX_RECURSION_ORDERS);
    assertThat(getOrderTransitions(engine, TransitionType.ORDER_FAILED)).isEmpty();
    assertThat(engine.cancelOrder(engine.getOrdersAtStep("a").get(0)).getLeakedKeyPrefixes())
        .isEmpty();
  }
}
