package io.orderflow.engine.workflow.yaml;

import io.orderflow.engine.workflow.compiler.SourcePosition;
import java.util.List;
import java.util.Map;

/** A YAML node with its source position. An alias resolves to the anchored node. */
sealed interface YamlNode {
  SourcePosition position();

  /**
   * A scalar with its unresolved text.
   *
   * @param plain whether it is unquoted and untagged, and so may resolve to a number, a boolean or
   *     null
   */
  record Scalar(SourcePosition position, String text, boolean plain) implements YamlNode {}

  record Sequence(SourcePosition position, List<YamlNode> items) implements YamlNode {}

  record Mapping(SourcePosition position, Map<String, Entry> entries) implements YamlNode {}

  record Entry(SourcePosition keyPosition, YamlNode value) {}
}
