package io.orderflow.testkit.file;

import io.orderflow.common.message.Durations;
import io.orderflow.common.message.OrderEvent;
import io.orderflow.common.message.Rejection;
import io.orderflow.common.message.Strings;
import io.orderflow.testkit.JobStub;
import io.orderflow.testkit.OrderHistory;
import io.orderflow.testkit.WorkflowTestEngine;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs one case on an engine of its own. */
final class TestCaseRunner {
  private final TestCase testCase;
  private final WorkflowTestEngine engine;
  private final Instant startTime;
  private final Deque<TestCase.TimedEvent> pendingEvents;
  private final List<String> differences = new ArrayList<>();
  private final Map<String, Rejection> rejectionsByOrderId = new HashMap<>();

  TestCaseRunner(TestCase testCase) {
    this.testCase = testCase;
    this.engine = new WorkflowTestEngine(testCase.startTime());
    this.startTime = engine.getCurrentTime();
    this.pendingEvents = new ArrayDeque<>(testCase.events());
  }

  /** Returns the differences and the steps that ran, or empty if the case passes. */
  Optional<String> runCase() {
    try {
      startCase();
      for (TestCase.Check check : testCase.checks()) {
        runUntil(check.after());
        applyCheck(check);
      }
    } catch (AssertionError e) {
      differences.add(String.valueOf(e.getMessage()));
    }
    return differences.isEmpty()
        ? Optional.empty()
        : Optional.of(String.join("\n", differences) + "\n" + engine.formatTrace());
  }

  private void startCase() {
    testCase.deployedWorkflows().forEach(engine::deployWorkflow);
    testCase.stubs().forEach((name, stubs) -> engine.stubJob(name, stubs.toArray(JobStub[]::new)));
    engine.completeOtherJobs();
    if (testCase.scheduled()) {
      engine.enableSchedules();
    } else {
      engine
          .trySendEvent(
              OrderEvent.Add.of(
                  TestCase.ORDER_ID, testCase.workflow().name(), testCase.variables()))
          .ifPresent(rejection -> {
            rejectionsByOrderId.put(TestCase.ORDER_ID, rejection);
            pendingEvents.clear();
          });
    }
  }

  /** Runs until {@code elapsedTime} after the start or, if it is null, until nothing is left. */
  private void runUntil(@Nullable Duration elapsedTime) {
    while (!pendingEvents.isEmpty()
        && (elapsedTime == null || pendingEvents.getFirst().after().compareTo(elapsedTime) <= 0)) {
      TestCase.TimedEvent next = pendingEvents.remove();
      advanceTo(next.after());
      engine.sendEvent(next.event());
    }
    if (elapsedTime == null) {
      engine.runUntilIdle();
    } else {
      advanceTo(elapsedTime);
    }
  }

  private void advanceTo(Duration elapsedTime) {
    engine.advanceTime(Duration.between(engine.getCurrentTime(), startTime.plus(elapsedTime)));
  }

  private void applyCheck(TestCase.Check check) {
    String prefix = check.after() == null ? "" : "after " + Durations.format(check.after()) + ": ";
    compareOrder(prefix, findMainOrderId(), check.mainOrder());
    check
        .otherOrders()
        .forEach((orderId, expectation) ->
            compareOrder(prefix + "order " + Strings.quote(orderId) + ": ", orderId, expectation));
  }

  private void compareOrder(String prefix, String orderId, TestCase.Expectation expectation) {
    ExpectationMatcher.findDifferences(
            expectation, engine.getOrders().get(orderId), rejectionsByOrderId.get(orderId))
        .forEach(difference -> differences.add(prefix + difference));
  }

  /** Returns the order that the case added, or the first one of its workflow's schedules. */
  private String findMainOrderId() {
    return engine.getOrders().values().stream()
        .filter(
            order -> testCase.scheduled() && order.getWorkflow().equals(testCase.workflow().name()))
        .map(OrderHistory::getOrderId)
        .findFirst()
        .orElse(TestCase.ORDER_ID);
  }
}
