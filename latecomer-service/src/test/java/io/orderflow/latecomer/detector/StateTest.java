package io.orderflow.latecomer.detector;

import static io.orderflow.latecomer.detector.TestChecks.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.alert.Latecomer.WaitLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateTest {
  private final DetectorTestHarness harness = new DetectorTestHarness();

  @Test
  void runsThatEndBetweenTwoCommitsAreNeverStored() {
    harness.readCount = harness.writeCount = 0;
    harness.addCompletedRuns("shop", 1000, 1).detector.flush();
    assertThat(harness.readCount).isZero();
    assertThat(harness.writeCount).as("the clock and the durations").isEqualTo(2);
  }

  @Test
  void checkReadsOnlyLateRuns() {
    harness.addCompletedRuns("shop", 10, 100);
    IntStream.range(0, 10)
        .forEach(i -> harness.engine.startOrder("late" + i, "shop").startJob("late" + i, "pack"));
    harness.advanceSeconds(200);
    IntStream.range(0, 10_000).forEach(i -> harness.engine.startOrder("young" + i, "shop"));
    harness.restart().readCount = 0;

    assertThat(harness.findLateOrderIds(DEFAULT_CHECK)).hasSize(10);
    assertThat(harness.readCount).isLessThan(100);
  }

  @Test
  void valueSizeDoesNotGrowWithOpenStepCount() {
    harness.addCompletedRuns("shop", 1, 1).engine.startOrder("a", "shop");
    IntStream.range(0, 50_000).forEach(_ -> harness.engine.startJob("a", "pick"));

    assertThat(harness.advanceSeconds(10).runCheck(DEFAULT_CHECK).latecomers().get(0).waitingAt())
        .containsExactly(new WaitLocation("pick", "job", "pick"));
    assertThat(harness.state.values().stream().mapToInt(value -> value.length).max().orElseThrow())
        .isLessThan(200);

    harness.engine.completeOrder("a");
    assertThat(harness.restart().state).as("format, clock and durations").hasSize(3);
  }

  @Test
  void endedRunLeavesNoStoredState() {
    harness
        .addCompletedRuns("shop", 1, 1)
        .engine
        .startOrder("a", "shop")
        .startJob("a", "pick")
        .startJob("a", "pay");
    harness.detector.flush();

    harness.engine.completeSteps("a").startJob("a", "pack").completeOrder("a");

    assertThat(harness.restart().state).as("format, clock and durations").hasSize(3);
  }

  @Test
  void alertsOverActionLimitAreSentInNextExecution() {
    harness.addCompletedRuns("shop", 1, 1);
    IntStream.rangeClosed(0, CheckExecution.MAX_ACTIONS)
        .forEach(i -> harness.engine.startOrder("o" + i, "shop"));
    assertThat(harness.advanceSeconds(10).runCheck(DEFAULT_CHECK).hasPendingActions()).isTrue();
    assertThat(harness.runCheck(DEFAULT_CHECK).hasPendingActions()).isFalse();
    assertThat(harness.alerts)
        .extracting(Alert::toRecordKey)
        .hasSize(CheckExecution.MAX_ACTIONS + 1)
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void resultMatchesReferenceModelAcrossCommitsAndRestarts(long seed) {
    var random = new Random(seed);
    var startTimes = new TreeMap<String, Instant>();
    var lateRunIds = new HashSet<String>();
    long lastDurationSeconds = 5;
    harness.addCompletedRuns("shop", 1, 5);
    for (int iteration = 0; iteration < 1000; iteration++) {
      String orderId = "o" + random.nextInt(30);
      switch (random.nextInt(8)) {
        case 0 -> harness.restart();
        case 1 -> harness.detector.flush();
        case 2 -> harness.advanceSeconds(1);
        default -> {
          if (startTimes.putIfAbsent(orderId, harness.now) == null) {
            harness.engine.startOrder(orderId, "shop");
          } else if (random.nextInt(3) > 0) {
            harness.engine.completeSteps(orderId).startJob(orderId, "pack");
          } else {
            lastDurationSeconds =
                Duration.between(startTimes.remove(orderId), harness.advanceSeconds(1).now)
                    .toSeconds();
            harness.engine.completeOrder(orderId);
          }
        }
      }
      if (random.nextInt(4) == 0) {
        Instant cutoff = harness.now.minusSeconds(lastDurationSeconds + 2);
        var expected =
            startTimes.keySet().stream()
                .filter(candidate -> !startTimes.get(candidate).isAfter(cutoff))
                .toList();
        PartitionCheckResult result = harness.runCheck(createAbsoluteCheck(2, 1));
        assertThat(result.latecomers())
            .extracting(Latecomer::orderId)
            .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(result.total()).isEqualTo(expected.size());
        result.latecomers().forEach(candidate -> lateRunIds.add(candidate.runId()));
      }
    }
    assertThat(harness.alerts)
        .filteredOn(Alert.Late.class::isInstance)
        .map(candidate -> ((Alert.Late) candidate).latecomer().runId())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(lateRunIds);
  }

  @Test
  void readsStateInFormatOne() throws IOException {
    harness.state.clear();
    for (String line : Files.readAllLines(Path.of("src/test/resources/state-1.hex"))) {
      String[] entry = line.split(" ", 2);
      harness.state.put(HexFormat.of().parseHex(entry[0]), HexFormat.of().parseHex(entry[1]));
    }
    harness.createDetector();

    PartitionCheckResult result = harness.runCheck(DEFAULT_CHECK);
    Latecomer latecomer = result.latecomers().get(0);
    assertThat(List.of(latecomer.lifetimeMs(), latecomer.averageMs()))
        .containsExactly(20_000L, 10_000L);
    assertThat(latecomer.waitingAt()).containsExactly(new WaitLocation("close", "sync", "close"));
    assertThat(harness.detector.getSyncWaiters(result.syncSessions().iterator().next())).hasSize(1);
    assertThat(harness.alerts).as("its alert was sent before").isEmpty();
  }
}
