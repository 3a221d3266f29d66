package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static io.orderflow.engine.partition.TestEngine.parseJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.TransitionType;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaitingTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"{await: go, timeout: 1m}", "{fail: planned, retry: {attempts: 2, delay: 1m}}"})
  void loopThatWaitsForTimerIsNotEndless(String step) {
    var engine =
        createEngine(
                "steps: [{repeat: [{try: [" + step + "], catch: [{noop: {}}]}], while: 'true'}]")
            .addOrder("o");
    for (int minute = 0; minute < 10_010; minute++) {
      engine.advanceSeconds(61);
    }
    assertThat(engine.getOutcome("o")).isEqualTo("live");
  }

  @Test
  void chainOfOrdersThatTimeOutHasNoDepthLimit() {
    var engine =
        createEngine("steps: [{try: [{await: go, timeout: 1m}], catch: [{add-order: main}]}]")
            .addOrder("o");
    for (int minute = 0; minute < 40; minute++) {
      engine.advanceSeconds(61);
    }
    assertThat(engine.transitions)
        .filteredOn(it -> it.type() == TransitionType.ORDER_COMPLETED)
        .hasSize(40);
  }

  @Test
  void signalBeforeScheduleIsDueIsDelivered() {
    String orderId = "main@2027-03-01T08:05:00Z";
    var engine = createEngine("schedules: [{cron: '5 8 * * *', zone: UTC}]\nsteps: [{await: go}]");
    engine.sendSignal(orderId, "go", parseJson("{x: 1}")).advanceSeconds(1).advanceSeconds(300);

    assertThat(engine.getFinalTransition(orderId).variables()).isEqualTo(parseJson("{x: 1}"));
    assertThat(engine.getLeakedKeyPrefixes()).isEmpty();
  }

  @Test
  void timerBacklogIsFiredWithoutFurtherTicks() {
    var engine = createEngine("steps: [{sleep: 1m}]");
    IntStream.range(0, 3000).forEach(number -> engine.addOrder("o" + number));
    engine.workUnitsPerTimeSlice = 20;

    engine.pauseProcessing().advanceSeconds(61).tickPartitions();
    engine.runUntilIdle();

    assertThat(engine.sumCounters()).isZero();
  }
}
