package io.orderflow.report.ingest;

import static io.orderflow.common.message.TransitionType.ORDER_COMPLETED;
import static io.orderflow.common.message.TransitionType.ORDER_SIGNALLED;
import static io.orderflow.common.message.TransitionType.ORDER_STARTED;
import static io.orderflow.common.message.TransitionType.ORDER_SUSPENDED;
import static io.orderflow.common.message.TransitionType.ORDER_TERMINATING;
import static io.orderflow.common.message.TransitionType.STEP_ACTIVATED;
import static io.orderflow.common.message.TransitionType.STEP_COMPLETED;
import static io.orderflow.common.message.TransitionType.STEP_STARTED;
import static io.orderflow.common.message.TransitionType.STEP_WAITING;
import static io.orderflow.common.message.TransitionType.TASK_CLAIMED;
import static io.orderflow.report.ingest.ReportDatabase.formatRow;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingLong;

import io.orderflow.common.message.Transition;
import io.orderflow.common.message.Transition.OfOrder;
import io.orderflow.common.message.Transition.OfRun;
import io.orderflow.common.message.Transition.OfStep;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The test oracle: computes the expected rows of each view from the full history of each run. */
final class ReferenceModel {
  static final String TRIGGERS_SQL =
      "select run_id, order_id, workflow, folder, plan_day, state, scheduled_for, start_time, end_time, duration_ms, error_code from report_triggers";
  static final String EXECUTIONS_SQL =
      "select run_id, step_no, order_id, workflow, step, kind, job, attempts, state, start_time, end_time, wait_ms, duration_ms, error_text from report_executions";
  static final String RUNNING_SQL = "select run_id, step, start_time from report_running_orders";
  static final String SUSPENDED_SQL =
      "select run_id, step, reason, waiting_on from report_suspended_orders";
  static final String TASKS_SQL = "select task_id, label, claimed_by from report_open_tasks";
  static final String PLAN_SQL = "select * from report_daily_plan";
  static final String WORKFLOW_DURATIONS_SQL = "select * from report_workflow_durations";
  static final String STEP_DURATIONS_SQL = "select * from report_step_durations";
  static final String ORDER_DURATIONS_SQL = "select * from report_order_step_durations";
  static final String OPEN_STEP_COUNTS_SQL =
      "select workflow, step, reason, steps from orderflow_open_step_counts where steps <> 0";

  static final String HOURLY_ACTIVITY_SQL =
      "select workflow, period, completed, completed_ms, max_ms from orderflow_activity where span = 'hour' and completed > 0";

  /** A completed step, or a completed run if {@code step} is empty. */
  record Completion(
      String workflow, String step, String orderId, Instant endTime, long durationMs) {}

  final List<Completion> completions = new ArrayList<>();
  private final Map<String, List<String>> rowsByQuery = new HashMap<>();
  private final Map<String, long[]> planCounts = new HashMap<>();
  private final Map<String, Integer> openStepCounts = new HashMap<>();

  ReferenceModel(List<OfRun> transitions) {
    transitions.stream()
        .collect(groupingBy(item -> item.run().runId()))
        .values()
        .forEach(this::addRun);
    planCounts.forEach(
        (key, counts) -> addRow(PLAN_SQL, key, formatRow(Arrays.stream(counts).boxed().toArray())));
    openStepCounts.forEach((key, count) -> addRow(OPEN_STEP_COUNTS_SQL, key, count));
    completions.stream()
        .filter(item -> item.step.isEmpty())
        .collect(
            groupingBy(
                item -> formatRow(item.workflow, item.endTime.truncatedTo(ChronoUnit.HOURS)),
                summarizingLong(Completion::durationMs)))
        .forEach((key, statistics) ->
            addRow(
                HOURLY_ACTIVITY_SQL,
                key,
                statistics.getCount(),
                statistics.getSum(),
                statistics.getMax()));
    addDurationRows(WORKFLOW_DURATIONS_SQL, true, Completion::workflow);
    addDurationRows(STEP_DURATIONS_SQL, false, item -> formatRow(item.workflow, item.step));
    addDurationRows(
        ORDER_DURATIONS_SQL, false, item -> formatRow(item.workflow, item.step, item.orderId));
  }

  List<String> getExpectedRows(String query) {
    return rowsByQuery.getOrDefault(query, List.of());
  }

  /** Formats the count, minimum, maximum and average duration of {@code group}. */
  static String formatStatistics(List<Completion> group) {
    var statistics = group.stream().mapToLong(Completion::durationMs).summaryStatistics();
    var average =
        BigDecimal.valueOf(statistics.getSum())
            .divide(BigDecimal.valueOf(statistics.getCount()), 3, RoundingMode.HALF_UP);
    return formatRow(statistics.getCount(), statistics.getMin(), statistics.getMax(), average);
  }

