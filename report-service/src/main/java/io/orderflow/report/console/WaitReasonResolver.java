package io.orderflow.report.console;

import io.orderflow.common.http.OpenTask;
import io.orderflow.common.http.OrderDetail;
import io.orderflow.common.http.RunSummary;
import io.orderflow.common.http.StepExecution;
import io.orderflow.common.message.StepKind;
import io.orderflow.common.message.Transition;
import io.orderflow.report.query.GateQueries;
import io.orderflow.report.query.SyncQueries;
import io.orderflow.report.query.TaskQueries;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Resolves the gate, sync point or task that each open step of an order waits for. */
@Component
class WaitReasonResolver {
  /** An open step with the gate, sync point or task that blocks it, if any. */
  record BlockedStep(
      StepExecution step,
      GateQueries.@Nullable Gate gate,
      SyncQueries.@Nullable SyncPoint syncPoint,
      @Nullable OpenTask task) {}

  private final GateQueries gateQueries;
  private final SyncQueries syncQueries;
  private final TaskQueries taskQueries;

  WaitReasonResolver(GateQueries gateQueries, SyncQueries syncQueries, TaskQueries taskQueries) {
    this.gateQueries = gateQueries;
    this.syncQueries = syncQueries;
    this.taskQueries = taskQueries;
  }

  List<BlockedStep> findBlockedSteps(OrderDetail order) {
    return order.openSteps().stream()
        .filter(step -> step.waiting() != null || !StepKind.isBlockKind(step.kind()))
        .map(step -> resolveWaitReason(order.run(), step))
        .toList();
  }

  private BlockedStep resolveWaitReason(RunSummary run, StepExecution step) {
    Transition.Wait wait = step.waiting();
    if (wait != null && wait.reason().equals(Transition.Wait.GROUP)) {
      return new BlockedStep(
          step, gateQueries.findGate(run.workflow(), step.step()).orElse(null), null, null);
    }
    if (wait != null && wait.session() != null && wait.needs() != null) {
      return new BlockedStep(
          step, null, syncQueries.getSyncPoint(wait.on(), wait.session(), wait.needs()), null);
    }
    OpenTask task =
        step.kind().equals(StepKind.TASK.getWireName())
            ? taskQueries.findTaskByStep(run.runId(), step.stepNo()).orElse(null)
            : null;
    return new BlockedStep(step, null, null, task);
  }
}
