package io.orderflow.engine.partition;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.common.message.EventDecoder;
import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.workflow.Workflow;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;

/**
 * Runs the whole engine in memory and in virtual time, for the test kit and for the engine's own
 * tests. Each action returns when all input has been processed. It is not thread-safe.
 */
public class InMemoryEngine {
  final int partitionCount;
  final ToIntFunction<String> partitioner;
  final InMemoryWorkflowProvider workflowProvider = new InMemoryWorkflowProvider();
  final InMemoryJobTopics jobTopics = new InMemoryJobTopics();
  final List<InMemoryPartitionContext> partitionContexts = new ArrayList<>();
  final List<Transition> transitions = new ArrayList<>();
  final List<JobRequest> jobRequests = new ArrayList<>();
  final List<JobRequest> pendingJobRequests = new ArrayList<>();
  final List<JobCancellation> jobCancellations = new ArrayList<>();
  final List<Rejection> rejections = new ArrayList<>();
  final List<WatermarkRecord> watermarkRecords = new ArrayList<>();
  final List<Throwable> faults = new ArrayList<>();

  /** False makes every exception propagate, so that containment cannot hide a bug from a test. */
  boolean containsFaults;

  /** Runs after each unit of work and whenever a message is addressed, and may throw. */
  Runnable faultInjector = () -> {};

  /** True queues events without processing them. */
  boolean paused;

  /** Added to the current time to give the append time of an internal message. */
  Duration messageAppendDelay = Duration.ZERO;

  OrderLimits limits = OrderLimits.DEFAULT;
  int workUnitsPerTimeSlice = 1000;
  long cacheBytes = 4 << 20;
  long bytesWritten;
  BiConsumer<Integer, byte[]> messageBatchListener = (_, _) -> {};

  private Instant now;
  private long nextSequenceNumber;

  /**
   * Creates an engine with no workflows, whose clock shows {@code startTime}.
   *
   * @param partitioner maps a record key to a partition below {@code partitionCount}
   */
  public InMemoryEngine(Instant startTime, int partitionCount, ToIntFunction<String> partitioner) {
    this.now = startTime;
    this.partitionCount = partitionCount;
    this.partitioner = partitioner;
    for (int partitionId = 0; partitionId < partitionCount; partitionId++) {
      partitionContexts.add(new InMemoryPartitionContext(this, partitionId));
    }
    restartPartitions();
  }

  @CanIgnoreReturnValue
  public InMemoryEngine deployWorkflow(Workflow workflow) {
    workflowProvider.deployWorkflow(workflow);
    return this;
  }

  /** Simulates a restart: flushes each partition, then discards its in-memory state. */
  @CanIgnoreReturnValue
  public InMemoryEngine restart() {
    restartPartitions();
    return this;
  }

  /**
   * Advances virtual time by {@code duration}, and fires the timers and schedules that become due.
   */
  @CanIgnoreReturnValue
  public InMemoryEngine advanceTime(Duration duration) {
    now = now.plus(duration);
    // Timers that do not fit in one time slice need further ticks.
    for (int previousOutputCount = -1;
        !paused && previousOutputCount != transitions.size() + rejections.size(); ) {
      previousOutputCount = transitions.size() + rejections.size();
      now = now.plusMillis(1);
      tickPartitions();
      runUntilIdle();
    }
    return this;
  }

  /** Appends {@code event} to the partition that owns its key. */
  @CanIgnoreReturnValue
  public InMemoryEngine sendEvent(OrderEvent event) {
    return sendRawRecord(partitioner.applyAsInt(event.toRecordKey()), Json.serialize(event));
  }

  @CanIgnoreReturnValue
  public InMemoryEngine sendRawRecord(int partitionId, byte[] value) {
    InMemoryPartitionContext partitionContext = partitionContexts.get(partitionId);
    var inputRecord =
        new InputRecord(
            value,
            new Rejection.Source("order-events", partitionId, partitionContext.nextOffset++),
            now.toEpochMilli());
    partitionContext.events.add(
        new InMemoryPartitionContext.QueuedInput(
            nextSequenceNumber++, now, processor -> processor.processEvent(inputRecord, now)));
    if (!paused) {
      runUntilIdle();
    }
    return this;
  }

  public Instant getCurrentTime() {
    return now;
  }

  public List<Transition> getTransitions() {
    return transitions;
  }

  public List<JobCancellation> getJobCancellations() {
    return jobCancellations;
  }

  public List<Rejection> getRejections() {
    return rejections;
  }

  /** Returns all job requests published so far, including those with a response. */
  public List<JobRequest> getJobRequests() {
    return jobRequests;
  }

  void setCurrentTime(Instant time) {
    now = time;
  }

  void tickPartitions() {
    partitionContexts.forEach(partitionContext -> {
      partitionContext.getProcessor().onTick(now);
      partitionContext.getProcessor().flush();
    });
  }

  void enqueueMessageBatch(int partitionId, byte[] batch) {
    messageBatchListener.accept(partitionId, batch);
    Instant appendTime = now.plus(messageAppendDelay);
    partitionContexts
        .get(partitionId)
        .messages
        .add(
            new InMemoryPartitionContext.QueuedInput(
                nextSequenceNumber++,
                appendTime,
                processor -> processor.processMessageBatch(batch, appendTime, now)));
  }

  void runUntilIdle() {
    while (partitionContexts.stream().anyMatch(InMemoryPartitionContext::hasInput)) {
      partitionContexts.stream()
          .filter(InMemoryPartitionContext::hasInput)
          .forEach(InMemoryPartitionContext::processNextInput);
    }
  }

  private void restartPartitions() {
    var config =
        new PartitionConfig(
            limits,
            EventDecoder.DEFAULT_MAX_ID_CHARS,
            Duration.ofHours(24),
            time -> LocalDate.ofInstant(time, ZoneOffset.UTC));
    partitionContexts.forEach(partitionContext -> partitionContext.restart(config, cacheBytes));
  }
}
