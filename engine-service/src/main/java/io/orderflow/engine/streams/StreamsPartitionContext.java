package io.orderflow.engine.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.kafka.TopicNames;
import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.engine.execution.DeduplicationStore;
import io.orderflow.engine.partition.PartitionContext;
import io.orderflow.engine.recovery.JobTopics;
import io.orderflow.engine.state.OrderedByteStore;
import io.orderflow.engine.state.StoredFormat;
import io.orderflow.engine.streams.EngineTopology.OutputRecord;
import io.orderflow.engine.workflow.WorkflowProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** Provides a partition with the stores and sinks of its stream task. */
final class StreamsPartitionContext implements PartitionContext {
  /** Short enough that a poll full of long-running inputs cannot exceed the transaction timeout. */
  private static final long TIME_SLICE_NANOS = Duration.ofMillis(10).toNanos();

  /** A typical event needs fewer work units than this, so a JVM pause never splits it. */
  private static final int MIN_WORK_UNITS = 16;

  private final EngineContext engineContext;
  private final ProcessorContext<byte[], OutputRecord> context;
  private final StreamThreadCoordinator threadCoordinator;
  private final String transitionsTopic;
  private final String internalTopic;
  private final Map<String, String> jobTopicsByQueue = new HashMap<>();
  private final Map<String, List<Header>> headersByType = new HashMap<>();
  private long nowMs;
  private long timeSliceEndNanos;
  private int workUnitCount;

  StreamsPartitionContext(
      EngineContext engineContext,
      ProcessorContext<byte[], OutputRecord> context,
      StreamThreadCoordinator threadCoordinator) {
    this.engineContext = engineContext;
    this.context = context;
    this.threadCoordinator = threadCoordinator;
    this.transitionsTopic = engineContext.topics().getTransitionsTopic();
    this.internalTopic = engineContext.topics().getEngineInternalTopic();
  }

  /** Starts a time slice and returns its timestamp, which never decreases. */
  Instant startTimeSlice() {
    workUnitCount = 0;
    nowMs = Math.max(nowMs, System.currentTimeMillis());
    return Instant.ofEpochMilli(nowMs);
  }

  @Override
  public boolean isExpired() {
    if (++workUnitCount == MIN_WORK_UNITS) {
      timeSliceEndNanos = System.nanoTime() + TIME_SLICE_NANOS;
    }
    return workUnitCount > MIN_WORK_UNITS && System.nanoTime() - timeSliceEndNanos > 0;
  }

  @Override
  public int getPartitionId() {
    return context.taskId().partition();
  }

  @Override
  public int getPartitionCount() {
    return engineContext.partitionCount();
  }

  @Override
  public int getOwnerPartition(String address) {
    return KeyPartitioner.getPartition(address, engineContext.partitionCount());
  }

  @Override
  public OrderedByteStore getByteStore() {
    return new KeyValueStoreAdapter(context.getStateStore(EngineTopology.STATE_STORE));
  }

  @Override
  public DeduplicationStore.Buckets getDeduplicationBuckets() {
    return new WindowStoreAdapter(context.getStateStore(EngineTopology.DEDUPLICATION_STORE));
  }

  @Override
  public StoredFormat getStoredFormat() {
    return StoredFormat.CURRENT;
  }

  @Override
  public JobTopics getJobTopics() {
    return engineContext.topicMonitor();
  }

  @Override
  public WorkflowProvider getWorkflowProvider() {
    return engineContext.workflowRepository();
  }

  /**
   * Reads the workflows topic at most once for each poll. One read covers all records polled before
   * it, without comparing clocks.
   */
  @Override
  public void awaitDeployments() {
    threadCoordinator.runOncePerPoll(engineContext.workflowRepository()::readLatest);
  }

  @Override
  public void publishTransition(Transition transition, byte[] json) {
    publishKeyedRecord(
        transitionsTopic, transition.toRecordKey(), transition.type().getWireName(), json);
  }

  @Override
  public void publishJobRequest(String queue, JobRequest request, byte[] json) {
    publishKeyedRecord(
        jobTopicsByQueue.computeIfAbsent(queue, engineContext.topics()::getJobsTopic),
        request.orderId(),
        JobRequest.TYPE,
        json);
  }

  @Override
  public void publishJobCancellation(JobCancellation cancellation, byte[] json) {
    publishKeyedRecord(
        engineContext.topics().getJobCancellationsTopic(),
        cancellation.orderId(),
        JobCancellation.TYPE,
        json);
  }

  @Override
  public boolean isInfrastructureFailure(Throwable exception) {
    return Throwables.getCausalChain(exception).stream()
        .anyMatch(cause -> cause instanceof KafkaException || cause instanceof RocksDBException);
  }

  @Override
  public void reportFault(String input, Throwable exception) {
    engineContext.monitor().recordFault(getPartitionId(), input, exception);
  }

  @Override
  public void publishRejection(Rejection rejection, byte[] json) {
    engineContext.monitor().recordRejection(rejection.code());
    publishKeyedRecord(
        engineContext.topics().getRejectionsTopic(), rejection.orderId(), Rejection.TYPE, json);
  }

  @Override
  public void publishWatermark(WatermarkRecord watermarkRecord) {
    engineContext.monitor().recordWatermark(getPartitionId(), watermarkRecord);
    context.forward(
        new Record<>(
            null,
            new OutputRecord(
                engineContext.topics().getProgressTopic(),
                getPartitionId(),
                Json.serialize(watermarkRecord)),
            nowMs,
            createHeaders(WatermarkRecord.TYPE)),
        EngineTopology.BY_PARTITION_SINK);
  }

  @Override
  public void sendBatch(int partitionId, byte[] batch) {
    context.forward(
        new Record<>(null, new OutputRecord(internalTopic, partitionId, batch), nowMs),
        EngineTopology.BY_PARTITION_SINK);
  }

  private void publishKeyedRecord(String topic, @Nullable String key, String type, byte[] value) {
    context.forward(
        new Record<>(
            key == null ? null : key.getBytes(UTF_8),
            new OutputRecord(topic, getPartitionId(), value),
            nowMs,
            createHeaders(type)),
        EngineTopology.BY_KEY_SINK);
  }

  private RecordHeaders createHeaders(String type) {
    return new RecordHeaders(
        headersByType.computeIfAbsent(
            type,
            typeName ->
                List.of(new RecordHeader(TopicNames.TYPE_HEADER, typeName.getBytes(UTF_8)))));
  }
}
