package io.orderflow.report.ingest;

import static io.orderflow.common.message.TransitionType.ORDER_CANCELLED;
import static io.orderflow.common.message.TransitionType.ORDER_DELETED;
import static io.orderflow.common.message.TransitionType.ORDER_FAILED;
import static io.orderflow.common.message.TransitionType.ORDER_RESUMED;
import static io.orderflow.common.message.TransitionType.ORDER_SIGNALLED;
import static io.orderflow.common.message.TransitionType.ORDER_SUSPENDED;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static io.orderflow.common.message.TransitionType.STEP_FAILED;

import io.orderflow.common.message.Failure;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;

/**
 * Generates random runs with any transitions that the engine allows. A run may stop at any point.
 */
final class RandomTransitionGenerator {
  static final Instant START_TIME = Instant.parse("2020-03-01T22:00:00Z");
  static final List<String> WORKFLOWS = List.of("top", "shop/eu/checkout");

  private static final List<String> KINDS = List.of("job", "task", "group", "sync");
  private static final Failure ERROR = new Failure("broken", "It broke.");

  private final Random random;

  RandomTransitionGenerator(Random random) {
    this.random = random;
  }

  /** Returns the randomly interleaved transitions of {@code runCount} runs. */
  List<Transition.OfRun> generatePartition(int runCount) {
    var pendingByRun = new ArrayList<Deque<Transition.OfRun>>();
    for (int i = 0; i < runCount; i++) {
      pendingByRun.add(new ArrayDeque<>(generateRun().drainTransitions()));
    }
    var transitions = new ArrayList<Transition.OfRun>();
    while (!pendingByRun.isEmpty()) {
      transitions.add(pickRandom(pendingByRun).removeFirst());
      pendingByRun.removeIf(Deque::isEmpty);
    }
    return transitions;
  }

  private TransitionSequenceBuilder generateRun() {
    Instant startTime = START_TIME.plusMillis(nextDelayMs());
    var run =
        new TransitionSequenceBuilder(
            pickRandom(WORKFLOWS), "order-" + random.nextInt(8), startTime);
    if (random.nextInt(4) == 0) {
      run.scheduleOrder(startTime.plusMillis(nextDelayMs()));
      if (random.nextBoolean()) {
        run.addOrderTransition(ORDER_SUSPENDED, null).advanceMillis(nextDelayMs());
        if (random.nextInt(3) == 0) {
          return run;
        }
        run.addOrderTransition(ORDER_RESUMED, null);
      }
      if (random.nextInt(3) == 0) {
        return random.nextBoolean() ? run : run.endOrder(ORDER_CANCELLED, null);
      }
    }
    run.startOrder();
    boolean suspended = false;
    for (int remainingTransitions = random.nextInt(25);
        remainingTransitions > 0;
        remainingTransitions--) {
      run.advanceMillis(nextDelayMs());
      if (random.nextInt(8) == 0) {
        suspended = !suspended;
        run.addOrderTransition(
            suspended ? ORDER_SUSPENDED : ORDER_RESUMED, suspended ? ERROR : null);
      } else {
        addRandomStepTransition(run);
      }
    }
    if (random.nextInt(5) == 0) {
      run.addOrderTransition(TransitionType.ORDER_TERMINATING, null).advanceMillis(nextDelayMs());
    }
    return switch (random.nextInt(9)) {
      case 0, 1, 2 -> run;
      case 3 -> run.endOrder(ORDER_FAILED, ERROR);
      case 4 -> run.endOrder(pickRandom(List.of(ORDER_CANCELLED, ORDER_DELETED)), null);
      default -> run.completeOrder();
    };
  }

  private void addRandomStepTransition(TransitionSequenceBuilder run) {
    String kind = pickRandom(KINDS);
    String step = "the-" + kind;
    boolean isOpen = run.getOpenStepIds().contains(step);
    switch (random.nextInt(isOpen ? 10 : 4)) {
      case 0 -> run.waitAtStep(step, kind, pickRandom(List.of("retry", "sync")), "it", ERROR);
      case 1, 2 -> run.startStep(step, kind);
      case 3 -> run.skipStep("skipped", kind).addOrderTransition(ORDER_SIGNALLED, null);
      case 4 -> run.endStep(step, STEP_FAILED, ERROR);
      case 5, 6 -> {
        if (kind.equals("task")) {
          run.claimTask(step, random.nextInt(3) == 0 ? null : "merchant");
        } else if (kind.equals("job")) {
          run.activateStep(step, "worker");
        }
      }
      default -> run.endStep(step, STEP_COMPLETED, null);
    }
  }

  /**
   * Returns a delay from zero to about a day, so that runs cross the periods of every granularity.
   */
  long nextDelayMs() {
    return random.nextInt(pickRandom(List.of(1, 50, 5_000, 200_000, 9_000_000, 90_000_000)));
  }

  <T> T pickRandom(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }
}
