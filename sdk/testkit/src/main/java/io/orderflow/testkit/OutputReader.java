package io.orderflow.testkit;

import static java.util.Objects.requireNonNull;

import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Transition;
import io.orderflow.common.message.TransitionType;
import io.orderflow.engine.partition.VirtualTimeEngine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the engine's new transitions and job requests into order histories and attempts. */
final class OutputReader {
  private record StepKey(String runId, String step) {}

  private final VirtualTimeEngine engine;
  private final Map<String, OrderHistory> latestRunsByOrderId = new LinkedHashMap<>();
  private final Map<String, OrderHistory> runsByRunId = new HashMap<>();
  private int transitionCount;
  private int requestCount;

  OutputReader(VirtualTimeEngine engine) {
    this.engine = engine;
  }

  /** Returns the latest run of each order, by order id, in the order of their addition. */
  Map<String, OrderHistory> getOrders() {
    return latestRunsByOrderId;
  }

  /** Reads the output since the last call, and returns the attempts that have started. */
  List<Attempt> readNewAttempts() {
    var attempts = new ArrayList<Attempt>();
    var jobStarts = new HashMap<StepKey, Deque<Transition.OfStep>>();
    while (transitionCount < engine.getTransitions().size()) {
      if (engine.getTransitions().get(transitionCount++) instanceof Transition.OfRun transition) {
        OrderHistory order = getOrCreateHistory(transition);
        order.applyTransition(transition);
        if (transition instanceof Transition.OfStep step
            && step.type() == TransitionType.STEP_STARTED) {
          if (step.task() != null) {
            attempts.add(new Attempt(order, step, null));
          } else {
            var key = new StepKey(step.run().runId(), step.execution().step());
            jobStarts.computeIfAbsent(key, _ -> new ArrayDeque<>()).add(step);
          }
        }
      }
    }
    while (requestCount < engine.getJobRequests().size()) {
      JobRequest request = engine.getJobRequests().get(requestCount++);
      Deque<Transition.OfStep> starts = jobStarts.get(new StepKey(request.runId(), request.step()));
      // A request without a start repeats an earlier one, after queue.redeliver.
      if (starts != null && !starts.isEmpty()) {
        OrderHistory order = requireNonNull(runsByRunId.get(request.runId()));
        order.addJobRequest(request);
        attempts.add(new Attempt(order, starts.remove(), request));
      }
    }
    return attempts;
  }

  private OrderHistory getOrCreateHistory(Transition.OfRun transition) {
    return runsByRunId.computeIfAbsent(
        transition.run().runId(),
        _ -> {
          var first = (Transition.OfOrder) transition;
          var order =
              new OrderHistory(
                  first, latestRunsByOrderId.get(first.parentOrderId()), engine::readVariables);
          latestRunsByOrderId.put(order.getOrderId(), order);
          return order;
        });
  }
}
