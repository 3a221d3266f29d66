package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.common.state.StateKey;
import io.orderflow.engine.state.CachingStateStore;
import io.orderflow.engine.state.KeyPrefix;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An {@link InMemoryEngine} on one partition whose clock can jump to the next timer or schedule.
 * Timers fire at exactly their due time, so that consecutive waits add up without drift.
 */
public final class VirtualTimeEngine extends InMemoryEngine {
  /** Thrown when the engine has emitted more transitions than its limit allows. */
  public static final class TransitionLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final InMemoryPartitionContext partition = partitionContexts.getFirst();
  private final int maxTransitions;

  public VirtualTimeEngine(Instant startTime, int maxTransitions) {
    super(startTime, 1, _ -> 0);
    this.maxTransitions = maxTransitions;
    // A timer fires when the watermark, which is the append time of a tick, is after its due time.
    messageAppendDelay = Duration.ofMillis(1);
  }

  /** Returns the due time of the next timer or schedule, or empty if there is none. */
  public Optional<Instant> findNextDueTime() {
    return Stream.concat(
            findNextTimer().stream(),
            workflowProvider.getScheduledWorkflows().stream()
                .flatMap(workflow -> workflow.schedules().stream())
                .flatMap(schedule -> schedule.findNextFireTime(getCurrentTime()).stream()))
        .min(Comparator.naturalOrder());
  }

  /** Sets the clock to {@code time}, and fires the timers and schedules that are due. */
  public void advanceTo(Instant time) {
    setCurrentTime(time);
    if (hasDueTimer() || !workflowProvider.getScheduledWorkflows().isEmpty()) {
      tickPartitions();
      runUntilIdle();
      fireDueTimers();
    }
  }

  /** Fires the timers that are due at the current time, and returns whether there were any. */
  @CanIgnoreReturnValue
  public boolean fireDueTimers() {
    boolean hasFired = false;
    while (hasDueTimer()) {
      // The watermark advances only once for each instant. A restart resets it.
      restart();
      tickPartitions();
      runUntilIdle();
      hasFired = true;
    }
    return hasFired;
  }

  /** Returns the variables of the open order {@code orderId}. */
  public ObjectNode readVariables(String orderId) {
    var store = new CachingStateStore(partition.getByteStore(), BatchingMessageSender.CODEC, 0);
    JsonNode order = requireNonNull(store.getTree(KeyPrefix.ORDER.toKey().append(orderId)));
    StateKey largeVariablesKey =
        KeyPrefix.LARGE_VARIABLES.toKey().append(order.path("runId").asString());
    return (ObjectNode)
        requireNonNull(
            order.hasNonNull("variables")
                ? order.get("variables")
                : store.getTree(largeVariablesKey));
  }

  @Override
  public InMemoryEngine sendRawRecord(int partitionId, byte[] value) {
    checkTransitionLimit();
    return super.sendRawRecord(partitionId, value);
  }

  @Override
  void enqueueMessageBatch(int partitionId, byte[] batch) {
    checkTransitionLimit();
    super.enqueueMessageBatch(partitionId, batch);
  }

  private void checkTransitionLimit() {
    if (transitions.size() > maxTransitions) {
      throw new TransitionLimitException();
    }
  }

  private boolean hasDueTimer() {
    return findNextTimer().filter(dueTime -> !dueTime.isAfter(getCurrentTime())).isPresent();
  }

  /** Reads the first timer key, which has the due time after its one-byte prefix. */
  private Optional<Instant> findNextTimer() {
    StateKey prefix = KeyPrefix.TIMER.toKey();
    return Optional.ofNullable(partition.state.ceilingKey(prefix))
        .filter(key -> key.compareTo(prefix.getUpperBound()) < 0)
        .map(key -> Instant.ofEpochMilli(ByteBuffer.wrap(key.getBytes()).getLong(1)));
  }
}
