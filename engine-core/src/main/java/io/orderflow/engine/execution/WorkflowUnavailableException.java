package io.orderflow.engine.execution;

/**
 * Thrown for a workflow version that is missing or does not compile. {@link OrderProcessor} throws
 * it before it changes anything, so the input can be applied again later.
 */
public final class WorkflowUnavailableException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  private final String workflow;
  private final String version;

  public WorkflowUnavailableException(String workflow, String version) {
    super("The workflows topic has no readable %s@%s.".formatted(workflow, version));
    this.workflow = workflow;
    this.version = version;
  }

  public String getWorkflow() {
    return workflow;
  }

  public String getVersion() {
    return version;
  }
}
