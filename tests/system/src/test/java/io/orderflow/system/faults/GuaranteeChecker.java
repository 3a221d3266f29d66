package io.orderflow.system.faults;

import static io.orderflow.common.message.TransitionType.*;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingLong;

import io.orderflow.common.alert.Alert;
import io.orderflow.common.message.JobRequest;
import io.orderflow.common.message.Transition.OfOrder;
import io.orderflow.common.message.Transition.OfRun;
import io.orderflow.common.message.Transition.OfStep;
import io.orderflow.common.message.TransitionType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks the processing guarantees against a {@link History} in which all orders should have ended.
 */
final class GuaranteeChecker {
  enum Guarantee {
    NO_ORDER_STARTS_TWICE,
    EVERY_ORDER_ENDS_ONCE,
    SEQ_HAS_NO_GAP_OR_REPEAT,
    EACH_ATTEMPT_IS_REQUESTED_ONCE,
    EACH_OPEN_JOB_IS_CANCELLED_ONCE,
    GATE_HOLDS_ONE_KEY,
    EACH_SCHEDULE_FIRES_ONCE,
    EACH_ALERT_IS_SENT_ONCE,
    ONLY_STUCK_ORDERS_ARE_DELETED,
    TABLES_EQUAL_TRANSITIONS
  }

  private static final String SCHEDULED_WORKFLOW = "clock/tick";
  private static final int SCHEDULE_SECONDS = 2;
  private static final int MAX_EXAMPLES = 5;

  private final History history;
  private final Map<Guarantee, List<String>> violations = new TreeMap<>();

  private GuaranteeChecker(History history) {
    this.history = history;
  }

  /** Returns up to {@code MAX_EXAMPLES} examples for each violated guarantee. */
  static Map<Guarantee, List<String>> findViolations(History history) {
    var checker = new GuaranteeChecker(history);
    checker.checkOrders();
    checker.checkSequenceNumbers();
    checker.checkJobRequests();
    checker.checkCancellations();
    checker.checkGate();
    checker.checkSchedule();
    checker.checkAlerts();
    checker.checkDeletions();
    checker.checkTables();
    return checker.violations;
  }

  private void checkOrders() {
    List<String> addedIds = history.addedOrderIds().stream().distinct().toList();
    List<String> startedIds =
        getUnscheduledOrderIds(getOrderTransitions(item -> item == ORDER_STARTED)).toList();
    checkNoDuplicates(Guarantee.NO_ORDER_STARTS_TWICE, startedIds.stream());
    checkSameElements(
        Guarantee.EVERY_ORDER_ENDS_ONCE,
        addedIds.stream(),
        getUnscheduledOrderIds(getEndTransitions()));
  }

  private static Stream<String> getUnscheduledOrderIds(Stream<OfOrder> transitions) {
    return transitions
        .filter(transition -> !transition.run().workflow().equals(SCHEDULED_WORKFLOW))
        .map(OfOrder::toRecordKey);
  }

  private void checkSequenceNumbers() {
    var lastSeqByRun = new HashMap<String, Long>();
    for (OfRun transition : history.transitions()) {
      long previousSeq =
          requireNonNullElse(lastSeqByRun.put(transition.run().runId(), transition.seq()), 0L);
      if (transition.seq() != previousSeq + 1) {
        recordViolation(
            Guarantee.SEQ_HAS_NO_GAP_OR_REPEAT,
            "%s: %d after %d".formatted(transition.toRecordKey(), transition.seq(), previousSeq));
      }
    }
  }

  private void checkJobRequests() {
    Guarantee guarantee = Guarantee.EACH_ATTEMPT_IS_REQUESTED_ONCE;
    checkNoDuplicates(
        guarantee,
        history.jobRequests().stream()
            .map(item -> formatRow(item.orderId(), item.idempotencyKey(), item.attempt())));
    checkSameElements(
        guarantee,
        getStepTransitions()
            .filter(item -> item.type() == STEP_STARTED && item.execution().job() != null)
            .map(item ->
                formatRow(item.run().runId(), item.execution().step(), item.execution().attempt())),
        history.jobRequests().stream()
            .map(item -> formatRow(item.runId(), item.step(), item.attempt())));
  }

