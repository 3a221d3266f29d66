package io.orderflow.latecomer.detector;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.alert.CheckResult;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.latecomer.ScriptedEngine;
import io.orderflow.latecomer.rule.CheckConfig;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Runs a detector in virtual time, with an in-memory store. */
final class DetectorTestHarness implements DetectorContext {
  final NavigableMap<byte[], byte[]> state = new TreeMap<>(Arrays::compareUnsigned);
  final List<Alert> alerts = new ArrayList<>();
  final List<String> invalidRecords = new ArrayList<>();
  final List<String> failedSubjects = new ArrayList<>();
  final List<OrderEvent.Delete> deletes = new ArrayList<>();
  final ScriptedEngine engine = new ScriptedEngine(() -> this.now, this::processTransition);
  Instant now = Instant.parse("2026-03-02T12:00:00Z");
  boolean dropsTransitions;
  boolean expectsFailures;
  long readCount;
  long writeCount;
  LatecomerDetector detector;

  private final Map<String, byte[]> publishedDurations = new HashMap<>();

  DetectorTestHarness() {
    createDetector();
    detector.processWatermark(new WatermarkRecord(now, now));
  }

  void createDetector() {
    detector =
        new LatecomerDetector(
            this,
            new LatecomerDetector.Config(
                100, day -> day.plusDays(1).atStartOfDay().toInstant(ZoneOffset.UTC)));
  }

  DetectorTestHarness restart() {
    detector.flush();
    createDetector();
    return this;
  }

  /**
   * Adds {@code runCount} completed runs of {@code durationSeconds} each, then advances time by one
   * second.
   */
  DetectorTestHarness addCompletedRuns(String workflow, int runCount, int durationSeconds) {
    for (int i = 0; i < runCount; i++) {
      engine.emitEndedRun(
          workflow, TransitionType.ORDER_COMPLETED, Duration.ofSeconds(durationSeconds));
    }
    return advanceSeconds(1);
  }

  /** Advances time by {@code seconds}, with one watermark record each second. */
  DetectorTestHarness advanceSeconds(int seconds) {
    return advanceSecondsWithLag(seconds, Duration.ZERO);
  }

  DetectorTestHarness advanceSecondsWithLag(int seconds, Duration lag) {
    for (int i = 0; i < seconds; i++) {
      now = now.plusSeconds(1);
      detector.processWatermark(new WatermarkRecord(now.minus(lag), now));
    }
    return this;
  }

  /** Advances time by {@code duration} without watermark records, as if the engine were down. */
  DetectorTestHarness simulateOutage(Duration duration) {
    now = now.plus(duration);
    return this;
  }

  PartitionCheckResult runCheck(CheckConfig check) {
    return runCheck(check, CheckResult.MAX_ROWS, now);
  }

  PartitionCheckResult runCheck(CheckConfig check, int limit, Instant wallClock) {
    detector.publishDurations();
    return detector.runCheck(new PartitionCheckRequest(check, limit, true, true), wallClock);
  }

  List<String> findLateOrderIds(CheckConfig check) {
    return runCheck(check).latecomers().stream()
        .sorted(Latecomer.BY_EXCESS)
        .map(Latecomer::orderId)
        .toList();
  }

  List<String> getAlertTypes() {
    return alerts.stream().map(Alert::type).toList();
  }

  private void processTransition(Transition transition) {
    if (!dropsTransitions) {
      detector.processTransition(
          transition.toRecordKey(),
          transition.type(),
          now.toEpochMilli(),
          TransitionCodec.encode(transition));
    }
  }

  @Override
  public byte[] get(byte[] key) {
    readCount++;
    return state.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    writeCount++;
    state.compute(key, (_, _) -> value);
  }

  @Override
  public void scanRange(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    for (var entry = state.ceilingEntry(from);
        entry != null && Arrays.compareUnsigned(entry.getKey(), to) <= 0;
        entry = state.higherEntry(entry.getKey())) {
      readCount++;
      if (!visitor.test(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }

  @Override
  public void publishDurations(String workflow, byte[] encodedDurations) {
    publishedDurations.put(workflow, encodedDurations);
  }

  @Override
  public List<byte[]> getPublishedDurations(String workflow) {
    return Stream.ofNullable(publishedDurations.get(workflow)).toList();
  }

  @Override
  public void publishAlert(Alert alert) {
    alerts.add(alert);
  }

  @Override
  public void sendDelete(OrderEvent.Delete delete) {
    deletes.add(delete);
  }

  @Override
  public void reportInvalidRecord(String cause) {
    invalidRecords.add(cause);
  }

  @Override
  public void handleFailure(String subject, RuntimeException failure) {
    if (!expectsFailures) {
      throw failure;
    }
    failedSubjects.add(subject);
  }
}
