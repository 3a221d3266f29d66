package io.orderflow.engine.streams;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.engine.partition.PartitionProcessor;
import io.orderflow.engine.recovery.InputGap;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Exposes the metrics of this instance's partitions, and reports health as down if the watermark
 * has not advanced for {@code STALL_TIMEOUT}.
 */
final class EngineMonitor implements HealthIndicator {
  private static final Logger LOG = LoggerFactory.getLogger(EngineMonitor.class);
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(30);

  private record PartitionStatus(PartitionProcessor processor, WatermarkRecord watermarkRecord) {}

  private final MeterRegistry meterRegistry;
  private final Counter internalErrors;
  private final Map<Integer, PartitionStatus> statusByPartitionId = new ConcurrentHashMap<>();

  EngineMonitor(MeterRegistry meterRegistry) {
    this.meterRegistry = meterRegistry;
    this.internalErrors = meterRegistry.counter("orderflow.engine.internal.errors");
    Gauge.builder(
            "orderflow.engine.deferred.orders",
            () -> sumOverPartitions(PartitionProcessor::getDeferredOrderCount))
        .register(meterRegistry);
    Gauge.builder(
            "orderflow.engine.open.orders",
            () -> sumOverPartitions(PartitionProcessor::getOpenOrderCount))
        .register(meterRegistry);
    Gauge.builder(
            "orderflow.engine.waiters",
            () -> sumOverPartitions(PartitionProcessor::getLockWaiterCount))
        .tag("at", "group")
        .register(meterRegistry);
    Gauge.builder(
            "orderflow.engine.waiters",
            () -> sumOverPartitions(PartitionProcessor::getBarrierWaiterCount))
        .tag("at", "sync")
        .register(meterRegistry);
    Gauge.builder(
            "orderflow.engine.watermark.lag",
            () -> getMaxAge(WatermarkRecord::watermark).toMillis() / 1000.0)
        .baseUnit("seconds")
        .register(meterRegistry);
    Stream.of(RejectionCode.values()).forEach(this::getRejectionCounter);
  }

  void registerPartition(int partitionId, PartitionProcessor processor) {
    Instant now = Instant.now();
    statusByPartitionId.put(
        partitionId, new PartitionStatus(processor, new WatermarkRecord(now, now)));
  }

  /** Removes {@code processor}, unless another thread has already reopened the partition. */
  void unregisterPartition(int partitionId, PartitionProcessor processor) {
    statusByPartitionId.computeIfPresent(
        partitionId, (_, status) -> status.processor() == processor ? null : status);
  }

  void recordWatermark(int partitionId, WatermarkRecord watermarkRecord) {
    statusByPartitionId.computeIfPresent(
        partitionId, (_, status) -> new PartitionStatus(status.processor(), watermarkRecord));
  }

  /** Logs and counts an exception whose input has been rolled back. */
  void recordFault(int processor, String input, Throwable exception) {
    internalErrors.increment();
    LOG.error("Partition {} rolled back {}.", processor, input, exception);
  }

  List<InputGap> getInputGaps() {
    return statusByPartitionId.values().stream()
        .flatMap(status -> status.processor().getInputGaps().stream())
        .toList();
  }

  void recordRejection(RejectionCode code) {
    getRejectionCounter(code).increment();
  }

  @Override
  public Health health() {
    Duration stallDuration = getMaxAge(WatermarkRecord::at);
    if (stallDuration.compareTo(STALL_TIMEOUT) < 0) {
      return Health.up().build();
    }
    return Health.down()
        .withDetail(
            "problem",
            "The watermark has not moved for "
                + stallDuration.toSeconds()
                + " s, so no timer fires. Some partition of the engine is far behind, or has no instance.")
        .build();
  }

  private Counter getRejectionCounter(RejectionCode code) {
    return meterRegistry.counter("orderflow.engine.rejections", "code", code.getWireName());
  }

  private long sumOverPartitions(ToLongFunction<PartitionProcessor> countGetter) {
    return statusByPartitionId.values().stream()
        .map(PartitionStatus::processor)
        .mapToLong(countGetter)
        .sum();
  }

  private Duration getMaxAge(Function<WatermarkRecord, Instant> timeGetter) {
    Instant now = Instant.now();
    return Duration.between(
        statusByPartitionId.values().stream()
            .map(PartitionStatus::watermarkRecord)
            .map(timeGetter)
            .min(Comparator.naturalOrder())
            .orElse(now),
        now);
  }
}
