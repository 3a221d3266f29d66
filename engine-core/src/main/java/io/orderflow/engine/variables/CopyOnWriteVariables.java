package io.orderflow.engine.variables;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.VariablePath;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A mutable copy-on-write view of variables. The original is shared, so each object is copied
 * before its first modification.
 */
public final class CopyOnWriteVariables {
  private ObjectNode root;
  private @Nullable Set<JsonNode> copies;

  public CopyOnWriteVariables(ObjectNode original) {
    this.root = original;
  }

  /**
   * Returns the current variables. A caller that retains them must not modify this instance
   * afterwards.
   */
  public ObjectNode getVariables() {
    return root;
  }

  public CopyOnWriteVariables applyUpdate(List<VariableUpdate> updates) {
    updates.forEach(this::applyUpdate);
    return this;
  }

  public void applyUpdate(VariableUpdate update) {
    getWritableParent(update.path()).set(getLastSegment(update.path()), update.value());
  }

  public void removeVariable(VariablePath path) {
    if (path.findValue(root::get) != null) {
      getWritableParent(path).remove(getLastSegment(path));
    }
  }

  private ObjectNode getWritableParent(VariablePath path) {
    root = copyIfShared(root);
    ObjectNode parent = root;
    for (String name : path.names().subList(0, path.names().size() - 1)) {
      ObjectNode child =
          copyIfShared(
              parent.get(name) instanceof ObjectNode object ? object : Json.createObject());
      parent.set(name, child);
      parent = child;
    }
    return parent;
  }

  private ObjectNode copyIfShared(ObjectNode object) {
    if (copies == null) {
      copies = Collections.newSetFromMap(new IdentityHashMap<>(4));
    }
    if (copies.contains(object)) {
      return object;
    }
    ObjectNode copy = Json.createObject().setAll(object);
    copies.add(copy);
    return copy;
  }

  private static String getLastSegment(VariablePath path) {
    return path.names().getLast();
  }
}
