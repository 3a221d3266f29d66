package io.orderflow.latecomer.detector;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.alert.Latecomer;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.common.state.StateKey;
import io.orderflow.latecomer.rule.LatenessResult;
import io.orderflow.latecomer.rule.StartTime;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores the open runs and their steps, and updates them from transitions. */
final class OpenRunStore {
  /**
   * This limit is sufficient because the iterations of a large {@code foreach} mostly wait at the
   * same few steps.
   */
  private static final int MAX_REPORTED_STEPS = 1000;

  /**
   * This many point lookups cost less than one scan, which iterates over the tombstones after its
   * range.
   */
  private static final int MAX_POINT_LOOKUPS = 16;

  private final DetectorContext detectorContext;
  private final TypedStateStore store;
  private final StartTimeIndexRegistry indexRegistry;
  private final SyncWaiterIndex syncWaiterIndex;

  OpenRunStore(
      DetectorContext detectorContext,
      TypedStateStore store,
      StartTimeIndexRegistry indexRegistry,
      SyncWaiterIndex syncWaiterIndex) {
    this.detectorContext = detectorContext;
    this.store = store;
    this.indexRegistry = indexRegistry;
    this.syncWaiterIndex = syncWaiterIndex;
  }

  OpenRun getRun(String orderId) {
    return requireNonNull(store.get(createRunKey(orderId), OpenRun.class), orderId);
  }

  void saveRun(OpenRun run) {
    store.put(createRunKey(run.orderId), run);
  }

  List<OpenStep> getFirstOpenSteps(OpenRun run) {
    return getOpenSteps(run, MAX_REPORTED_STEPS);
  }

  /**
   * Applies consecutive transitions of one order. Transitions of a run that has not started are
   * ignored.
   *
   * @param startUptimeMs the uptime at the start, if the first transition starts the run
   */
  void applyTransitions(String orderId, List<Transition.OfRun> transitions, long startUptimeMs) {
    OpenRun run = store.get(createRunKey(orderId), OpenRun.class);
    if (transitions.getFirst() instanceof Transition.OfOrder firstTransition
        && firstTransition.type() == TransitionType.ORDER_STARTED
        && firstTransition.planDay() != null
        && (run == null || !run.runId.equals(firstTransition.run().runId()))) {
      if (run != null) {
        removeStaleRun(run, firstTransition.at());
      }
      var startTime = new StartTime(startUptimeMs, firstTransition.at().toEpochMilli());
      run =
          new OpenRun(
              orderId,
              firstTransition.run().runId(),
              firstTransition.run().workflow(),
              firstTransition.planDay(),
              startTime);
      run.seq = firstTransition.seq();
      indexRegistry.addRun(run);
    }
    if (run != null) {
      new RunUpdate(run).applyTransitions(transitions);
    }
  }

  /**
   * Applies {@code endTransition} without the transitions before it. Returns false, and changes
   * nothing, if the run has so many steps that this would need a scan.
   */
  boolean tryApplyEnd(String orderId, Transition.OfOrder endTransition) {
    OpenRun run = store.get(createRunKey(orderId), OpenRun.class);
    if (run == null) {
      return true;
    }
    if (run.lastStepNumber > MAX_POINT_LOOKUPS) {
      return false;
    }
    new RunUpdate(run).applyTransitions(List.of(endTransition));
    return true;
  }

  /**
   * Removes the stored run of the order if {@code transition} belongs to another run. An order id
   * has one live run at most, so the end of the stored one was lost.
   */
  void removeRunIfSuperseded(String orderId, Transition.OfRun transition) {
    OpenRun run = store.get(createRunKey(orderId), OpenRun.class);
    if (run != null
        && !run.runId.equals(transition.run().runId())
        && transition.at().toEpochMilli() >= run.start.wallClockMs()) {
      removeStaleRun(run, transition.at());
    }
  }

  private void removeStaleRun(OpenRun run, Instant time) {
    run.missedTransitions = true;
    removeRun(run);
    publishResolvedAlerts(run, TransitionType.ORDER_DELETED, time);
  }

  private List<OpenStep> getOpenSteps(OpenRun run, int limit) {
    if (run.lastStepNumber > MAX_POINT_LOOKUPS) {
      return store.getFirstByPrefix(limit, createStepKeyPrefix(run), OpenStep.class);
    }
    return LongStream.rangeClosed(1, run.lastStepNumber)
        .mapToObj(
            stepNumber -> store.get(createStepKeyPrefix(run).append(stepNumber), OpenStep.class))
        .flatMap(Stream::ofNullable)
        .toList();
  }

  private void removeRun(OpenRun run) {
    if (run.missedTransitions) {
      for (OpenStep step : getOpenSteps(run, Integer.MAX_VALUE)) {
        store.delete(createStepKeyPrefix(run).append(step.stepNumber()));
        syncWaiterIndex.removeWaiter(run, step);
      }
    }
    indexRegistry.removeRun(run);
    store.delete(createRunKey(run.orderId));
  }

  private void publishEndAlerts(OpenRun run, Transition.OfRun endTransition) {
    // If the run was terminating, order.terminating has answered the check's delete.
    LatenessResult lateness = LatenessResult.parseEventId(run.terminationEventId);
    if (lateness == null) {
      lateness = LatenessResult.parseEventId(endTransition.eventId());
    }
    if (endTransition.type() == TransitionType.ORDER_DELETED && lateness != null) {
      Latecomer latecomer = run.toLatecomer(lateness, run.cancelledLocations.stream());
      detectorContext.publishAlert(new Alert.Late(Alert.DELETED, endTransition.at(), latecomer));
    }
    publishResolvedAlerts(run, endTransition.type(), endTransition.at());
  }

