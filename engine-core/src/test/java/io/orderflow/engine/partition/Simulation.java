package io.orderflow.engine.partition;

import static io.orderflow.engine.partition.TestEngine.MAIN_WORKFLOW;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Json;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Runs orders of a random workflow with random events, while the partitions run at random speeds,
 * so that lock grants, job responses and cancels race. The seed determines the result.
 */
final class Simulation {
  private static final int ORDER_COUNT = 6;
  private static final int ACTION_COUNT = 250;
  private static final int MAX_DRAIN_ITERATIONS = 400;
  static final String INJECTED = "injected";
  private static final List<String> FAULT_SITES =
      List.of(
          ".OrderExecution.runReadyFrames",
          ".OrderExecution.runReadyFrames",
          ".GroupLock.grantLock",
          ".GroupLock.acquire",
          ".BarrierProcessor.releaseWaiters",
          ".ChildOrderStarter.startChildOrder");

  final TestEngine engine = new TestEngine();
  final String yaml;
  final List<String> eventIds = new ArrayList<>();
  final List<JobTimeline.Entry> jobTimeline = new ArrayList<>();

  private final Random random;
  private final int maxInputsPerAction;
  private final Map<String, Transition.OfStep> openTasks = new LinkedHashMap<>();
  private final Set<String> liveOrderIds = new LinkedHashSet<>();
  private final Set<String> suspendedOrderIds = new HashSet<>();
  private final Map<String, Integer> resumeCounts = new HashMap<>();
  private final Set<String> forcedEventIds = new HashSet<>();
  private int readTransitionCount;
  private int observedTransitionCount;
  private int observedRequestCount;
  private int observedCancellationCount;
  private boolean injectsFaults;
  private boolean losesMessages;

  /**
   * Creates a simulation. If {@code cacheDisabled} is true, every input reads its state from the
   * store, as after a restart.
   */
  Simulation(long seed, boolean cacheDisabled) {
    this.random = new Random(seed);
    // Half of the seeds have contended gates and fast partitions, so that locks change hands often.
    boolean contended = seed % 2 == 1;
    var generator = new RandomWorkflowGenerator(random);
    this.yaml = contended ? generator.generateContendedWorkflow() : generator.generateWorkflow();
    this.maxInputsPerAction = contended ? 30 : 6;
    engine.workUnitsPerTimeSlice = random.nextBoolean() ? 1000 : 1 + random.nextInt(8);
    engine.cacheBytes = cacheDisabled ? 0 : engine.cacheBytes;
    engine
        .restart()
        .deployWorkflow(MAIN_WORKFLOW, yaml)
        .deployWorkflow("child", "steps: [{job: b, run-timeout: 2s}]")
        .pauseProcessing();
  }

  /** Makes some inputs throw, whenever they run, in the interpreter, a gate or a sync point. */
  Simulation withInjectedFaults() {
    injectsFaults = true;
    engine.containsFaults = true;
    return this;
  }

  /** Makes a partition lose its unread internal messages now and then, as retention would. */
  Simulation withLostMessages() {
    losesMessages = true;
    return this;
  }

  Simulation run() {
    for (int actionIndex = 0; actionIndex < ACTION_COUNT; actionIndex++) {
      observeOutputs();
      performRandomAction();
      if (losesMessages && random.nextInt(25) == 0) {
        int partition = random.nextInt(TestEngine.PARTITION_COUNT);
        engine.restart().partitionContexts.get(partition).messages.clear();
        engine.recordGap(partition);
      }
      for (int remainingInputs = random.nextInt(maxInputsPerAction);
          remainingInputs > 0;
          remainingInputs--) {
        InMemoryPartitionContext partitionContext =
            engine.partitionContexts.get(random.nextInt(TestEngine.PARTITION_COUNT));
        if (partitionContext.hasInput()) {
          if (injectsFaults && random.nextInt(3) == 0) {
            engine.injectFault(
                FAULT_SITES.get(random.nextInt(FAULT_SITES.size())),
                () -> {
                  throw new IllegalStateException(INJECTED);
                });
          }
          partitionContext.processNextInput();
          engine.stopInjecting();
        }
      }
    }
    engine.resumeProcessing().sendEvent(new OrderEvent.UnstopJob("a", null));
    readNewTransitions();
    for (int iteration = 0;
        iteration < MAX_DRAIN_ITERATIONS && (iteration == 0 || !liveOrderIds.isEmpty());
        iteration++) {
      unblockAllOrders();
    }
    if (losesMessages) {
      engine.sendEvent(new OrderEvent.AcceptGaps(null));
    }
    // Let the buffered signals expire.
    engine.advanceSeconds(1).advanceTime(Duration.ofHours(2));
    return this;
  }

