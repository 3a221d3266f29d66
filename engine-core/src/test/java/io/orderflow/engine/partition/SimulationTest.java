package io.orderflow.engine.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.state.KeyPrefix;
import io.orderflow.engine.workflow.Step;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Checks the invariants on random simulations. Select other seeds with {@code -Dsimulation.from=N
 * -Dsimulation.seeds=N}.
 */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("simulation.from", 0);
  private static final long SEED_COUNT = Long.getLong("simulation.seeds", 60);

  @Test
  void invariantsHoldAndRestartDoesNotChangeOutputs() {
    LongStream.range(FIRST_SEED, FIRST_SEED + SEED_COUNT)
        .forEach(seed -> {
          var cachedSimulation = new Simulation(seed, false).run();
          for (Invariant invariant : Invariant.values()) {
            assertThat(invariant.findViolations(getResult(cachedSimulation)).limit(2))
                .as("%s, seed %d: %s", invariant, seed, cachedSimulation.yaml)
                .isEmpty();
          }
          assertThat(haveSameOutputs(cachedSimulation, new Simulation(seed, true).run()))
              .as("a restart changes nothing, seed %d", seed)
              .isTrue();
        });
  }

  @Test
  void invariantsHoldWithInjectedExceptions() {
    int faultCount = 0;
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT / 2; seed++) {
      var simulation = new Simulation(seed, false).withInjectedFaults().run();
      // A fault can force the end of an order, which does not wait for its jobs.
      for (Invariant invariant :
          EnumSet.complementOf(EnumSet.of(Invariant.JOBS_OF_DIFFERENT_KEYS_NEVER_OVERLAP))) {
        assertThat(invariant.findViolations(getResult(simulation)).limit(2))
            .as("%s, seed %d: %s", invariant, seed, simulation.yaml)
            .isEmpty();
      }
      faultCount +=
          (int)
              simulation.engine.faults.stream()
                  .filter(fault -> Simulation.INJECTED.equals(fault.getMessage()))
                  .count();
    }
    assertThat(faultCount).isGreaterThan((int) SEED_COUNT / 2);
  }

  /** A lost message may be a forwarded event, or the departure of a suspended barrier waiter. */
  @Test
  void everyOrderEndsAndNoLockLeaksWhenInternalMessagesAreLost() {
    var invariants =
        EnumSet.complementOf(
            EnumSet.of(
                Invariant.EVERY_EVENT_HAS_ONE_RESPONSE,
                Invariant.JOBS_OF_DIFFERENT_KEYS_NEVER_OVERLAP,
                Invariant.JOIN_STARTS_AT_MOST_ONCE,
                Invariant.NO_STATE_LEAKS));
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT; seed++) {
      var simulation = new Simulation(seed, false).withLostMessages().run();
      for (Invariant invariant : invariants) {
        assertThat(invariant.findViolations(getResult(simulation)).limit(2))
            .as("%s, seed %d: %s", invariant, seed, simulation.yaml)
            .isEmpty();
      }
      assertThat(simulation.engine.getLeakedKeyPrefixes())
          .as("seed %d: %s", seed, simulation.yaml)
          .isSubsetOf(KeyPrefix.BARRIER_WAITER);
    }
  }

  @ParameterizedTest
  @EnumSource
  void injectedViolationIsDetected(Invariant invariant) {
    assertThat(
            LongStream.range(0, 50)
                .mapToObj(seed -> getResult(new Simulation(seed, false).run()))
                .anyMatch(result -> {
                  injectViolation(invariant, result);
                  return invariant.findViolations(result).findAny().isPresent();
                }))
        .isTrue();
  }

  @Test
  void stateLossOnRestartIsDetected() {
    var corruptedSimulation = new Simulation(1, true);
    corruptedSimulation.engine.partitionContexts.forEach(partitionContext ->
        partitionContext.state.put(
            KeyPrefix.COUNTER.toKey().append("sequence"), new byte[] {0, 0, 0, 0, 0, 0, 0, 9}));
    corruptedSimulation.engine.restart();

    assertThat(haveSameOutputs(new Simulation(1, false).run(), corruptedSimulation.run()))
        .isFalse();
  }

  private static void injectViolation(Invariant invariant, Invariant.SimulationResult result) {
    List<Transition> transitions = result.transitions();
    switch (invariant) {
      case GROUP_KEYS_ARE_MUTUALLY_EXCLUSIVE, EVERY_STEP_ENDS_ONCE ->
          transitions.removeIf(transition -> transition.type().isStepEnd());
      case JOBS_OF_DIFFERENT_KEYS_NEVER_OVERLAP ->
          result.jobTimeline().removeIf(JobTimeline.Cancelled.class::isInstance);
      case NO_STATE_LEAKS ->
          result
              .leaks()
              .addAll(
                  findLeaks(
                      TestEngine.createEngine("steps: [{group: '1', steps: [{job: a}]}]")
                          .addOrder("o")));
      case JOIN_STARTS_AT_MOST_ONCE -> result.requests().addAll(List.copyOf(result.requests()));
      case EVERY_ORDER_ENDS_ONCE ->
          transitions.addAll(
              transitions.stream().filter(transition -> transition.type().isOrderEnd()).toList());
      case SEQ_HAS_NO_GAP ->
          transitions.removeIf(transition -> transition.type() == TransitionType.ORDER_STARTED);
      case NO_STEP_STARTS_WHILE_SUSPENDED ->
          transitions.removeIf(transition -> transition.type() == TransitionType.ORDER_RESUMED);
      case EVERY_EVENT_HAS_ONE_RESPONSE -> result.rejections().clear();
    }
  }

  private static boolean haveSameOutputs(Simulation first, Simulation second) {
    return first.engine.transitions.equals(second.engine.transitions)
        && first.engine.jobRequests.equals(second.engine.jobRequests)
        && first.engine.jobCancellations.equals(second.engine.jobCancellations)
        && first.engine.rejections.equals(second.engine.rejections);
  }

  private static Invariant.SimulationResult getResult(Simulation simulation) {
    TestEngine engine = simulation.engine;
    Set<String> runOnceStepIds = new HashSet<>();
    collectRunOnceStepIds(
        engine.workflowProvider.findCurrentVersion(TestEngine.MAIN_WORKFLOW).orElseThrow().root(),
        runOnceStepIds);
    return new Invariant.SimulationResult(
        simulation.eventIds,
        engine.transitions,
        engine.rejections,
        engine.jobRequests,
        simulation.jobTimeline,
        findLeaks(engine),
        request -> runOnceStepIds.contains(request.step()));
  }

  /**
   * Adds to {@code stepIds} the steps that neither a resume nor a retry of an enclosing block can
   * run twice.
   */
  private static void collectRunOnceStepIds(Step step, Set<String> stepIds) {
    if (!step.suspendOnFailure()) {
      stepIds.add(step.id());
      if (step.retryPolicy().maxAttempts() == 1) {
        step.action().children().forEach(child -> collectRunOnceStepIds(child, stepIds));
      }
    }
  }

  private static List<String> findLeaks(TestEngine engine) {
    List<String> leaks =
        new ArrayList<>(engine.getLeakedKeyPrefixes().stream().map(KeyPrefix::name).toList());
    for (InMemoryPartitionContext partitionContext : engine.partitionContexts) {
      PartitionProcessor processor = partitionContext.getProcessor();
      if (processor.getOpenOrderCount() != 0
          || processor.getLockWaiterCount() != 0
          || processor.getBarrierWaiterCount() != 0) {
        leaks.add("a count on partition " + partitionContext.getPartitionId());
      }
    }
    return leaks;
  }
}
