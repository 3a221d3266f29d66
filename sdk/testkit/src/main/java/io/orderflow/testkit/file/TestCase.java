package io.orderflow.testkit.file;

import io.orderflow.common.message.OrderEvent;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.testkit.JobStub;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One case of a test file.
 *
 * @param scheduled whether schedules add the orders, instead of the test
 * @param events sorted by time
 * @param checks sorted by time, with those that have no time at the end
 */
record TestCase(
    String name,
    SourcePosition position,
    Workflow workflow,
    Collection<Workflow> deployedWorkflows,
    Instant startTime,
    boolean scheduled,
    ObjectNode variables,
    Map<String, List<JobStub>> stubs,
    List<TimedEvent> events,
    List<Check> checks) {
  /** The id of the order that a case adds. */
  static final String ORDER_ID = "order-1";

  /** An event that is sent {@code after} the start of the case. */
  record TimedEvent(Duration after, OrderEvent event) {}

  /**
   * What must hold {@code after} the start of the case or, if that is null, when nothing is left to
   * run.
   */
  record Check(
      @Nullable Duration after, Expectation mainOrder, Map<String, Expectation> otherOrders) {}

  /** The expected properties of one order. Null and empty objects are not compared. */
  record Expectation(
      @Nullable String state,
      @Nullable String error,
      @Nullable List<String> jobs,
      @Nullable List<String> waitingSteps,
      ObjectNode variables,
      Map<String, JsonNode> inputs) {
    static final String REJECTED = "rejected";
    static final String ABSENT = "absent";
  }
}
