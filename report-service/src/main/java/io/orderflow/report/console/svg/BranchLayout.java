package io.orderflow.report.console.svg;

import io.orderflow.common.message.WorkflowOutline;
import io.orderflow.common.message.WorkflowOutline.Branch;
import java.util.ArrayList;
import java.util.List;

/** Lays out branches side by side. They split at the top and merge at the bottom. */
record BranchLayout(
    List<String> labels, List<LayoutNode> branches, int connectorHeight, int width, int height)
    implements LayoutNode {
  private static final int SINGLE_BRANCH_CONNECTOR_HEIGHT = 22;
  private static final int MULTI_BRANCH_CONNECTOR_HEIGHT = 44;

  static LayoutNode of(WorkflowOutline.Node step) {
    var outlineBranches = new ArrayList<>(step.branches());
    if (step.kind().equals("if") && outlineBranches.size() == 1) {
      outlineBranches.add(new Branch("else", List.of()));
    }
    List<LayoutNode> branches =
        outlineBranches.stream().map(branch -> SequenceLayout.of(branch.steps())).toList();
    int connectorHeight =
        outlineBranches.size() == 1
            ? SINGLE_BRANCH_CONNECTOR_HEIGHT
            : MULTI_BRANCH_CONNECTOR_HEIGHT;
    return new BranchLayout(
        outlineBranches.stream().map(Branch::label).toList(),
        branches,
        connectorHeight,
        LayoutNode.getRowWidth(branches),
        branches.stream().mapToInt(LayoutNode::height).max().orElse(0) + 2 * connectorHeight);
  }

  @Override
  public void draw(Canvas canvas, int centerX, int top) {
    int left = centerX - width / 2;
    int branchTop = top + connectorHeight;
    int branchBottom = top + height - connectorHeight;
    for (int i = 0; i < branches.size(); i++) {
      LayoutNode branch = branches.get(i);
      int x = left + branch.width() / 2;
      String entryPath =
          "M"
              + centerX
              + " "
              + top
              + Canvas.formatCurve(centerX, top, x, branchTop - 8)
              + "V"
              + branchTop;
      String exitPath = "M" + x + " " + (branchTop + branch.height()) + "V" + branchBottom;
      String style = labels.get(i).equals("catch") ? "error" : Canvas.FLOW_STYLE;
      var label = Canvas.createLabel(labels.get(i), (x + centerX) / 2, top + connectorHeight / 2);
      canvas.links().add(new Diagram.Link(entryPath, style, branch.height() > 0, label));
      branch.draw(canvas, x, branchTop);
      String mergePath = exitPath + Canvas.formatCurve(x, branchBottom, centerX, top + height);
      canvas.links().add(new Diagram.Link(mergePath, Canvas.FLOW_STYLE, false, null));
      left += branch.width() + GAP;
    }
  }
}