  private void performRandomAction() {
    String orderId = "o" + random.nextInt(ORDER_COUNT);
    String eventId = "e" + eventIds.size();
    int randomPercent = random.nextInt(100);
    if (randomPercent < 15) {
      sendEvent(
          new OrderEvent.Add(
              orderId,
              eventId,
              MAIN_WORKFLOW,
              Json.createObject().put("key", List.of("DE", "FR", "").get(random.nextInt(3))),
              random.nextInt(5) == 0 ? engine.getCurrentTime().plusSeconds(2) : null,
              "r" + random.nextInt(2)));
    } else if (randomPercent < 50 && !engine.jobRequests.isEmpty()) {
      sendJobResponse(eventId);
    } else if (randomPercent < 60 && !engine.pendingJobRequests.isEmpty()) {
      sendHeartbeat();
    } else if (randomPercent < 66) {
      sendEvent(new OrderEvent.Suspend(orderId, eventId));
    } else if (randomPercent < 74) {
      sendEvent(new OrderEvent.Resume(orderId, eventId));
    } else if (randomPercent < 78) {
      boolean force = random.nextInt(5) == 0;
      if (force) {
        forcedEventIds.add(eventId);
      }
      sendEvent(
          random.nextBoolean()
              ? new OrderEvent.Cancel(orderId, eventId, null, force)
              : new OrderEvent.Delete(
                  orderId, eventId, null, null, (long) random.nextInt(20), force));
    } else if (randomPercent < 82) {
      sendEvent(new OrderEvent.Signal(orderId, eventId, "go", null));
    } else if (randomPercent < 85) {
      sendEvent(
          random.nextBoolean()
              ? new OrderEvent.StopJob("a", eventId)
              : new OrderEvent.UnstopJob("a", eventId));
    } else if (randomPercent < 95) {
      // Outputs must be observed at the time at which they were produced.
      engine.partitionContexts.forEach(partition -> partition.getProcessor().flush());
      observeOutputs();
      engine.advanceTime(Duration.ofMillis(random.nextInt(1500))).tickPartitions();
    } else if (randomPercent < 97) {
      // A restart discards the watermark in both variants, and the cache in the variant that has
      // one.
      engine.restart();
    }
  }

  /** Adds the new outputs to {@code jobTimeline}. */
  private void observeOutputs() {
    Instant now = engine.getCurrentTime();
    while (observedTransitionCount < engine.transitions.size()) {
      if (engine.transitions.get(observedTransitionCount++) instanceof Transition.OfOrder transition
          && forcedEventIds.contains(transition.eventId())) {
        jobTimeline.add(new JobTimeline.Forced(transition.run().runId()));
      }
    }
    while (observedRequestCount < engine.jobRequests.size()) {
      jobTimeline.add(
          new JobTimeline.Requested(engine.jobRequests.get(observedRequestCount++), now));
    }
    while (observedCancellationCount < engine.jobCancellations.size()) {
      jobTimeline.add(
          new JobTimeline.Cancelled(
              engine.jobCancellations.get(observedCancellationCount++).jobId(), now));
    }
  }

