package io.orderflow.common.message;

import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The step structure of one workflow version, for components that display it but do not execute it.
 * It is stored under the key {@code outline:<name>@<version>} in the workflows topic.
 */
@Schema(name = "io.orderflow.common.message.WorkflowOutline")
public record WorkflowOutline(String name, String version, List<Node> steps) {
  public static final String KEY_PREFIX = "outline:";

  /**
   * The key {@code current:<name>} holds the active version as a string, or null once the workflow
   * is retired.
   */
  public static final String CURRENT_KEY_PREFIX = "current:";

  /**
   * A step in the outline.
   *
   * @param id the {@code step} field of its transitions
   * @param detail a short description, such as the condition, the key expression or the join
   * @param branches the nested step lists; a {@code graph} has one, with all its nodes
   * @param edges the edges of a {@code graph}
   */
  @Schema(name = "io.orderflow.common.message.WorkflowOutline.Node")
  public record Node(
      String id, String kind, String detail, List<Branch> branches, List<Edge> edges) {}

  /** A sequence of steps. {@code label} is {@code then}, {@code else}, {@code catch} or empty. */
  @Schema(name = "io.orderflow.common.message.WorkflowOutline.Branch")
  public record Branch(String label, List<Node> steps) {}

  /** An edge between node ids. {@code on} is {@code success}, {@code error} or {@code complete}. */
  @Schema(name = "io.orderflow.common.message.WorkflowOutline.Edge")
  public record Edge(String from, String to, String on, @Nullable String condition) {}
}
