package io.orderflow.report.console.svg;

import io.orderflow.common.message.Strings;
import io.orderflow.common.message.WorkflowOutline;

/** The box of a step without child steps. */
record StepBox(WorkflowOutline.Node step) implements LayoutNode {
  static final int WIDTH = 228;
  private static final int HEIGHT = 54;

  @Override
  public int width() {
    return WIDTH;
  }

  @Override
  public int height() {
    return HEIGHT;
  }

  @Override
  public void draw(Canvas canvas, int centerX, int top) {
    boolean hasDetail = !step.detail().isEmpty() && !step.detail().equals(step.id());
    String caption = hasDetail ? step.kind() + " · " + step.detail() : step.kind();
    canvas
        .boxes()
        .add(
            new Diagram.Box(
                step,
                false,
                Strings.truncate(step.id(), 25),
                Strings.truncate(caption, 19),
                centerX - WIDTH / 2,
                top,
                WIDTH,
                HEIGHT));
  }
}
