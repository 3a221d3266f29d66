package io.orderflow.engine.workflow;

import com.google.common.collect.Lists;
import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.TaskField;
import io.orderflow.common.text.SpellingSuggester;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The kind-specific part of a step. */
public sealed interface Action {
  /** Returns the {@code kind} field of the step's transitions. */
  StepKind kind();

  /**
   * Returns the text that the workflow diagram shows next to the step id, such as the condition.
   */
  default String formatDetail() {
    return "";
  }

  default List<Step> children() {
    return List.of();
  }

  /** Returns a copy of this action with {@code steps} as its {@link #children}. */
  default Action withChildren(List<Step> steps) {
    return this;
  }

  /**
   * A job for a worker. {@code sql} and {@code email} steps are jobs for the built-in workers.
   *
   * @param input if set, it is sent in the request instead of the variables
   * @param into if set, the worker's {@code result} variable is stored there and no variables are
   *     merged
   * @param runTimeout counts from the job's start, which its first heartbeat reports
   */
  record Job(
      StepKind kind,
      String name,
      String queue,
      @Nullable Expression input,
      @Nullable VariablePath into,
      @Nullable Duration runTimeout)
      implements Action {
    public static final String RESULT_VARIABLE = "result";

    public Job(
        StepKind kind,
        String name,
        String queue,
        @Nullable Expression input,
        @Nullable VariablePath into) {
      this(kind, name, queue, input, into, null);
    }

    public Job withRunTimeout(@Nullable Duration timeout) {
      return new Job(kind, name, queue, input, into, timeout);
    }

    @Override
    public String formatDetail() {
      return kind == StepKind.JOB || input == null ? name : input.source();
    }
  }

  record Task(
      Expression label,
      @Nullable Expression role,
      @Nullable Expression agent,
      @Nullable Expression data,
      List<TaskField> fields)
      implements Action {
    @Override
    public StepKind kind() {
      return StepKind.TASK;
    }

    @Override
    public String formatDetail() {
      return label.source();
    }
  }

  /** Assigns variables in order, so that a value can read earlier assignments. */
  record Assign(List<Assignment> assignments) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.SET;
    }

    @Override
    public String formatDetail() {
      return SpellingSuggester.formatList(
          assignments.stream().map(assignment -> assignment.target().toString()).toList());
    }
  }

  record Assignment(VariablePath target, Expression value) {}

  record If(Expression condition, Step thenStep, Step elseStep) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.IF;
    }

    @Override
    public String formatDetail() {
      return condition.source();
    }

    @Override
    public List<Step> children() {
      return List.of(thenStep, elseStep);
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new If(condition, steps.get(0), steps.get(1));
    }
  }

  record Sequence(List<Step> children) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.STEPS;
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new Sequence(steps);
    }
  }

  record Parallel(List<Step> children) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.PARALLEL;
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new Parallel(steps);
    }
  }

  /** Runs {@code body} for each item. A null {@code concurrency} means unlimited. */
  record ForEach(
      String itemName,
      Expression items,
      Step body,
      @Nullable Integer concurrency,
      @Nullable Assignment collect)
      implements Action {
    @Override
    public StepKind kind() {
      return StepKind.FOREACH;
    }

    @Override
    public String formatDetail() {
      return itemName + " in " + items.source();
    }

    @Override
    public List<Step> children() {
      return List.of(body);
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new ForEach(itemName, items, steps.get(0), concurrency, collect);
    }
  }

  /**
   * A loop. A {@code while} condition is tested before each iteration, an {@code until} condition
   * after it.
   *
   * @param maxIterations the step fails if it would need more iterations
   */
  record Repeat(Step body, Expression condition, boolean until, @Nullable Integer maxIterations)
      implements Action {
    @Override
    public StepKind kind() {
      return StepKind.REPEAT;
    }

    @Override
    public String formatDetail() {
      return (until ? "until " : "while ") + condition.source();
    }

    @Override
    public List<Step> children() {
      return List.of(body);
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new Repeat(steps.get(0), condition, until, maxIterations);
    }
  }

  /** A directed acyclic graph of steps. */
  record Graph(List<GraphNode> nodes) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.GRAPH;
    }

    @Override
    public List<Step> children() {
      // Return a view instead of a copy, because the interpreter calls this for every node.
      return Lists.transform(nodes, GraphNode::step);
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new Graph(
          IntStream.range(0, nodes.size())
              .mapToObj(i -> nodes.get(i).withStep(steps.get(i)))
              .toList());
    }
  }

  record Group(Expression key, Step body, @Nullable Duration maxWait) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.GROUP;
    }

    @Override
    public String formatDetail() {
      return key.source();
    }

    @Override
    public List<Step> children() {
      return List.of(body);
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new Group(key, steps.get(0), maxWait);
    }
  }

  /**
   * A barrier between orders. {@code needs} includes the step's own workflow. A null {@code
   * session} means the plan day.
   */
  record Sync(String name, Map<String, Integer> needs, @Nullable Expression session)
      implements Action {
    @Override
    public StepKind kind() {
      return StepKind.SYNC;
    }

    @Override
    public String formatDetail() {
      return "needs " + SpellingSuggester.formatList(needs.keySet());
    }
  }

  record Await(Expression signal) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.AWAIT;
    }

    @Override
    public String formatDetail() {
      return signal.source();
    }
  }

  /** Waits for {@code duration}, a string in a format that {@link Durations} parses. */
  record Sleep(Expression duration) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.SLEEP;
    }

    @Override
    public String formatDetail() {
      return duration.source();
    }
  }

  /**
   * Starts a child order and waits for it to end. Its final variables are stored at {@code into}.
   */
  record Call(Expression workflow, @Nullable Expression variables, @Nullable VariablePath into)
      implements Action {
    @Override
    public StepKind kind() {
      return StepKind.CALL;
    }

    @Override
    public String formatDetail() {
      return workflow.source();
    }
  }

  record AddOrder(Expression workflow, @Nullable Expression variables) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.ADD_ORDER;
    }

    @Override
    public String formatDetail() {
      return workflow.source();
    }
  }

  /**
   * Runs {@code handler} if {@code body} fails, with the failure in {@code error.code} and {@code
   * error.message}.
   */
  record Try(Step body, Step handler) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.TRY;
    }

    @Override
    public List<Step> children() {
      return List.of(body, handler);
    }

    @Override
    public Action withChildren(List<Step> steps) {
      return new Try(steps.get(0), steps.get(1));
    }
  }

  record Fail(Expression message, @Nullable Expression code) implements Action {
    @Override
    public StepKind kind() {
      return StepKind.FAIL;
    }

    @Override
    public String formatDetail() {
      return message.source();
    }
  }

  record Noop() implements Action {
    @Override
    public StepKind kind() {
      return StepKind.NOOP;
    }
  }
}
