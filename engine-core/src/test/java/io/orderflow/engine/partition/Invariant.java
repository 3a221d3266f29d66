package io.orderflow.engine.partition;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The invariants that every simulation must satisfy. Each returns its violations. */
enum Invariant {
  GROUP_KEYS_ARE_MUTUALLY_EXCLUSIVE {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      Map<String, Map<String, String>> heldKeysByStep = new HashMap<>();
      List<String> violations = new ArrayList<>();
      result
          .getStepTransitions()
          .filter(step -> step.execution().kind().equals("group"))
          .forEach(step -> {
            Map<String, String> heldKeys =
                heldKeysByStep.computeIfAbsent(step.execution().step(), _ -> new HashMap<>());
            heldKeys.remove(getExecutionId(step));
            if (step.type() == TransitionType.STEP_STARTED && step.execution().groupKey() != null) {
              heldKeys.put(getExecutionId(step), step.execution().groupKey());
            }
            if (Set.copyOf(heldKeys.values()).size() > 1) {
              violations.add(step.toString());
            }
          });
      return violations.stream();
    }
  },
  JOBS_OF_DIFFERENT_KEYS_NEVER_OVERLAP {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      return JobTimeline.findOverlaps(result.jobTimeline()).stream();
    }
  },

  NO_STATE_LEAKS {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      return result.leaks().stream();
    }
  },
  /** A second start would repeat a request with the same idempotency key and attempt number. */
  JOIN_STARTS_AT_MOST_ONCE {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      Set<String> seenAttempts = new HashSet<>();
      return result.requests().stream()
          .filter(request ->
              result.runsOnce().test(request)
                  && !seenAttempts.add(request.idempotencyKey() + " " + request.attempt()))
          .map(JobRequest::toString);
    }
  },
  EVERY_ORDER_ENDS_ONCE {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      return result
          .getTransitionsByRun()
          .filter(run ->
              run.stream().filter(transition -> transition.type().isOrderEnd()).count() != 1
                  || !run.getLast().type().isOrderEnd())
          .map(run -> run.getLast().toString());
    }
  },
  SEQ_HAS_NO_GAP {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      return result
          .getTransitionsByRun()
          .flatMap(run ->
              IntStream.range(0, run.size())
                  .filter(i -> run.get(i).seq() != i + 1)
                  .mapToObj(i -> run.get(i).toString()));
    }
  },
  EVERY_STEP_ENDS_ONCE {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      return result
          .getStepTransitions()
          .collect(Collectors.groupingBy(Invariant::getExecutionId))
          .values()
          .stream()
          .filter(steps ->
              !steps.stream()
                  .map(transition -> transition.type().getOutcome() + " ")
                  .collect(Collectors.joining())
                  .matches(
                      "skipped |(waiting |started (activated )?)*(started (activated )?(completed |failed |cancelled )|waiting (failed |cancelled ))"))
          .map(Object::toString);
    }
  },
  NO_STEP_STARTS_WHILE_SUSPENDED {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      Set<String> suspendedRunIds = new HashSet<>();
      List<String> violations = new ArrayList<>();
      result
          .getTransitionsByRun()
          .flatMap(List::stream)
          .forEach(transition -> {
            if (transition.type() == TransitionType.ORDER_SUSPENDED) {
              suspendedRunIds.add(transition.run().runId());
            } else if (transition.type() == TransitionType.ORDER_RESUMED) {
              suspendedRunIds.remove(transition.run().runId());
            } else if (transition.type() == TransitionType.STEP_STARTED
                && suspendedRunIds.contains(transition.run().runId())) {
              violations.add(transition.toString());
            }
          });
      return violations.stream();
    }
  },
  EVERY_EVENT_HAS_ONE_RESPONSE {
    @Override
    Stream<String> findViolations(SimulationResult result) {
      Map<String, Long> responseCounts =
          Stream.concat(
                  result.transitions().stream().map(Transition::eventId),
                  result.rejections().stream().map(Rejection::eventId))
              .filter(Objects::nonNull)
              .collect(Collectors.groupingBy(id -> id, Collectors.counting()));
      return result.eventIds().stream().filter(id -> responseCounts.getOrDefault(id, 0L) != 1);
    }
  };

  /** The outputs of a simulation. The lists are mutable, so that a test can inject a violation. */
  record SimulationResult(
      List<String> eventIds,
      List<Transition> transitions,
      List<Rejection> rejections,
      List<JobRequest> requests,
      List<JobTimeline.Entry> jobTimeline,
      List<String> leaks,
      Predicate<JobRequest> runsOnce) {
    Stream<Transition.OfStep> getStepTransitions() {
      return transitions.stream()
          .filter(Transition.OfStep.class::isInstance)
          .map(Transition.OfStep.class::cast);
    }

    Stream<List<Transition.OfRun>> getTransitionsByRun() {
      return transitions.stream()
          .filter(Transition.OfRun.class::isInstance)
          .map(Transition.OfRun.class::cast)
          .collect(Collectors.groupingBy(transition -> transition.run().runId()))
          .values()
          .stream();
    }
  }

  abstract Stream<String> findViolations(SimulationResult result);

  private static String getExecutionId(Transition.OfStep step) {
    return step.run().runId() + "#" + step.execution().stepNumber();
  }
}
