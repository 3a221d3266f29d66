package io.orderflow.latecomer.streams;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.message.Strings;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts the faults that affect only one record or one order. */
final class FaultReporter {
  private static final Logger LOG = LoggerFactory.getLogger(FaultReporter.class);

  private final Counter invalidRecords;
  private final Counter internalErrors;

  FaultReporter(MeterRegistry meterRegistry) {
    invalidRecords = meterRegistry.counter("orderflow.latecomer.invalid.records");
    internalErrors = meterRegistry.counter("orderflow.latecomer.internal.errors");
  }

  void reportInvalidRecord(String cause) {
    invalidRecords.increment();
    LOG.warn("Skipped an invalid record. {}", formatForLog(cause));
  }

  /** Rethrows failures of Kafka, and of RocksDB, which Kafka Streams wraps in the same type. */
  void handleFailure(String subject, RuntimeException failure) {
    if (failure instanceof KafkaException) {
      throw failure;
    }
    internalErrors.increment();
    LOG.error("Internal error for '{}'. Processing continues.", formatForLog(subject), failure);
  }

  private static String formatForLog(String text) {
    return Strings.truncate(text, 300).replaceAll("\\p{Cntrl}", " ");
  }
}