  private void publishResolvedAlerts(OpenRun run, TransitionType endType, Instant time) {
    String outcome = endType.getOutcome();
    for (String checkName : run.alertedChecks) {
      detectorContext.publishAlert(
          new Alert.Resolved(
              Alert.RESOLVED, time, run.orderId, run.runId, run.workflow, checkName, outcome));
    }
  }

  private static StateKey createRunKey(String orderId) {
    return KeyPrefix.RUN.toKey().append(orderId);
  }

  private static StateKey createStepKeyPrefix(OpenRun run) {
    return KeyPrefix.STEP.toKey().append(run.orderId);
  }

  /**
   * Applies one batch of transitions to a run. A step that starts and ends within the batch is
   * never stored.
   */
  private final class RunUpdate {
    private final OpenRun run;
    private final long lastStoredStepNumber;
    private final Map<Long, OpenStep> openedSteps = new LinkedHashMap<>();

    RunUpdate(OpenRun run) {
      this.run = run;
      this.lastStoredStepNumber = run.lastStepNumber;
    }

    void applyTransitions(List<Transition.OfRun> transitions) {
      Transition.OfRun endTransition;
      try {
        endTransition = applyUntilEnd(transitions);
      } catch (RuntimeException e) {
        // The run is already in its start time index, so it must be stored even if its steps are
        // not.
        run.missedTransitions = true;
        saveRun(run);
        throw e;
      }
      if (endTransition == null) {
        saveRun(run);
      } else {
        // A run that is ended by force or by an internal error may not cancel its steps first.
        run.missedTransitions |= endTransition.type() != TransitionType.ORDER_COMPLETED;
        removeRun(run);
        publishEndAlerts(run, endTransition);
      }
    }

    /** Returns the transition that ends the run, or null if the run stays open. */
    private Transition.@Nullable OfRun applyUntilEnd(List<Transition.OfRun> transitions) {
      for (Transition.OfRun transition : transitions) {
        // An end always counts, or one record with too high a seq would keep the run open.
        boolean isDuplicate = transition.seq() <= run.seq && !transition.type().isOrderEnd();
        if (isDuplicate || !transition.run().runId().equals(run.runId)) {
          continue;
        }
        run.missedTransitions |= transition.seq() != run.seq + 1;
        run.seq = transition.seq();
        TransitionType type = transition.type();
        switch (type) {
          case ORDER_COMPLETED, ORDER_FAILED, ORDER_CANCELLED, ORDER_DELETED -> {
            return transition;
          }
          case ORDER_SUSPENDED -> setSuspended(true);
          case ORDER_RESUMED -> setSuspended(false);
          case ORDER_TERMINATING -> applyTerminating(transition);
          case STEP_WAITING,
              STEP_STARTED,
              STEP_COMPLETED,
              STEP_FAILED,
              STEP_CANCELLED,
              STEP_SKIPPED ->
              applyStepTransition((Transition.OfStep) transition);
          case ORDER_SCHEDULED,
              ORDER_STARTED,
              ORDER_SIGNALLED,
              STEP_ACTIVATED,
              TASK_CLAIMED,
              TASK_RELEASED,
              JOB_STOPPED,
              JOB_UNSTOPPED,
              QUEUE_REDELIVERED,
              GAPS_ACCEPTED -> {}
        }
        if (type != TransitionType.STEP_CANCELLED && !run.terminating) {
          run.cancelledLocations.clear();
        }
      }
      for (OpenStep step : openedSteps.values()) {
        store.put(createStepKeyPrefix(run).append(step.stepNumber()), step);
        syncWaiterIndex.addWaiter(run, step);
      }
      return null;
    }

    private void applyTerminating(Transition.OfRun transition) {
      if (!run.terminating) {
        run.terminating = true;
        run.terminationEventId =
            transition.eventId() == null ? null : OpenStep.sanitizeField(transition.eventId());
      }
      if (run.suspended) {
        setSuspended(false);
      }
    }

    private void applyStepTransition(Transition.OfStep transition) {
      TransitionType type = transition.type();

      long stepNumber = transition.execution().stepNumber();
      run.lastStepNumber = Math.max(run.lastStepNumber, stepNumber);
      OpenStep previousStep = closeStep(stepNumber);
      OpenStep newStep = type.isStepEnd() ? null : OpenStep.of(transition);
      if (newStep != null) {
        openedSteps.put(stepNumber, newStep);
      }
      if (type == TransitionType.STEP_CANCELLED
          && previousStep != null
          && run.cancelledLocations.size() < Latecomer.MAX_WAIT_LOCATIONS
          && !run.cancelledLocations.contains(previousStep.waitLocation())) {
        run.cancelledLocations.add(previousStep.waitLocation());
      }
    }

    private @Nullable OpenStep closeStep(long stepNumber) {
      OpenStep step = openedSteps.remove(stepNumber);
      if (step != null || stepNumber > lastStoredStepNumber) {
        return step;
      }
      StateKey key = createStepKeyPrefix(run).append(stepNumber);
      step = store.get(key, OpenStep.class);
      if (step != null) {
        store.delete(key);
        syncWaiterIndex.removeWaiter(run, step);
      }
      return step;
    }

    private void setSuspended(boolean suspended) {
      List<OpenStep> storedSteps = getOpenSteps(run, Integer.MAX_VALUE);
      storedSteps.forEach(step -> syncWaiterIndex.removeWaiter(run, step));
      run.suspended = suspended;
      storedSteps.forEach(step -> syncWaiterIndex.addWaiter(run, step));
    }
  }
}
