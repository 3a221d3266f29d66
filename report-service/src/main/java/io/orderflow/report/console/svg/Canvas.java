package io.orderflow.report.console.svg;

import io.orderflow.common.message.Strings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the boxes and links that layout nodes draw. */
record Canvas(List<Diagram.Box> boxes, List<Diagram.Link> links) {
  static final String FLOW_STYLE = "flow";

  Canvas() {
    this(new ArrayList<>(), new ArrayList<>());
  }

  void drawArrow(int x, int fromY, int toY) {
    links.add(new Diagram.Link("M" + x + " " + fromY + "V" + toY, FLOW_STYLE, true, null));
  }

  void drawLine(int x, int fromY, int toY) {
    links.add(new Diagram.Link("M" + x + " " + fromY + "V" + toY, FLOW_STYLE, false, null));
  }

  /** Returns an SVG cubic curve command between two points, with vertical tangents at both ends. */
  static String formatCurve(int fromX, int fromY, int toX, int toY) {
    int middleY = (fromY + toY) / 2;
    return "C" + fromX + " " + middleY + " " + toX + " " + middleY + " " + toX + " " + toY;
  }

  static Diagram.@Nullable Label createLabel(String text, int x, int y) {
    return text.isEmpty() ? null : new Diagram.Label(Strings.truncate(text, 24), text, x, y);
  }
}