  private void addRun(List<OfRun> history) {
    List<OfOrder> orderTransitions =
        filterByType(history, OfOrder.class)
            .filter(transition -> transition.type() != ORDER_SIGNALLED)
            .toList();
    OfOrder first = orderTransitions.get(0);
    OfOrder last = orderTransitions.getLast();
    Transition.Run run = first.run();
    Instant start =
        orderTransitions.stream()
            .filter(transition -> transition.type() == ORDER_STARTED)
            .map(OfOrder::at)
            .findFirst()
            .orElse(null);
    boolean ended = last.type().isOrderEnd();
    boolean suspended = last.type() == ORDER_SUSPENDED;
    boolean terminating = last.type() == ORDER_TERMINATING;
    String phase = ended ? last.type().getOutcome() : start == null ? "scheduled" : "running";
    addRow(
        TRIGGERS_SQL,
        run.runId(),
        run.orderId(),
        run.workflow(),
        run.workflow().replaceFirst("/?[^/]*$", ""),
        first.planDay(),
        suspended ? "suspended" : terminating ? "terminating" : phase,
        first.scheduledFor(),
        start,
        ended ? last.at() : null,
        last.durationMs(),
        last.error() == null ? null : last.error().code());
    long[] counts =
        planCounts.computeIfAbsent(formatRow(first.planDay(), run.workflow()), _ -> new long[8]);
    counts[
        List.of("scheduled", "running", "completed", "failed", "cancelled", "deleted")
            .indexOf(phase)]++;
    counts[6] += suspended ? 1 : 0;
    counts[7] += terminating ? 1 : 0;
    if (last.type() == ORDER_COMPLETED) {
      completions.add(
          new Completion(run.workflow(), "", run.orderId(), last.at(), last.durationMs()));
    }

    int previousOpenStepCount = getExpectedRows(RUNNING_SQL).size();
    filterByType(history, OfStep.class)
        .collect(groupingBy(transition -> transition.execution().stepNumber()))
        .values()
        .forEach(step -> addStep(step, suspended));
    if (suspended
        && start != null
        && getExpectedRows(RUNNING_SQL).size() == previousOpenStepCount) {
      addRow(SUSPENDED_SQL, run.runId(), null, "suspended", null);
    }
  }

  private void addStep(List<OfStep> history, boolean suspended) {
    List<OfStep> stepTransitions =
        history.stream()
            .filter(transition -> transition.type().getWireName().startsWith("step."))
            .filter(transition -> transition.type() != STEP_ACTIVATED)
            .toList();
    OfStep last = stepTransitions.getLast();
    Transition.Run run = last.run();
    Transition.Execution step = last.execution();
    long waitMs = 0;
    for (int i = 1; i < stepTransitions.size(); i++) {
      if (stepTransitions.get(i - 1).type() == STEP_WAITING) {
        waitMs +=
            Duration.between(stepTransitions.get(i - 1).at(), stepTransitions.get(i).at())
                .toMillis();
      }
    }
    boolean ended = last.type().isStepEnd();
    addRow(
        EXECUTIONS_SQL,
        run.runId(),
        step.stepNumber(),
        run.orderId(),
        run.workflow(),
        step.step(),
        step.kind(),
        step.job(),
        stepTransitions.stream().filter(transition -> transition.type() == STEP_STARTED).count(),
        last.type() == STEP_STARTED ? "running" : last.type().getOutcome(),
        stepTransitions.get(0).at(),
        ended ? last.at() : null,
        waitMs,
        last.durationMs(),
        last.error() == null ? null : last.error().message());
    if (last.type() == STEP_COMPLETED) {
      completions.add(
          new Completion(run.workflow(), step.step(), run.orderId(), last.at(), last.durationMs()));
    }
    if (!ended) {
      addOpenStep(last, stepTransitions.get(0).at(), history.getLast(), suspended);
    }
  }

  private void addOpenStep(
      OfStep last, Instant since, OfStep lastTaskTransition, boolean suspended) {
    String runId = last.run().runId();
    String step = last.execution().step();
    var wait = requireNonNullElse(last.waiting(), Transition.Wait.of("", ""));
    addRow(RUNNING_SQL, runId, step, since);
    openStepCounts.merge(formatRow(last.run().workflow(), step, wait.reason()), 1, Integer::sum);
    if (suspended || last.waiting() != null) {
      addRow(SUSPENDED_SQL, runId, step, suspended ? "suspended" : wait.reason(), wait.on());
    }
    if (last.task() != null) {
      addRow(
          TASKS_SQL,
          last.task().taskId(),
          step,
          lastTaskTransition.type() == TASK_CLAIMED ? lastTaskTransition.task().user() : null);
    }
  }

  private void addDurationRows(
      String query, boolean isRunLevel, Function<Completion, String> keyFunction) {
    completions.stream()
        .filter(completion -> completion.step.isEmpty() == isRunLevel)
        .collect(groupingBy(keyFunction))
        .forEach((name, group) -> addRow(query, name, formatStatistics(group)));
  }

  private void addRow(String query, Object... values) {
    rowsByQuery.computeIfAbsent(query, _ -> new ArrayList<>()).add(formatRow(values));
  }

  private static <T> Stream<T> filterByType(List<OfRun> history, Class<T> type) {
    return history.stream().filter(type::isInstance).map(type::cast);
  }
}
