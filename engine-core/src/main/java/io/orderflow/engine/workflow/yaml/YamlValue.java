package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Durations;
import io.orderflow.common.message.Strings;
import io.orderflow.engine.workflow.VariablePath;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import io.orderflow.engine.workflow.compiler.WorkflowSource;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * The YAML value at a key, with typed read methods. On a type mismatch, a method reports an error
 * and returns a placeholder. For an absent value it returns the placeholder without an error.
 *
 * @param name the name of the value in error messages
 */
record YamlValue(
    String name, SourcePosition keyPosition, @Nullable YamlNode node, WorkflowBuilder builder) {
  /** Replaces an invalid name. It passes all later validation. */
  static final String PLACEHOLDER = "unreadable";

  SourcePosition getPosition() {
    return node == null ? keyPosition : node.position();
  }

  boolean isPresent() {
    return node != null;
  }

  boolean isList() {
    return node instanceof YamlNode.Sequence;
  }

  boolean isMapping() {
    return node instanceof YamlNode.Mapping;
  }

  /** Applies {@code reader}, or returns null if the value is absent. */
  <T> @Nullable T readOptional(Function<YamlValue, T> reader) {
    return isPresent() ? reader.apply(this) : null;
  }

  /** Returns the scalar as JSON, or a missing node if this is not a scalar. */
  JsonNode resolveScalar() {
    return node instanceof YamlNode.Scalar scalar
        ? ScalarResolver.resolveScalar(scalar)
        : MissingNode.getInstance();
  }

  /** Returns the unresolved text of a scalar, or an empty string if this is not a scalar. */
  String getRawText() {
    return node instanceof YamlNode.Scalar scalar ? scalar.text() : "";
  }

  boolean hasText() {
    return !getRawText().isBlank() && !resolveScalar().isNull();
  }

  void reportError(String message) {
    builder.reportError(getPosition(), message);
  }

  void reportErrorAtKey(String message) {
    builder.reportError(keyPosition, message);
  }

  void reportMismatch(String expected) {
    if (node != null) {
      reportError("%s must be %s, but is %s.".formatted(name, expected, describeValue()));
    }
  }

  private String describeValue() {
    if (!(node instanceof YamlNode.Scalar scalar)) {
      return isList() ? "a list" : "a mapping";
    }
    return scalar.text().isBlank()
        ? "empty"
        : (scalar.plain() ? "" : "the quoted text ") + Strings.quote(scalar.text());
  }

  /** Reads a constant name, without placeholders or control characters. */
  String readName() {
    if (!hasText()
        || getRawText().contains("${")
        || getRawText().strip().chars().anyMatch(Character::isISOControl)) {
      reportMismatch("a fixed name");
      return PLACEHOLDER;
    }
    return getRawText().strip();
  }

  /** Reads one of {@code choices}. The first is the default. */
  String readChoice(List<String> choices) {
    if (choices.contains(getRawText())) {
      return getRawText();
    }
    reportMismatch("one of " + String.join(", ", choices));
    return choices.getFirst();
  }

  /** Reads a boolean. Returns false if the value is absent. */
  boolean readBoolean() {
    if (!resolveScalar().isBoolean()) {
      reportMismatch("true or false");
      return false;
    }
    return resolveScalar().booleanValue();
  }

  int readPositiveInt() {
    if (!resolveScalar().isInt() || resolveScalar().intValue() < 1) {
      reportMismatch("a whole number from 1 to " + Integer.MAX_VALUE);
      return 1;
    }
    return resolveScalar().intValue();
  }

  /** Reads a duration. Returns zero if the value is absent. */
  Duration readDuration() {
    Optional<Duration> duration = Durations.parse(getRawText());
    if (duration.isEmpty()) {
      reportMismatch("a duration: " + Durations.FORMAT_DESCRIPTION);
    }
    return duration.orElse(Duration.ZERO);
  }

  VariablePath readPath() {
    return parsePath(readName(), getPosition());
  }

  /** Parses {@code key} as a variable path, and reports errors at the key's position. */
  VariablePath parseKeyAsPath(String key) {
    return parsePath(key, keyPosition);
  }

  private VariablePath parsePath(String dottedPath, SourcePosition position) {
    VariablePath path = VariablePath.parse(dottedPath);
    if (path.names().size() > WorkflowSource.MAX_DEPTH
        || path.names().stream()
            .anyMatch(
                segment -> segment.isBlank() || segment.contains("[") || segment.contains("${"))) {
      builder.reportError(
          position,
          Strings.quote(dottedPath)
              + " names no variable. Write a name such as total or order.paid.");
    }
    return path;
  }

  List<YamlValue> readItems(String expected) {
    if (node instanceof YamlNode.Sequence list) {
      return list.items().stream()
          .map(item -> new YamlValue("an item of " + name, item.position(), item, builder))
          .toList();
    }
    reportMismatch(expected);
    return List.of();
  }

  /** Reads a mapping with user-defined keys. */
  Map<String, YamlValue> readEntries(String expected) {
    var entries = new LinkedHashMap<String, YamlValue>();
    if (node instanceof YamlNode.Mapping mapping) {
      mapping
          .entries()
          .forEach((key, entry) ->
              entries.put(
                  key,
                  new YamlValue(Strings.quote(key), entry.keyPosition(), entry.value(), builder)));
    } else {
      reportMismatch(expected);
    }
    return entries;
  }

  /** Reads a mapping that may have only {@code allowedKeys}. */
  YamlMapping readMapping(List<String> allowedKeys) {
    return new YamlMapping(this, name, allowedKeys);
  }
}