  /**
   * Expects one cancellation and one {@code order.terminating} for each hanging job. A stuck order
   * may have them too, if it is deleted while a job is open.
   */
  private void checkCancellations() {
    Guarantee guarantee = Guarantee.EACH_OPEN_JOB_IS_CANCELLED_ONCE;
    List<JobRequest> hangingJobs =
        history.jobRequests().stream()
            .filter(item -> item.job().equals(LoadGenerator.HANGING_JOB))
            .toList();
    checkNoDuplicates(
        guarantee,
        history.jobCancellations().stream().map(item -> formatRow(item.orderId(), item.jobId())));
    checkSameElements(
        guarantee,
        hangingJobs.stream().map(item -> formatRow(item.orderId(), item.jobId())),
        history.jobCancellations().stream()
            .filter(item -> !item.orderId().startsWith(LoadGenerator.STUCK_ID_PREFIX))
            .map(item -> formatRow(item.orderId(), item.jobId())));
    checkSameElements(
        guarantee,
        hangingJobs.stream().map(JobRequest::orderId),
        getOrderTransitions(item -> item == TransitionType.ORDER_TERMINATING)
            .map(OfOrder::toRecordKey)
            .filter(orderId -> !orderId.startsWith(LoadGenerator.STUCK_ID_PREFIX)));
  }

  /**
   * All processes share a clock. Transitions within one millisecond are applied together, because
   * their order is unknown.
   */
  private void checkGate() {
    var holderCountsByKey = new TreeMap<String, Integer>();
    Map<Instant, List<OfStep>> transitionsByTime =
        getStepTransitions()
            .filter(transition -> isCountryGroup(transition) && transition.type() != STEP_WAITING)
            .collect(groupingBy(OfStep::at, TreeMap::new, Collectors.toList()));
    transitionsByTime.forEach((time, steps) -> {
      steps.forEach(transition ->
          holderCountsByKey.merge(
              transition.execution().groupKey(),
              transition.type() == STEP_STARTED ? 1 : -1,
              Integer::sum));
      if (holderCountsByKey.values().stream().filter(count -> count > 0).count() > 1) {
        recordViolation(Guarantee.GATE_HOLDS_ONE_KEY, holderCountsByKey + " at " + time);
      }
    });
  }

  private void checkSchedule() {
    List<Instant> fireTimes =
        getOrderTransitions(item -> item == ORDER_STARTED)
            .filter(item -> item.run().workflow().equals(SCHEDULED_WORKFLOW))
            .map(item ->
                Instant.parse(item.toRecordKey().substring(SCHEDULED_WORKFLOW.length() + 1)))
            .sorted()
            .toList();
    Instant firstFireTime = fireTimes.isEmpty() ? Instant.EPOCH : fireTimes.get(0);
    Instant lastFireTime = fireTimes.isEmpty() ? Instant.EPOCH : fireTimes.getLast();
    checkSameElements(
        Guarantee.EACH_SCHEDULE_FIRES_ONCE,
        Stream.iterate(
            firstFireTime,
            item -> !item.isAfter(lastFireTime),
            item -> item.plusSeconds(SCHEDULE_SECONDS)),
        fireTimes.stream());
  }

  private void checkAlerts() {
    Guarantee guarantee = Guarantee.EACH_ALERT_IS_SENT_ONCE;
    checkNoDuplicates(guarantee, getAlertRows(Alert.DETECTED, "runId", "check"));
    checkSameElements(
        guarantee,
        getAlertRows(Alert.DETECTED, "runId", "check"),
        getAlertRows(Alert.RESOLVED, "runId", "check"));
    checkSameElements(
        guarantee,
        getOrderTransitions(item -> item == ORDER_DELETED).map(item -> item.run().runId()),
        getAlertRows(Alert.DELETED, "runId"));
  }

