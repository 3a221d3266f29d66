package io.orderflow.report.console.svg;

import io.orderflow.common.message.WorkflowOutline;
import java.util.List;

/** Lays out steps vertically. An empty sequence is drawn as a plain line. */
record SequenceLayout(List<LayoutNode> steps, int width, int height) implements LayoutNode {
  private static final int EMPTY_WIDTH = 40;

  static LayoutNode of(List<WorkflowOutline.Node> nodes) {
    List<LayoutNode> steps = nodes.stream().map(LayoutNode::of).toList();
    return new SequenceLayout(
        steps,
        steps.stream().mapToInt(LayoutNode::width).max().orElse(EMPTY_WIDTH),
        Math.max(0, steps.stream().mapToInt(step -> step.height() + GAP).sum() - GAP));
  }

  @Override
  public void draw(Canvas canvas, int centerX, int top) {
    int y = top;
    for (LayoutNode step : steps) {
      if (y > top) {
        canvas.drawArrow(centerX, y - GAP, y);
      }
      step.draw(canvas, centerX, y);
      y += step.height() + GAP;
    }
  }
}
