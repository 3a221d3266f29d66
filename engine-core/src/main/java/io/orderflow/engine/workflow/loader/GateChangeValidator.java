package io.orderflow.engine.workflow.loader;

import io.orderflow.common.message.Json;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.Diagnostic;
import io.orderflow.engine.workflow.yaml.YamlLinter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rejects a new version that replaces a group's gate without naming both gates. A group without an
 * {@code id} is identified by its key expression, so editing that would open a second gate while
 * orders of the current version are inside the first.
 */
public final class GateChangeValidator {
  private GateChangeValidator() {}

  /** Returns an error for each gate of {@code currentVersion} that {@code definition} replaces. */
  public static List<Diagnostic> findErrors(
      Workflow currentVersion, WorkflowDefinition definition) {
    List<Step> addedGroups = findGroupsMissingIn(definition.workflow(), currentVersion);
    var errors = new ArrayList<Diagnostic>();
    for (Step removedGroup : findGroupsMissingIn(currentVersion, definition.workflow())) {
      addedGroups.stream()
          .max(Comparator.comparingLong(group -> countSharedSteps(removedGroup, group)))
          .filter(addedGroup -> hasImplicitId(removedGroup) || hasImplicitId(addedGroup))
          .ifPresent(addedGroup -> {
            errors.add(createError(definition, removedGroup, addedGroup));
            addedGroups.remove(addedGroup);
          });
    }
    return errors;
  }

  /** Returns the groups of {@code workflow} whose gate {@code other} does not have. */
  private static List<Step> findGroupsMissingIn(Workflow workflow, Workflow other) {
    Set<String> otherIds = getGroups(other).map(Step::id).collect(Collectors.toSet());
    return getGroups(workflow)
        .filter(group -> !otherIds.contains(group.id()))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static Stream<Step> getGroups(Workflow workflow) {
    return workflow.root().flatten().filter(step -> step.action() instanceof Action.Group);
  }

  private static boolean hasImplicitId(Step group) {
    return group.id().equals(((Action.Group) group.action()).key().source());
  }

  private static long countSharedSteps(Step first, Step second) {
    Set<String> ids = first.flatten().map(Step::id).collect(Collectors.toSet());
    return second.flatten().filter(step -> step.reported() && ids.contains(step.id())).count();
  }

  private static Diagnostic createError(
      WorkflowDefinition definition, Step removedGroup, Step addedGroup) {
    return Diagnostic.of(
        definition.source().fileName(),
        new YamlLinter(definition.source(), definition.workflow())
            .findPosition((Action.Group) addedGroup.action()),
        ("this group would open a second gate beside the deployed gate %s, so two keys could run"
                + " at once. To keep the gate, give the step id: %s. If it is an unrelated group,"
                + " deploy the removal and the addition separately.")
            .formatted(
                Strings.quote(removedGroup.id()),
                Json.MAPPER.writeValueAsString(removedGroup.id())));
  }
}
