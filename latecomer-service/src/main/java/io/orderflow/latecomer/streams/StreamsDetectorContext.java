package io.orderflow.latecomer.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.MeterRegistry;
import io.orderflow.common.alert.Alert;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.latecomer.detector.DetectorContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Provides a detector with its Kafka Streams stores and outputs. */
final class StreamsDetectorContext implements DetectorContext {
  private final ProcessorContext<String, byte[]> context;
  private final KeyValueStore<Bytes, byte[]> runStore;
  private final KeyValueStore<String, byte[]> durationStore;
  private final DeleteSender deleteSender;
  private final MeterRegistry meterRegistry;
  private final FaultReporter faults;
  private boolean hasOutput;

  StreamsDetectorContext(
      ProcessorContext<String, byte[]> context,
      DeleteSender deleteSender,
      MeterRegistry meterRegistry) {
    this.context = context;
    this.runStore = context.getStateStore(LatecomerTopology.RUNS_STORE);
    this.durationStore = context.getStateStore(LatecomerTopology.DURATIONS_STORE);
    this.deleteSender = deleteSender;
    this.meterRegistry = meterRegistry;
    this.faults = new FaultReporter(meterRegistry);
  }

  /**
   * Returns whether any record was forwarded since the previous call. Such records become visible
   * only after a commit.
   */
  boolean getAndResetHasOutput() {
    boolean previousValue = hasOutput;
    hasOutput = false;
    return previousValue;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return runStore.get(Bytes.wrap(key));
  }

  @Override
  public void put(byte[] key, byte @Nullable [] value) {
    runStore.put(Bytes.wrap(key), value);
  }

  @Override
  public void scanRange(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    try (var entries = runStore.range(Bytes.wrap(from), Bytes.wrap(to))) {
      boolean shouldContinue = true;
      while (shouldContinue && entries.hasNext()) {
        KeyValue<Bytes, byte[]> entry = entries.next();
        shouldContinue = visitor.test(entry.key.get(), entry.value);
      }
    }
  }

  @Override
  public void publishDurations(String workflow, byte[] value) {
    String key = workflow + '\0' + context.taskId().partition();
    hasOutput = true;
    context.forward(
        new Record<>(key, value, context.currentSystemTimeMs()), LatecomerTopology.DURATIONS_SINK);
  }

  void publishGapRecord(GapRecord gapRecord) {
    hasOutput = true;
    context.forward(
        new Record<>(gapRecord.key(), Json.serialize(gapRecord), context.currentSystemTimeMs()),
        LatecomerTopology.DURATIONS_SINK);
  }

  @Override
  public List<byte[]> getPublishedDurations(String workflow) {
    var values = new ArrayList<byte[]>();
    try (var entries = durationStore.range(workflow + '\0', workflow + '\1')) {
      entries.forEachRemaining(entry -> values.add(entry.value));
    }
    return values;
  }

  @Override
  public void publishAlert(Alert alert) {
    var headers = new RecordHeaders().add(TopicNames.TYPE_HEADER, alert.type().getBytes(UTF_8));
    boolean isDeletion = alert.type().equals(Alert.DELETED);
    hasOutput = true;
    context.forward(
        new Record<>(
            alert.toRecordKey(), Json.serialize(alert), context.currentSystemTimeMs(), headers),
        isDeletion ? LatecomerTopology.DELETIONS_SINK : LatecomerTopology.ALERTS_SINK);
    meterRegistry.counter("orderflow.latecomer.alerts", "type", alert.type()).increment();
  }

  @Override
  public void sendDelete(OrderEvent.Delete delete) {
    deleteSender.sendDelete(delete);
  }

  @Override
  public void reportInvalidRecord(String cause) {
    faults.reportInvalidRecord(cause);
  }

  @Override
  public void handleFailure(String subject, RuntimeException failure) {
    faults.handleFailure(subject, failure);
  }
}
