package io.orderflow.engine.partition;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orderflow.client.KeyPartitioner;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.RejectionCode;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.recovery.InputGap;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.variables.OrderLimits;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import io.orderflow.engine.workflow.yaml.YamlReader;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;

/**
 * An {@link InMemoryEngine} on three partitions, with the actions, queries and fault injection that
 * the engine's own tests use.
 */
public final class TestEngine extends InMemoryEngine {
  public static final Instant START_TIME = Instant.parse("2027-03-01T08:00:00Z");
  public static final String MAIN_WORKFLOW = "main";
  public static final int PARTITION_COUNT = 3;

  private static final ObjectReader LENIENT_JSON_READER =
      Json.MAPPER
          .readerFor(ObjectNode.class)
          .withFeatures(
              JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES);

  public TestEngine() {
    super(START_TIME, PARTITION_COUNT, key -> KeyPartitioner.getPartition(key, PARTITION_COUNT));
  }

  /** Creates an engine with {@code yaml} deployed as the workflow {@code main}. */
  public static TestEngine createEngine(String yaml) {
    return new TestEngine().deployWorkflow(MAIN_WORKFLOW, yaml);
  }

  /** Parses a JSON object, allowing single quotes and unquoted property names. */
  public static ObjectNode parseJson(String text) {
    return LENIENT_JSON_READER.readValue(text);
  }

  @CanIgnoreReturnValue
  public TestEngine deployWorkflow(String name, String yaml) {
    return deployWorkflow(
        YamlReader.readWorkflow(new WorkflowSource(name, name + ".workflow.yaml", yaml))
            .orElseThrow());
  }

  @CanIgnoreReturnValue
  @Override
  public TestEngine deployWorkflow(Workflow workflow) {
    super.deployWorkflow(workflow);
    return this;
  }

  @CanIgnoreReturnValue
  @Override
  public TestEngine restart() {
    super.restart();
    return this;
  }

  @CanIgnoreReturnValue
  public TestEngine withLimits(OrderLimits newLimits) {
    limits = newLimits;
    return restart();
  }

  /** Queues events without processing them, until {@link #resumeProcessing} is called. */
  @CanIgnoreReturnValue
  public TestEngine pauseProcessing() {
    paused = true;
    return this;
  }

  @CanIgnoreReturnValue
  public TestEngine resumeProcessing() {
    paused = false;
    return advanceTime(Duration.ofSeconds(1));
  }

  @CanIgnoreReturnValue
  @Override
  public TestEngine advanceTime(Duration duration) {
    super.advanceTime(duration);
    return this;
  }

  @CanIgnoreReturnValue
  public TestEngine advanceSeconds(long seconds) {
    return advanceTime(Duration.ofSeconds(seconds));
  }

  @CanIgnoreReturnValue
  public TestEngine addOrder(String orderId) {
    return addOrder(orderId, MAIN_WORKFLOW, Json.createObject());
  }

  @CanIgnoreReturnValue
  public TestEngine addOrder(String orderId, ObjectNode variables) {
    return addOrder(orderId, MAIN_WORKFLOW, variables);
  }

  @CanIgnoreReturnValue
  public TestEngine addOrder(String orderId, String workflow, ObjectNode variables) {
    return sendEvent(OrderEvent.Add.of(orderId, workflow, variables));
  }

  @CanIgnoreReturnValue
  public TestEngine completeJob(String orderId, String jobName) {
    return completeJob(orderId, jobName, Json.createObject());
  }

  @CanIgnoreReturnValue
  public TestEngine completeJob(String orderId, String jobName, ObjectNode result) {
    return respondToJob(
        getPendingJobRequest(orderId, jobName), request -> request.createCompleteEvent(result));
  }

  @CanIgnoreReturnValue
  public TestEngine failJob(String orderId, String jobName) {
    return respondToJob(
        getPendingJobRequest(orderId, jobName),
        request -> request.createFailEvent("broken", jobName + " broke", true));
  }

  @CanIgnoreReturnValue
  public TestEngine respondToJob(JobRequest request, Function<JobRequest, OrderEvent> worker) {
    pendingJobRequests.remove(request);
    return sendEvent(worker.apply(request));
  }

