package io.orderflow.report.console.svg;

import io.orderflow.common.message.WorkflowOutline;
import java.util.List;

/**
 * An element of a diagram with a known size. The flow enters at its top center and leaves at its
 * bottom center.
 */
sealed interface LayoutNode
    permits StepBox, ContainerLayout, SequenceLayout, BranchLayout, LayeredGraphLayout {
  int GAP = 28;

  int width();

  int height();

  void draw(Canvas canvas, int centerX, int top);

  static LayoutNode of(WorkflowOutline.Node step) {
    if (step.branches().isEmpty()) {
      return new StepBox(step);
    }
    return new ContainerLayout(
        step, step.kind().equals("graph") ? new LayeredGraphLayout(step) : BranchLayout.of(step));
  }

  /** Returns the total width of {@code nodes} placed side by side. */
  static int getRowWidth(List<LayoutNode> nodes) {
    return nodes.stream().mapToInt(node -> node.width() + GAP).sum() - GAP;
  }
}
