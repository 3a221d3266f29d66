package io.orderflow.engine.workflow.compiler;

import static java.util.Objects.requireNonNullElse;

import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.RetryPolicy;
import io.orderflow.engine.workflow.Schedule;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.Workflow;
import java.time.Duration;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects the steps and diagnostics of one file. After an error, a reader continues with a
 * placeholder for the invalid part, so that one run reports all errors.
 */
public final class WorkflowBuilder {
  private static final int MAX_DIAGNOSTICS = 100;
  private static final int MAX_STEPS = 10_000;

  private final WorkflowSource source;
  private final Set<Diagnostic> diagnostics = new LinkedHashSet<>();
  private final IdentityHashMap<Step, SourcePosition> stepPositions = new IdentityHashMap<>();
  private final StepIdAssigner idAssigner = new StepIdAssigner(this);

  public WorkflowBuilder(WorkflowSource source) {
    this.source = source;
  }

  public void reportError(SourcePosition position, String message) {
    if (!isErrorLimitReached()) {
      diagnostics.add(Diagnostic.of(source.fileName(), position, message));
    }
  }

  /**
   * Returns whether {@code MAX_DIAGNOSTICS} is reached. Further errors are dropped, so a reader can
   * stop.
   */
  public boolean isErrorLimitReached() {
    return diagnostics.size() >= MAX_DIAGNOSTICS;
  }

  /**
   * Returns whether the file exceeds {@code MAX_STEPS}. It will be rejected, so a reader can stop
   * creating steps.
   */
  public boolean hasTooManySteps() {
    return stepPositions.size() > MAX_STEPS;
  }

  /** Creates a step. If {@code id} is null, {@link #buildWorkflow} assigns a default id. */
  public Step createStep(
      SourcePosition position,
      @Nullable String id,
      Action action,
      @Nullable Duration timeout,
      RetryPolicy retryPolicy,
      boolean suspendOnFailure,
      @Nullable Duration cancelGrace) {
    Step step =
        new Step(
            requireNonNullElse(id, ""),
            true,
            action,
            timeout,
            retryPolicy,
            suspendOnFailure,
            cancelGrace);
    stepPositions.put(step, position);
    if (stepPositions.size() == MAX_STEPS + 1) {
      reportError(
          position,
          "a workflow has at most "
              + MAX_STEPS
              + " steps. Use 'foreach', or 'call' another workflow.");
    }
    return step;
  }

  public GraphBuilder createGraphBuilder() {
    return new GraphBuilder(this, idAssigner);
  }

  /** Validates the steps, assigns their ids, and returns the workflow or the diagnostics. */
  public ParseResult buildWorkflow(
      List<Workflow.Variable> variables, List<Schedule> schedules, List<Step> steps) {
    Step rootWithoutIds = Step.createBlock(steps);
    new StepValidator(this, source.name()).validateStep(rootWithoutIds);
    Step root = idAssigner.assignIds(rootWithoutIds);
    if (!diagnostics.isEmpty()) {
      return buildErrorResult();
    }
    var workflow =
        new Workflow(
            source.name(),
            source.computeVersion(),
            List.copyOf(variables),
            List.copyOf(schedules),
            root);
    return new ParseResult(workflow, List.of());
  }

  /** Returns the diagnostics reported so far, sorted by position. */
  public ParseResult buildErrorResult() {
    var byPosition = Comparator.comparingInt(Diagnostic::line).thenComparingInt(Diagnostic::column);
    return ParseResult.ofErrors(diagnostics.stream().sorted(byPosition).toList());
  }

  SourcePosition getPosition(Step step) {
    return stepPositions.getOrDefault(step, SourcePosition.START);
  }
}
