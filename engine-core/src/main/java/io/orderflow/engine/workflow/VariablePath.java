package io.orderflow.engine.workflow;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The path of a variable, or of a nested field in one. */
public record VariablePath(List<String> names) {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public VariablePath {
    names = List.copyOf(names);
  }

  public static VariablePath of(String... names) {
    return new VariablePath(List.of(names));
  }

  /** Parses a dot-separated path such as {@code order.paid}. */
  public static VariablePath parse(String dottedPath) {
    return of(dottedPath.split("\\.", -1));
  }

  public String getVariableName() {
    return names.getFirst();
  }

  public VariablePath appendField(String name) {
    return new VariablePath(Stream.concat(names.stream(), Stream.of(name)).toList());
  }

  /**
   * Returns whether one path is a prefix of the other, so that a write to one can change the other.
   */
  public boolean overlaps(VariablePath other) {
    int commonLength = Math.min(names.size(), other.names.size());
    return names.subList(0, commonLength).equals(other.names.subList(0, commonLength));
  }

  /** Returns the value at this path, or null if the variable or any field on the path is absent. */
  public @Nullable JsonNode findValue(Expression.Bindings bindings) {
    JsonNode value = bindings.getVariable(getVariableName());
    for (int i = 1; i < names.size() && value != null; i++) {
      value = value.get(names.get(i));
    }
    return value;
  }

  @Override
  public String toString() {
    return String.join(".", names);
  }

  /**
   * Returns the serialized form. It is an array because Jackson would resolve the generic type of a
   * list on every call.
   */
  @JsonValue
  String[] toArray() {
    return names.toArray(String[]::new);
  }
}
