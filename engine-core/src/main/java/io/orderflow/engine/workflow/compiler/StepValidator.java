package io.orderflow.engine.workflow.compiler;

import io.orderflow.common.message.Strings;
import io.orderflow.common.text.SpellingSuggester;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Expression;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.VariablePath;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Validates the step rules that are independent of the file format. */
public final class StepValidator {
  /** The variables that only the engine sets. */
  public static final List<String> PREDEFINED_VARIABLES = List.of("orderId", "workflow", "planDay");

  /** The variable that holds the failure inside a {@code catch}. */
  public static final String ERROR_VARIABLE = "error";

  // Kafka allows 249 characters in a topic name, and the prefix uses some of them.
  private static final Pattern QUEUE_NAME_PATTERN = Pattern.compile("[a-zA-Z0-9._-]{1,200}");

  private static final int MAX_GROUP_KEY_PATHS = 100;

  private final WorkflowBuilder builder;
  private final String workflowName;
  private final Deque<Expression> enclosingGroupKeys = new ArrayDeque<>();

  StepValidator(WorkflowBuilder builder, String workflowName) {
    this.builder = builder;
    this.workflowName = workflowName;
  }

  void validateStep(Step step) {
    Action action = step.action();
    SourcePosition position = builder.getPosition(step);
    if (action instanceof Action.Job job) {
      validateQueueName(job, position);
    }
    if (action instanceof Action.Sync sync) {
      validateSyncNeeds(sync, position);
    }
    getAssignedPaths(action).forEach(target -> validateGroupKeysUnchanged(target, position));
    Stream.concat(getAssignedPaths(action), getResultPaths(action))
        .forEach(path -> validateWritable(path, position));

    if (action instanceof Action.Group group) {
      validateGroup(group, position);
    } else {
      action.children().forEach(this::validateStep);
    }
  }

  /**
   * Returns a message for each step that writes {@code error} inside a {@code catch}. Only new
   * deployments are checked, because stored versions with such a step must still compile.
   */
  public static List<String> findErrorVariableWrites(Step root) {
    return root.flatten()
        .flatMap(step ->
            step.action() instanceof Action.Try block
                ? block.handler().flatten()
                : Stream.<Step>empty())
        .filter(step ->
            Stream.concat(getAssignedPaths(step.action()), getResultPaths(step.action()))
                .anyMatch(target -> target.getVariableName().equals(ERROR_VARIABLE)))
        .map(step ->
            "step %s writes 'error' inside a 'catch', where only the engine sets it. Choose another name."
                .formatted(Strings.quote(step.id())))
        .distinct()
        .toList();
  }

  private void validateGroup(Action.Group group, SourcePosition position) {
    if (group.key().referencedPaths().size() > MAX_GROUP_KEY_PATHS) {
      builder.reportError(
          position,
          "a group's key reads at most "
              + MAX_GROUP_KEY_PATHS
              + " variables. Compute it in a 'set' first.");
      return;
    }
    enclosingGroupKeys.push(group.key());
    validateStep(group.body());
    enclosingGroupKeys.pop();
  }

  private void validateQueueName(Action.Job job, SourcePosition position) {
    if (!QUEUE_NAME_PATTERN.matcher(job.queue()).matches()) {
      builder.reportError(
          position,
          Strings.quote(job.queue())
              + " cannot name a queue, which is part of a topic's name. Give the step a 'queue' of"
              + " up to 200 letters (a to z), digits, '.', '_' and '-'.");
    }
  }

  private void validateSyncNeeds(Action.Sync sync, SourcePosition position) {
    if (!sync.needs().isEmpty() && !sync.needs().containsKey(workflowName)) {
      builder.reportError(
          position,
          "'needs' lacks this workflow, so its orders would wait for ever. Add '%s: 1'. It has: %s."
              .formatted(workflowName, SpellingSuggester.formatList(sync.needs().keySet())));
    }
  }

  private void validateGroupKeysUnchanged(VariablePath target, SourcePosition position) {
    for (Expression key : enclosingGroupKeys) {
      if (key.referencedPaths().stream().anyMatch(target::overlaps)) {
        builder.reportError(
            position,
            "'%s' cannot change inside the group %s, whose key reads it. Write another variable, or"
                    .formatted(target, Strings.quote(key.source()))
                + " write this one outside the group.");
      }
    }
  }

  private void validateWritable(VariablePath target, SourcePosition position) {
    if (PREDEFINED_VARIABLES.contains(target.getVariableName())) {
      builder.reportError(
          position,
          "only the engine sets '%s'. Choose another name.".formatted(target.getVariableName()));
    }
  }

  /** Returns every path that {@code action} declares that it writes. */
  public static Stream<VariablePath> getWrittenPaths(Action action) {
    return Stream.concat(getAssignedPaths(action), getResultPaths(action));
  }

  /** Returns the paths that {@code action} itself assigns. */
  private static Stream<VariablePath> getAssignedPaths(Action action) {
    return switch (action) {
      case Action.Assign assign -> assign.assignments().stream().map(Action.Assignment::target);
      case Action.ForEach loop ->
          Stream.concat(
              Stream.of(VariablePath.of(loop.itemName())),
              Stream.ofNullable(loop.collect()).map(Action.Assignment::target));
      case Action.Job _,
          Action.Task _,
          Action.If _,
          Action.Sequence _,
          Action.Parallel _,
          Action.Repeat _,
          Action.Graph _,
          Action.Group _,
          Action.Sync _,
          Action.Await _,
          Action.Sleep _,
          Action.Call _,
          Action.AddOrder _,
          Action.Try _,
          Action.Fail _,
          Action.Noop _ ->
          Stream.empty();
    };
  }

  /**
   * Returns the paths at which a job, task or child order result is stored. Whether that changes a
   * group key can be checked only at run time.
   */
  private static Stream<VariablePath> getResultPaths(Action action) {
    return switch (action) {
      case Action.Job job -> Stream.ofNullable(job.into());
      case Action.Task task ->
          task.fields().stream().map(field -> VariablePath.parse(field.name()));
      case Action.Call call -> Stream.ofNullable(call.into());
      case Action.Assign _,
          Action.If _,
          Action.Sequence _,
          Action.Parallel _,
          Action.ForEach _,
          Action.Repeat _,
          Action.Graph _,
          Action.Group _,
          Action.Sync _,
          Action.Await _,
          Action.Sleep _,
          Action.AddOrder _,
          Action.Try _,
          Action.Fail _,
          Action.Noop _ ->
          Stream.empty();
    };
  }
}
