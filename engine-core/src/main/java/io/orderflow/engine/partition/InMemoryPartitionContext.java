package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.JobCancellation;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionCodec;
import io.orderflow.common.message.WatermarkRecord;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.execution.DeduplicationStore;
import io.orderflow.engine.recovery.JobTopics;
import io.orderflow.engine.state.OrderedByteStore;
import io.orderflow.engine.state.StoredFormat;
import io.orderflow.engine.workflow.WorkflowProvider;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The input queues and stores of one partition, in memory. */
final class InMemoryPartitionContext implements PartitionContext {
  /**
   * An event or a message batch in its topic. {@code sequenceNumber} orders inputs with the same
   * append time.
   */
  record QueuedInput(
      long sequenceNumber, Instant appendTime, Consumer<PartitionProcessor> action) {}

  private static final int INPUTS_PER_COMMIT = 5;

  final Deque<QueuedInput> events = new ArrayDeque<>();
  final Deque<QueuedInput> messages = new ArrayDeque<>();
  final TreeMap<StateKey, byte[]> state = new TreeMap<>();
  final TreeMap<StateKey, Long> endedRuns = new TreeMap<>();

  private final InMemoryEngine engine;
  private final int partitionId;
  private @Nullable PartitionProcessor processor;
  private int workUnitCount;
  private int processedInputCount;
  long nextOffset;
  StoredFormat storedFormat = StoredFormat.CURRENT;

  InMemoryPartitionContext(InMemoryEngine engine, int partitionId) {
    this.engine = engine;
    this.partitionId = partitionId;
  }

  void restart(PartitionConfig config, long cacheBytes) {
    if (processor != null) {
      processor.flush();
    }
    processor = new PartitionProcessor(this, config, cacheBytes);
  }

  boolean hasInput() {
    return !events.isEmpty() || !messages.isEmpty();
  }

  /**
   * Processes the oldest input. Flushes every {@code INPUTS_PER_COMMIT} inputs, and when no input
   * is left.
   */
  void processNextInput() {
    boolean isEventNext =
        messages.isEmpty()
            || (!events.isEmpty()
                && events.peek().sequenceNumber() < messages.peek().sequenceNumber());
    workUnitCount = 0;
    (isEventNext ? events : messages).remove().action().accept(getProcessor());
    if (!hasInput() || ++processedInputCount % INPUTS_PER_COMMIT == 0) {
      getProcessor().flush();
    }
  }

  PartitionProcessor getProcessor() {
    return requireNonNull(processor);
  }

  @Override
  public boolean isExpired() {
    engine.faultInjector.run();
    return ++workUnitCount >= engine.workUnitsPerTimeSlice;
  }

  @Override
  public int getPartitionId() {
    return partitionId;
  }

  @Override
  public int getPartitionCount() {
    return engine.partitionCount;
  }

  @Override
  public int getOwnerPartition(String address) {
    engine.faultInjector.run();
    return engine.partitioner.applyAsInt(address);
  }

  @Override
  public WorkflowProvider getWorkflowProvider() {
    return engine.workflowProvider;
  }

  @Override
  public StoredFormat getStoredFormat() {
    return storedFormat;
  }

  @Override
  public JobTopics getJobTopics() {
    return engine.jobTopics;
  }

  @Override
  public void awaitDeployments() {}

  @Override
  public void sendBatch(int targetPartition, byte[] batch) {
    engine.enqueueMessageBatch(targetPartition, batch);
  }

  @Override
  public void publishWatermark(WatermarkRecord watermarkRecord) {
    engine.watermarkRecords.add(watermarkRecord);
  }

  @Override
  public void publishTransition(Transition transition, byte[] json) {
    engine.transitions.add(TransitionCodec.decode(json));
  }

  @Override
  public void publishJobRequest(String queue, JobRequest request, byte[] json) {
    JobRequest decodedRequest = Json.deserialize(json, JobRequest.class);
    engine.jobRequests.add(decodedRequest);
    engine.pendingJobRequests.add(decodedRequest);
  }

  @Override
  public void publishJobCancellation(JobCancellation cancellation, byte[] json) {
    engine.jobCancellations.add(Json.deserialize(json, JobCancellation.class));
  }

  @Override
  public boolean isInfrastructureFailure(Throwable exception) {
    return exception instanceof UncheckedIOException || !engine.containsFaults;
  }

  @Override
  public void reportFault(String input, Throwable exception) {
    engine.faults.add(exception);
  }

  @Override
  public void publishRejection(Rejection rejection, byte[] json) {
    engine.rejections.add(Json.deserialize(json, Rejection.class));
  }

  @Override
  public OrderedByteStore getByteStore() {
    return new OrderedByteStore() {
      @Override
      public byte @Nullable [] get(StateKey key) {
        return state.get(key);
      }

      @Override
      public void put(StateKey key, byte[] value) {
        state.put(key, value);
        engine.bytesWritten += value.length;
      }

      @Override
      public void delete(StateKey key) {
        state.remove(key);
      }

      @Override
      public List<Map.Entry<StateKey, byte[]>> scanRange(StateKey from, StateKey to, int limit) {
        List<Map.Entry<StateKey, byte[]>> entries = new ArrayList<>();
        var iterator = state.subMap(from, true, to, true).entrySet().iterator();
        while (entries.size() < limit && iterator.hasNext()) {
          entries.add(Map.Entry.copyOf(iterator.next()));
        }
        return entries;
      }
    };
  }

  @Override
  public DeduplicationStore.Buckets getDeduplicationBuckets() {
    return new DeduplicationStore.Buckets() {
      @Override
      public void put(long bucketMs, StateKey key, long endedMs) {
        endedRuns.put(createBucketKey(bucketMs, key), endedMs);
      }

      @Override
      public @Nullable Long get(long bucketMs, StateKey key) {
        return endedRuns.get(createBucketKey(bucketMs, key));
      }

      @Override
      public boolean containsKeyInRange(long bucketMs, StateKey from, StateKey to) {
        return !endedRuns
            .subMap(createBucketKey(bucketMs, from), createBucketKey(bucketMs, to))
            .isEmpty();
      }
    };
  }

  private static StateKey createBucketKey(long bucketMs, StateKey key) {
    return StateKey.of(
        ByteBuffer.allocate(Long.BYTES + key.getBytes().length)
            .putLong(bucketMs)
            .put(key.getBytes())
            .array());
  }
}
