package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.createEngine;
import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.engine.timer.WatermarkTicker;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdleModeTest {
  private final TestEngine engine = createEngine("steps: [{job: a}]");

  @Test
  void eventActivatesAllPartitionsAndWaitingOrderAllowsIdleMode() {
    advanceOneMinute();
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.IDLE_INTERVAL);

    engine.addOrder("o").advanceSeconds(1);
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.ACTIVE_INTERVAL);
    assertThat(getLastWatermarkRecord().idle()).isTrue();

    engine.advanceSeconds(1).watermarkRecords.clear();
    advanceSecondBySecond(20);
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.ACTIVE_INTERVAL);
    assertThat(engine.watermarkRecords)
        .hasSize(20 * TestEngine.PARTITION_COUNT)
        .noneMatch(WatermarkRecord::idle);

    advanceSecondBySecond(20);
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.IDLE_INTERVAL);
    assertThat(getLastWatermarkRecord().idle()).isTrue();
  }

  @Test
  void stallAfterActivationIsNotReportedAsIdle() {
    advanceOneMinute();
    engine.addOrder("o").watermarkRecords.clear();

    engine.advanceSeconds(4);

    assertThat(engine.watermarkRecords)
        .filteredOn(watermarkRecord -> !watermarkRecord.idle())
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"steps: [{sleep: 100s}]", "steps: [{job: a, timeout: 100s}]"})
  void engineIsIdleUntilShortlyBeforeDistantTimer(String workflow) {
    engine.advanceSeconds(1).deployWorkflow("nap", workflow);
    engine.addOrder("o", "nap", TestEngine.parseJson("{}"));

    advanceSecondBySecond(80);
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.IDLE_INTERVAL);

    advanceSecondBySecond(12);
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.ACTIVE_INTERVAL);
  }

  @Test
  void engineIsIdleUntilShortlyBeforeScheduledRun() {
    engine
        .advanceSeconds(1)
        .deployWorkflow("hourly", "schedules: [{cron: '0 * * * *', zone: UTC}]\nsteps: [{job: a}]");
    int secondsUntilNextHour = 3600 - (int) (engine.getCurrentTime().getEpochSecond() % 3600);
    engine.advanceSeconds(1).advanceSeconds(secondsUntilNextHour - 100);

    advanceSecondBySecond(80);
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.IDLE_INTERVAL);

    advanceSecondBySecond(11);
    assertThat(getTickIntervals()).containsOnly(WatermarkTicker.ACTIVE_INTERVAL);
  }

  @Test
  void imminentTimerShortensTickInterval() {
    engine.advanceSeconds(1).deployWorkflow("nap", "steps: [{sleep: 500ms}]");
    advanceOneMinute();

    engine.addOrder("o", "nap", TestEngine.parseJson("{}"));

    assertThat(getTickIntervals()).containsOnlyOnce(PartitionProcessor.MIN_TICK_INTERVAL);
  }

  private WatermarkRecord getLastWatermarkRecord() {
    return engine.watermarkRecords.getLast();
  }

  private void advanceOneMinute() {
    advanceSecondBySecond(60);
  }

  private void advanceSecondBySecond(int seconds) {
    for (int second = 0; second < seconds; second++) {
      engine.advanceSeconds(1);
    }
  }

  private List<Duration> getTickIntervals() {
    return engine.partitionContexts.stream()
        .map(partitionContext ->
            partitionContext.getProcessor().getTickInterval(engine.getCurrentTime()))
        .toList();
  }
}