  /** Whether {@code transition} belongs to the one group that has several keys. */
  static boolean isCountryGroup(OfStep transition) {
    return transition.execution().kind().equals("group")
        && transition.execution().step().equals("country");
  }

  private void checkDeletions() {
    getEndTransitions()
        .filter(transition -> transition.type() != getExpectedEnd(transition.toRecordKey()))
        .forEach(transition ->
            recordViolation(
                Guarantee.ONLY_STUCK_ORDERS_ARE_DELETED,
                formatRow(
                    transition.toRecordKey(),
                    transition.type(),
                    transition.reason(),
                    transition.error())));
  }

  private static TransitionType getExpectedEnd(String orderId) {
    if (orderId.startsWith(LoadGenerator.CANCELLED_ID_PREFIX)) {
      return TransitionType.ORDER_CANCELLED;
    }
    return orderId.startsWith(LoadGenerator.STUCK_ID_PREFIX) ? ORDER_DELETED : ORDER_COMPLETED;
  }

  private void checkTables() {
    Guarantee guarantee = Guarantee.TABLES_EQUAL_TRANSITIONS;
    checkSameElements(
        guarantee,
        getEndTransitions()
            .map(item ->
                formatRow(
                    item.run().runId(),
                    item.toRecordKey(),
                    item.run().workflow(),
                    item.type().getOutcome(),
                    item.durationMs())),
        history.runRows().stream());
    checkSameElements(
        guarantee,
        getStepTransitions()
            .filter(item -> item.type().isStepEnd())
            .map(item ->
                formatRow(
                    item.run().runId(),
                    item.execution().stepNumber(),
                    item.execution().step(),
                    item.type().getOutcome())),
        history.stepRows().stream());
    checkSameElements(
        guarantee,
        getOrderTransitions(item -> item == ORDER_COMPLETED)
            .collect(
                groupingBy(item -> item.run().workflow(), summarizingLong(OfOrder::durationMs)))
            .entrySet()
            .stream()
            .map(item ->
                formatRow(
                    item.getKey(),
                    item.getValue().getCount(),
                    item.getValue().getMin(),
                    item.getValue().getMax())),
        history.durationRows().stream());
  }

  private Stream<OfOrder> getEndTransitions() {
    return getOrderTransitions(TransitionType::isOrderEnd);
  }

  private Stream<OfOrder> getOrderTransitions(Predicate<TransitionType> filter) {
    return history.transitions().stream()
        .filter(item -> filter.test(item.type()))
        .map(OfOrder.class::cast);
  }

  private Stream<OfStep> getStepTransitions() {
    return history.transitions().stream().filter(OfStep.class::isInstance).map(OfStep.class::cast);
  }

  private Stream<String> getAlertRows(String type, String... fields) {
    return history.alerts().stream()
        .filter(item -> item.get("type").asString().equals(type))
        .map(item ->
            formatRow(Stream.of(fields).map(field -> item.get(field).asString()).toArray()));
  }

  private void checkNoDuplicates(Guarantee guarantee, Stream<String> actual) {
    List<String> values = actual.toList();
    checkSameElements(guarantee, values.stream().distinct(), values.stream());
  }

  private <T> void checkSameElements(Guarantee guarantee, Stream<T> expected, Stream<T> actual) {
    Map<T, Long> countDifferences =
        actual.collect(groupingBy(value -> value, HashMap::new, counting()));
    expected.forEach(value -> countDifferences.merge(value, -1L, Long::sum));
    countDifferences.forEach((value, count) -> {
      if (count != 0) {
        recordViolation(guarantee, (count < 0 ? "missing: " : "too many: ") + value);
      }
    });
  }

  private void recordViolation(Guarantee guarantee, String example) {
    List<String> examples = violations.computeIfAbsent(guarantee, _ -> new ArrayList<>());
    if (examples.size() < MAX_EXAMPLES) {
      examples.add(example);
    }
  }

  private static String formatRow(Object... columns) {
    return Stream.of(columns).map(String::valueOf).collect(Collectors.joining(" "));
  }
}