  /**
   * Responds to every pending job request with {@code worker}, including requests that the
   * responses cause.
   */
  @CanIgnoreReturnValue
  public TestEngine respondToAllJobs(Function<JobRequest, OrderEvent> worker) {
    while (!pendingJobRequests.isEmpty()) {
      List<JobRequest> pendingRequests = List.copyOf(pendingJobRequests);
      pendingJobRequests.clear();
      pendingRequests.forEach(request -> sendEvent(worker.apply(request)));
    }
    return this;
  }

  @CanIgnoreReturnValue
  public TestEngine sendSignal(String orderId, String signalName, ObjectNode variables) {
    return sendEvent(new OrderEvent.Signal(orderId, null, signalName, variables));
  }

  @CanIgnoreReturnValue
  public TestEngine suspendOrder(String orderId) {
    return sendEvent(new OrderEvent.Suspend(orderId, null));
  }

  @CanIgnoreReturnValue
  public TestEngine resumeOrder(String orderId) {
    return sendEvent(new OrderEvent.Resume(orderId, null));
  }

  @CanIgnoreReturnValue
  public TestEngine cancelOrder(String orderId) {
    return sendEvent(new OrderEvent.Cancel(orderId, null, null));
  }

  @CanIgnoreReturnValue
  public TestEngine forceCancel(String orderId) {
    return sendEvent(new OrderEvent.Cancel(orderId, null, null, true));
  }

  @CanIgnoreReturnValue
  public TestEngine sendHeartbeat(JobRequest request) {
    return sendEvent(
        new OrderEvent.HeartbeatJob(request.orderId(), null, request.jobId(), null, null));
  }

  @CanIgnoreReturnValue
  @Override
  public TestEngine sendEvent(OrderEvent event) {
    super.sendEvent(event);
    return this;
  }

  /**
   * Appends {@code event} to a partition that does not own its key, as a producer with a different
   * partitioner would.
   */
  @CanIgnoreReturnValue
  public TestEngine sendToWrongPartition(OrderEvent event) {
    return sendRawRecord(
        (KeyPartitioner.getPartition(event.toRecordKey(), PARTITION_COUNT) + 1) % PARTITION_COUNT,
        Json.serialize(event));
  }

  @CanIgnoreReturnValue
  @Override
  public TestEngine sendRawRecord(int partitionId, byte[] value) {
    super.sendRawRecord(partitionId, value);
    return this;
  }

  public List<RejectionCode> getRejectionCodes() {
    return rejections.stream().map(Rejection::code).toList();
  }

  public List<JobRequest> getPendingJobRequests() {
    return List.copyOf(pendingJobRequests);
  }

  /** Returns the oldest pending request of {@code orderId} for {@code jobName}. */
  public JobRequest getPendingJobRequest(String orderId, String jobName) {
    return pendingJobRequests.stream()
        .filter(request -> request.orderId().equals(orderId) && request.job().equals(jobName))
        .findFirst()
        .orElseThrow(() ->
            new AssertionError(
                "No request for " + jobName + " in " + getHistory(orderId) + " " + rejections));
  }

  /** Returns the sorted ids of the orders with a pending request for {@code jobName}. */
  public List<String> getOrdersAtStep(String jobName) {
    return pendingJobRequests.stream()
        .filter(request -> request.job().equals(jobName))
        .map(JobRequest::orderId)
        .sorted()
        .toList();
  }

  /** Returns the job names of the pending requests of {@code orderId}. */
  public List<String> getPendingJobNames(String orderId) {
    return pendingJobRequests.stream()
        .filter(request -> request.orderId().equals(orderId))
        .map(JobRequest::job)
        .toList();
  }

  /**
   * Returns the transitions of {@code orderId} as strings, such as {@code order.started} and {@code
   * step.completed charge}.
   */
  public List<String> getHistory(String orderId) {
    return transitions.stream()
        .filter(transition -> transition.toRecordKey().equals(orderId))
        .map(transition ->
            transition.type().getWireName()
                + (transition instanceof Transition.OfStep step
                    ? " " + step.execution().step()
                    : ""))
        .toList();
  }

