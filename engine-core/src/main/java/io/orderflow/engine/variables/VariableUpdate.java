package io.orderflow.engine.variables;

import io.orderflow.engine.workflow.VariablePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Sets the variable or field at {@code path} to {@code value}, replacing any existing value. */
public record VariableUpdate(VariablePath path, JsonNode value) {

  /**
   * Returns the updates that merge {@code result} into {@code target}. Objects are merged field by
   * field, and other values are replaced.
   */
  public static List<VariableUpdate> createMergeUpdates(ObjectNode result, ObjectNode target) {
    List<VariableUpdate> updates = new ArrayList<>();
    collectUpdates(VariablePath.of(), result, target, updates);
    return updates;
  }

  private static void collectUpdates(
      VariablePath parentPath, JsonNode result, JsonNode target, List<VariableUpdate> updates) {
    for (Map.Entry<String, JsonNode> field : result.properties()) {
      JsonNode existingValue = target.path(field.getKey());
      if (existingValue.isObject() && field.getValue().isObject()) {
        collectUpdates(
            parentPath.appendField(field.getKey()), field.getValue(), existingValue, updates);
      } else {
        updates.add(new VariableUpdate(parentPath.appendField(field.getKey()), field.getValue()));
      }
    }
  }
}
