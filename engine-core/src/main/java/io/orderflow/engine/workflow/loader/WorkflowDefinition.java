package io.orderflow.engine.workflow.loader;

import io.orderflow.engine.workflow.Action;
import io.orderflow.engine.workflow.Step;
import io.orderflow.engine.workflow.Workflow;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.util.stream.Stream;

/** A compiled workflow and its source text. */
public record WorkflowDefinition(WorkflowSource source, Workflow workflow) {
  public String getName() {
    return workflow.name();
  }

  public String getVersion() {
    return workflow.version();
  }

  public WorkflowFormat getFormat() {
    return WorkflowFormat.of(source.fileName()).orElseThrow();
  }

  public Stream<String> getJobQueues() {
    return workflow
        .root()
        .flatten()
        .map(Step::action)
        .flatMap(
            action -> action instanceof Action.Job job ? Stream.of(job.queue()) : Stream.empty());
  }
}
