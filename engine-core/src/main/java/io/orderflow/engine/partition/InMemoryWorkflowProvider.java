package io.orderflow.engine.partition;

import static java.util.Objects.requireNonNull;

import io.orderflow.engine.execution.WorkflowUnavailableException;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.WorkflowProvider;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Deployed workflows, in memory. */
final class InMemoryWorkflowProvider implements WorkflowProvider {
  private final Map<String, Workflow> currentByName = new TreeMap<>();
  private final Map<String, Workflow> workflowsByVersion = new HashMap<>();

  /** The names of the workflows that do not compile. */
  final Set<String> unavailable = new HashSet<>();

  void deployWorkflow(Workflow workflow) {
    currentByName.put(workflow.name(), workflow);
    workflowsByVersion.put(workflow.name() + "@" + workflow.version(), workflow);
  }

  @Override
  public Optional<Workflow> findCurrentVersion(String name) {
    return Optional.ofNullable(currentByName.get(name)).filter(_ -> !unavailable.contains(name));
  }

  @Override
  public Workflow getVersion(String name, String version) {
    if (unavailable.contains(name)) {
      throw new WorkflowUnavailableException(name, version);
    }
    return requireNonNull(workflowsByVersion.get(name + "@" + version));
  }

  @Override
  public Collection<Workflow> getScheduledWorkflows() {
    return currentByName.values().stream()
        .filter(workflow -> !workflow.schedules().isEmpty())
        .toList();
  }
}
