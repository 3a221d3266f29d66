package io.orderflow.report.console.svg;

import io.orderflow.common.message.WorkflowOutline;
import io.orderflow.common.message.WorkflowOutline.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A workflow laid out as a top-to-bottom flow chart. Lengths are in pixels. */
public record Diagram(int width, int height, List<Box> boxes, List<Link> links) {
  private static final int MARGIN = 8;
  private static final int END_LINE_LENGTH = 26;

  /**
   * The box of a step. A container precedes the boxes inside it.
   *
   * @param title truncated to fit, like {@code caption}
   */
  public record Box(
      Node step,
      boolean container,
      String title,
      String caption,
      int x,
      int y,
      int width,
      int height) {}

  /**
   * A line between steps.
   *
   * @param style {@code flow}, {@code error} or {@code complete}
   */
  public record Link(String path, String style, boolean arrow, @Nullable Label label) {}

  /**
   * A link's label, centered at {@code x}, {@code y}. {@code text} is {@code fullText} truncated.
   */
  public record Label(String text, String fullText, int x, int y) {}

  public static Diagram of(WorkflowOutline outline) {
    LayoutNode root = SequenceLayout.of(outline.steps());
    int centerX = MARGIN + root.width() / 2;
    int top = MARGIN + END_LINE_LENGTH;
    int bottom = top + root.height();
    var canvas = new Canvas();
    canvas.drawArrow(centerX, MARGIN, top);
    root.draw(canvas, centerX, top);
    canvas.drawLine(centerX, bottom, bottom + END_LINE_LENGTH);
    return new Diagram(
        root.width() + 2 * MARGIN,
        bottom + END_LINE_LENGTH + MARGIN,
        canvas.boxes(),
        canvas.links());
  }
}
