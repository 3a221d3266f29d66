package io.orderflow.engine.workflow.compiler;

import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Assigns a unique id to each step. Explicit ids and groups have priority, because a group lock is
 * identified by its step id and other steps must not affect it. Graph node keys are next, then
 * default names that are unique. The remaining steps get an id from their tree position, such as
 * {@code set-2.1}.
 */
final class StepIdAssigner {
  private static final int MAX_ID_LENGTH = 256;

  private final WorkflowBuilder builder;
  private final IdentityHashMap<Step, String> nodeKeys = new IdentityHashMap<>();
  private final IdentityHashMap<Step, String> assignedIds = new IdentityHashMap<>();
  private final Map<String, Step> stepsById = new HashMap<>();

  StepIdAssigner(WorkflowBuilder builder) {
    this.builder = builder;
  }

  void registerGraphNode(Step step, String key) {
    nodeKeys.put(step, key);
  }

  Step assignIds(Step root) {
    List<Step> steps = root.flatten().filter(Step::reported).toList();
    for (Step step : steps) {
      if (!step.id().isEmpty()) {
        reserveId(step, step.id());
      } else if (step.action() instanceof Action.Group group) {
        reserveId(step, nodeKeys.getOrDefault(step, group.key().source()));
      }
    }
    assignUniqueNames(steps, step -> nodeKeys.getOrDefault(step, ""));
    assignUniqueNames(
        steps, step -> nodeKeys.containsKey(step) ? "" : getDefaultName(step.action()));
    return applyIds(root, "");
  }

  private void reserveId(Step step, String id) {
    assignedIds.put(step, id);
    Step existingStep = stepsById.putIfAbsent(id, step);
    SourcePosition position = builder.getPosition(step);
    if (existingStep != null) {
      String hint =
          step.action() instanceof Action.Group || existingStep.action() instanceof Action.Group
              ? "A group is known by its id, or else its expression: give each an id of its own."
              : "Give each step an id of its own.";
      int line = builder.getPosition(existingStep).line();
      builder.reportError(
          position,
          "the step in line %d is also called %s. %s".formatted(line, Strings.quote(id), hint));
    } else if (id.length() > MAX_ID_LENGTH) {
      builder.reportError(
          position,
          "%s is too long for an id. Give the step an 'id' of at most %d characters."
              .formatted(Strings.quote(id), MAX_ID_LENGTH));
    }
  }

  private void assignUniqueNames(List<Step> steps, Function<Step, String> nameExtractor) {
    steps.stream()
        .filter(step -> !assignedIds.containsKey(step))
        .collect(Collectors.groupingBy(nameExtractor))
        .forEach((name, stepsWithName) -> {
          if (stepsWithName.size() == 1
              && isValidId(name)
              && stepsById.putIfAbsent(name, stepsWithName.getFirst()) == null) {
            assignedIds.put(stepsWithName.getFirst(), name);
          }
        });
  }

  private Step applyIds(Step step, String treePosition) {
    String id = step.reported() ? getOrGenerateId(step, treePosition) : step.id();
    List<Step> children = step.action().children();
    // The single body of a loop or group adds no level to the position.
    boolean hasSingleBody = children.size() == 1 && !children.getFirst().reported();
    var updatedChildren = new ArrayList<Step>();
    for (Step child : children) {
      String positionSuffix = (treePosition.isEmpty() ? "" : ".") + (updatedChildren.size() + 1);
      updatedChildren.add(
          applyIds(child, hasSingleBody ? treePosition : treePosition + positionSuffix));
    }
    boolean isNamed = !step.id().isEmpty() || nodeKeys.containsKey(step);
    return new Step(
        id,
        step.reported() && (isNamed || isReportedWithoutId(step.action().kind())),
        step.action().withChildren(List.copyOf(updatedChildren)),
        step.timeout(),
        step.retryPolicy(),
        step.suspendOnFailure(),
        step.cancelGrace());
  }

  private String getOrGenerateId(Step step, String treePosition) {
    String id = assignedIds.get(step);
    if (id != null) {
      return id;
    }
    String name = nodeKeys.getOrDefault(step, getDefaultName(step.action()));
    id = (isValidId(name) ? name : step.action().kind().getWireName()) + "-" + treePosition;
    while (stepsById.putIfAbsent(id, step) != null) {
      id += "_";
    }
    return id;
  }

  private static boolean isReportedWithoutId(StepKind kind) {
    return !kind.isBlock() || kind == StepKind.GROUP;
  }

  private static boolean isValidId(String name) {
    return !name.isBlank() && name.length() <= MAX_ID_LENGTH;
  }

  private static String getDefaultName(Action action) {
    return switch (action) {
      case Action.Job job -> job.name();
      case Action.Task task -> task.label().source().strip();
      case Action.Await await -> await.signal().source();
      case Action.Sync sync -> sync.name();
      case Action.Assign _,
          Action.If _,
          Action.Sequence _,
          Action.Parallel _,
          Action.ForEach _,
          Action.Repeat _,
          Action.Graph _,
          Action.Group _,
          Action.Sleep _,
          Action.Call _,
          Action.AddOrder _,
          Action.Try _,
          Action.Fail _,
          Action.Noop _ ->
          "";
    };
  }
}
