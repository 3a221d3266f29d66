package io.orderflow.engine.workflow;

import java.util.Collection;
import java.util.Optional;

/** Gives the interpreter access to the deployed workflows. */
public interface WorkflowProvider {
  /** Returns the version that new orders use, or empty if there is no workflow {@code name}. */
  Optional<Workflow> findCurrentVersion(String name);

  /**
   * Returns the {@code version} that an open order runs. Versions are never deleted, so it throws
   * if that one is missing.
   */
  Workflow getVersion(String name, String version);

  /** Returns the current versions that have schedules. */
  Collection<Workflow> getScheduledWorkflows();
}
