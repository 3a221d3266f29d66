package io.orderflow.report.console.svg;

import io.orderflow.common.message.Strings;
import io.orderflow.common.message.WorkflowOutline;

/** Lays out a step with child steps: a heading, and a border around the children. */
record ContainerLayout(WorkflowOutline.Node step, LayoutNode content) implements LayoutNode {
  private static final int HEADING_HEIGHT = 32;
  private static final int PADDING = 14;
  private static final int PIXELS_PER_CHAR = 7;
  private static final int AVERAGE_LABEL_CHARS = 13;

  @Override
  public int width() {
    return Math.max(content.width(), StepBox.WIDTH + 3 * PADDING) + 2 * PADDING;
  }

  @Override
  public int height() {
    return HEADING_HEIGHT + content.height();
  }

  @Override
  public void draw(Canvas canvas, int centerX, int top) {
    int width = width();
    int maxCaptionChars = width / PIXELS_PER_CHAR - step.kind().length() - AVERAGE_LABEL_CHARS;
    canvas
        .boxes()
        .add(
            new Diagram.Box(
                step,
                true,
                step.kind(),
                Strings.truncate(step.detail(), maxCaptionChars),
                centerX - width / 2,
                top,
                width,
                height()));
    content.draw(canvas, centerX, top + HEADING_HEIGHT);
  }
}
