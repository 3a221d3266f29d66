package io.orderflow.engine.streams;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import io.orderflow.common.message.Rejection;
import io.orderflow.engine.partition.InputRecord;
import io.orderflow.engine.partition.PartitionProcessor;
import io.orderflow.platform.kafka.CommitMarker;
import io.orderflow.platform.kafka.PreCommitHookStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** Passes the records and wall-clock ticks of one stream task to its {@code PartitionProcessor}. */
@SuppressWarnings("NullAway.Init")
final class EngineProcessor
    implements Processor<byte[], byte[], byte[], EngineTopology.OutputRecord>,
        StreamThreadCoordinator.Task {
  /** The cache size over all partitions, measured in encoded bytes. */
  private static final long TOTAL_CACHE_BYTES = 16L << 20;

  /** Large enough for an order's variables and a {@code foreach} list, both at the maximum size. */
  private static final long MIN_CACHE_BYTES = 2L << 20;

  private final EngineContext engineContext;
  private final String orderEventsTopic;
  private ProcessorContext<byte[], EngineTopology.OutputRecord> context;

  private StreamsPartitionContext partitionContext;
  private PartitionProcessor partitionProcessor;
  private InputOffsetTracker offsets;
  private StreamThreadCoordinator threadCoordinator;
  private PreCommitHookStore preCommitHookStore;
  private Duration tickInterval;
  private Cancellable tickSchedule;
  private long nextTickMs;

  EngineProcessor(EngineContext engineContext) {
    this.engineContext = engineContext;
    this.orderEventsTopic = engineContext.topics().getOrderEventsTopic();
  }

  /**
   * Creates all in-memory state. Kafka Streams calls it again after an aborted transaction, which
   * discards the uncommitted state.
   */
  @Override
  public void init(ProcessorContext<byte[], EngineTopology.OutputRecord> context) {
    this.context = context;
    threadCoordinator = StreamThreadCoordinator.getCurrent();
    partitionContext = new StreamsPartitionContext(engineContext, context, threadCoordinator);
    partitionProcessor =
        new PartitionProcessor(
            partitionContext,
            engineContext.partitionConfig(),
            Math.max(MIN_CACHE_BYTES, TOTAL_CACHE_BYTES / engineContext.partitionCount()));
    offsets =
        new InputOffsetTracker(
            partitionProcessor, engineContext.topicMonitor(), CommitMarker.getAndSet(context));
    for (String topic :
        List.of(orderEventsTopic, engineContext.topics().getEngineInternalTopic())) {
      offsets.seekToNextInput(
          threadCoordinator.getConsumer(),
          new TopicPartition(topic, partitionContext.getPartitionId()));
    }
    preCommitHookStore = context.getStateStore(PreCommitHookStore.STORE_NAME);
    preCommitHookStore.registerHook(() -> threadCoordinator.flushBeforeCommit(this));
    threadCoordinator.registerTask(partitionContext.getPartitionId(), this);
    engineContext
        .monitor()
        .registerPartition(partitionContext.getPartitionId(), partitionProcessor);

    scheduleTicks(PartitionProcessor.MIN_TICK_INTERVAL);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    RecordMetadata metadata = context.recordMetadata().orElseThrow();
    Instant now = partitionContext.startTimeSlice();
    offsets.markApplied(metadata);
    boolean isEvent = metadata.topic().equals(orderEventsTopic);
    if (isEvent) {
      partitionProcessor.processEvent(
          new InputRecord(
              record.value(),
              new Rejection.Source(metadata.topic(), metadata.partition(), metadata.offset()),
              record.timestamp()),
          now);
    } else {
      partitionProcessor.processMessageBatch(
          record.value(), Instant.ofEpochMilli(record.timestamp()), now);
    }
    adjustTickInterval(now);
    threadCoordinator.onRecordProcessed(this, metadata, now.toEpochMilli() - record.timestamp());
  }

  @Override
  public void flush() {
    preCommitHookStore.runInProcessorContext(() -> {
      offsets.savePositions();
      partitionProcessor.flush();
    });
  }

  @Override
  public void requestCommit() {
    context.commit();
  }

  @Override
  public boolean isIdle() {
    return partitionProcessor.isIdle();
  }

  @Override
  public Duration getTimeUntilTick() {
    return Duration.ofMillis(Math.max(0, nextTickMs - System.currentTimeMillis()) + 1);
  }

  @Override
  public void close() {
    // Kafka Streams 4.4.0 keeps the punctuators of a task that it revives (KAFKA-21847).
    if (tickSchedule != null) {
      tickSchedule.cancel();
    }
    if (partitionProcessor != null) {
      threadCoordinator.unregisterTask(partitionContext.getPartitionId());
      engineContext
          .monitor()
          .unregisterPartition(partitionContext.getPartitionId(), partitionProcessor);
    }
  }

  private void onTick(long timeMs) {
    offsets.checkTopicIds();
    updateNextTickTime(timeMs);
    Instant now = partitionContext.startTimeSlice();
    partitionProcessor.onTick(now);
    adjustTickInterval(now);
    threadCoordinator.onTickProcessed(this);
  }

  /**
   * Reschedules the punctuator if the tick interval has changed. Kafka Streams commits after every
   * punctuation, so ticks are as infrequent as possible.
   */
  private void adjustTickInterval(Instant now) {
    if (!partitionProcessor.getTickInterval(now).equals(tickInterval)) {
      // The cancelled tick may already have been due, so run it now.
      tickSchedule.cancel();
      partitionProcessor.onTick(now);
      scheduleTicks(partitionProcessor.getTickInterval(now));
    }
  }

  /**
   * Schedules ticks aligned to the epoch, so that an instance commits the ticks of all its
   * partitions together.
   */
  private void scheduleTicks(Duration interval) {
    tickInterval = interval;
    tickSchedule = context.schedule(Instant.EPOCH, interval, WALL_CLOCK_TIME, this::onTick);
    updateNextTickTime(System.currentTimeMillis());
  }

  private void updateNextTickTime(long timeMs) {
    long intervalMs = tickInterval.toMillis();
    nextTickMs = timeMs - timeMs % intervalMs + intervalMs;
  }
}