  public List<Transition.OfStep> getStepTransitions(String orderId, TransitionType type) {
    return transitions.stream()
        .filter(transition -> transition.type() == type && transition.toRecordKey().equals(orderId))
        .map(Transition.OfStep.class::cast)
        .toList();
  }

  /**
   * Returns the transition that ended {@code orderId}, and throws {@link AssertionError} if it has
   * not ended.
   */
  public Transition.OfOrder getFinalTransition(String orderId) {
    return transitions.stream()
        .filter(transition ->
            transition.type().isOrderEnd() && transition.toRecordKey().equals(orderId))
        .map(Transition.OfOrder.class::cast)
        .reduce((_, later) -> later)
        .orElseThrow(() ->
            new AssertionError(
                orderId + " has not ended: " + getHistory(orderId) + " " + rejections));
  }

  /**
   * Returns the outcome of {@code orderId}, such as {@code completed} or {@code failed: CODE}, or
   * {@code live} if it has not ended.
   */
  public String getOutcome(String orderId) {
    if (transitions.stream()
        .noneMatch(transition ->
            transition.type().isOrderEnd() && transition.toRecordKey().equals(orderId))) {
      return "live";
    }
    Transition.OfOrder finalTransition = getFinalTransition(orderId);
    return finalTransition.type().getOutcome()
        + (finalTransition.error() == null ? "" : ": " + finalTransition.error().code());
  }

  /**
   * Returns the key prefixes that still have stored entries, except those that are not tied to an
   * order.
   */
  public Set<KeyPrefix> getLeakedKeyPrefixes() {
    Set<KeyPrefix> prefixes =
        EnumSet.complementOf(
            EnumSet.of(
                KeyPrefix.COUNTER,
                KeyPrefix.JOB_STOP_STATE,
                KeyPrefix.SCHEDULES,
                KeyPrefix.JOB_TOPIC));
    prefixes.removeIf(prefix ->
        partitionContexts.stream()
            .allMatch(partitionContext ->
                partitionContext
                    .state
                    .subMap(prefix.toKey(), prefix.toKey().getUpperBound())
                    .isEmpty()));
    return prefixes;
  }

  /** Enables containment, and runs {@code fault} at each injection point inside {@code caller}. */
  @CanIgnoreReturnValue
  TestEngine injectFault(String caller, Runnable fault) {
    containsFaults = true;
    faultInjector =
        () -> {
          if (isCalledFrom(caller)) {
            fault.run();
          }
        };
    return this;
  }

  /** Returns whether the stack has a method whose {@code Class.method} ends with {@code caller}. */
  static boolean isCalledFrom(String caller) {
    return StackWalker.getInstance()
        .walk(frames ->
            frames
                .limit(12)
                .anyMatch(frame ->
                    (frame.getClassName() + "." + frame.getMethodName()).endsWith(caller)));
  }

  @CanIgnoreReturnValue
  TestEngine stopInjecting() {
    faultInjector = () -> {};
    return this;
  }

  /** Replaces the stored bytes of an order, and restarts. */
  void rewriteOrder(String orderId, UnaryOperator<byte[]> rewrite) {
    partitionContexts
        .get(KeyPartitioner.getPartition(orderId, PARTITION_COUNT))
        .state
        .compute(KeyPrefix.ORDER.toKey().append(orderId), (_, bytes) -> rewrite.apply(bytes));
    restart();
  }

  /** Returns the sum of the partitions' counts of orders and waiters. */
  long sumCounters() {
    return partitionContexts.stream()
        .map(InMemoryPartitionContext::getProcessor)
        .mapToLong(transition ->
            transition.getOpenOrderCount()
                + transition.getLockWaiterCount()
                + transition.getBarrierWaiterCount()
                + transition.getDeferredOrderCount())
        .sum();
  }

  /** Tells partition {@code partitionId} that some of its input before now was lost. */
  void recordGap(int partitionId) {
    PartitionProcessor processor = partitionContexts.get(partitionId).getProcessor();
    long nowMs = getCurrentTime().toEpochMilli();
    processor.recordGap(
        new InputGap(InputGap.Cause.RETENTION, "engine-internal", partitionId, 0, 1, nowMs), nowMs);
    processor.flush();
  }
}