  private void sendHeartbeat() {
    JobRequest request =
        engine.pendingJobRequests.get(random.nextInt(engine.pendingJobRequests.size()));
    jobTimeline.add(new JobTimeline.Heartbeat(request.jobId(), engine.getCurrentTime()));
    engine.sendRawRecord(
        random.nextInt(TestEngine.PARTITION_COUNT),
        Json.serialize(
            new OrderEvent.HeartbeatJob(request.orderId(), null, request.jobId(), null, null)));
  }

  /** Answers any pending request, which includes those that were cancelled or have timed out. */
  private void sendJobResponse(String eventId) {
    boolean isDuplicate = engine.pendingJobRequests.isEmpty() || random.nextInt(10) == 0;
    JobRequest request =
        isDuplicate
            ? engine.jobRequests.get(random.nextInt(engine.jobRequests.size()))
            : engine.pendingJobRequests.get(random.nextInt(engine.pendingJobRequests.size()));
    // Some jobs hang until the end of the random actions, so that timeouts and grace periods
    // expire.
    if (request.jobId().hashCode() % 3 == 0) {
      return;
    }
    if (!isDuplicate) {
      engine.pendingJobRequests.remove(request);
    }
    jobTimeline.add(new JobTimeline.Answered(request.jobId()));
    sendEvent(
        random.nextInt(6) == 0
            ? new OrderEvent.FailJob(
                request.orderId(), eventId, request.jobId(), "broke", null, true)
            : new OrderEvent.CompleteJob(
                request.orderId(),
                eventId,
                request.jobId(),
                Json.createObject().put(request.job(), "r".repeat(random.nextInt(1500)))));
  }

  private void sendEvent(OrderEvent event) {
    eventIds.add(event.eventId());
    engine.sendRawRecord(random.nextInt(TestEngine.PARTITION_COUNT), Json.serialize(event));
  }

  /**
   * Completes all jobs and tasks, sends awaited signals and resumes suspended orders. An order is
   * cancelled only after three resumes.
   */
  private void unblockAllOrders() {
    engine.respondToAllJobs(request -> request.createCompleteEvent(null));
    readNewTransitions();
    for (Transition.OfStep task : List.copyOf(openTasks.values())) {
      engine.sendEvent(
          task.task() == null
              ? new OrderEvent.Signal(task.toRecordKey(), null, "go", null)
              : new OrderEvent.CompleteTask(
                  task.toRecordKey(), null, task.task().taskId(), "clerk", null));
    }
    for (String orderId : List.copyOf(liveOrderIds)) {
      if (suspendedOrderIds.contains(orderId)) {
        engine.sendEvent(
            resumeCounts.merge(orderId, 1, Integer::sum) > 3
                ? new OrderEvent.Cancel(orderId, null, null)
                : new OrderEvent.Resume(orderId, null));
      }
    }
    engine.advanceSeconds(5);
    readNewTransitions();
  }

  private void readNewTransitions() {
    for (Transition transition :
        engine.transitions.subList(readTransitionCount, engine.transitions.size())) {
      TransitionType type = transition.type();
      if (transition instanceof Transition.OfStep step
          && Set.of("task", "await").contains(step.execution().kind())) {
        openTasks.compute(
            step.run().runId() + step.execution().stepNumber(),
            (_, _) -> type == TransitionType.STEP_STARTED ? step : null);
      } else if (type == TransitionType.ORDER_STARTED || type == TransitionType.ORDER_SCHEDULED) {
        liveOrderIds.add(transition.toRecordKey());
      } else if (type == TransitionType.ORDER_SUSPENDED) {
        suspendedOrderIds.add(transition.toRecordKey());
      } else if (type == TransitionType.ORDER_RESUMED || type.isOrderEnd()) {
        suspendedOrderIds.remove(transition.toRecordKey());
        liveOrderIds.removeIf(id -> type.isOrderEnd() && id.equals(transition.toRecordKey()));
      }
    }
    readTransitionCount = engine.transitions.size();
  }
}
