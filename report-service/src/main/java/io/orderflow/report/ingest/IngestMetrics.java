package io.orderflow.report.ingest;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tracks the state of ingestion for the log, the metrics and the health indicator. */
final class IngestMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(IngestMetrics.class);

  private final MeterRegistry meterRegistry;
  private final AtomicLong lagRecords = new AtomicLong();
  private volatile boolean joinedGroup;
  private volatile @Nullable String failureReason;

  IngestMetrics(MeterRegistry meterRegistry) {
    this.meterRegistry = meterRegistry;
    Gauge.builder("orderflow.report.lag.records", lagRecords::get)
        .description("Offsets in this instance's partitions that are not yet in PostgreSQL")
        .register(meterRegistry);
  }

  void markJoinedGroup() {
    joinedGroup = true;
  }

  void setLagRecords(long recordCount) {
    lagRecords.set(recordCount);
  }

  void recordWrite(IngestBatch batch, Duration duration) {
    meterRegistry.timer("orderflow.report.writes").record(duration);
    meterRegistry.counter("orderflow.report.transitions").increment(batch.getTransitionCount());
    meterRegistry
        .counter("orderflow.report.foreign.records")
        .increment(batch.getMalformedRecordCount());
    batch
        .rejections
        .getCountByCode()
        .forEach((code, count) ->
            meterRegistry.counter("orderflow.report.rejections", "code", code).increment(count));
  }

  void countSkippedRecords(int count) {
    meterRegistry.counter("orderflow.report.skipped.records").increment(count);
  }

  void clearFailure() {
    if (failureReason != null) {
      LOG.info("The reports are being written again.");
      failureReason = null;
    }
  }

  void recordFailure(String reason) {
    meterRegistry.counter("orderflow.report.failures").increment();
    if (failureReason == null) {
      LOG.warn("Cannot write the reports, and will retry: {}", reason);
    }
    failureReason = reason;
  }

  /** Returns why ingestion is not working, or null if it is. */
  @Nullable String getError() {
    return joinedGroup ? failureReason : "The reader has not joined its consumer group yet.";
  }

  long getLagRecords() {
    return lagRecords.get();
  }
}
