package io.orderflow.engine.workflow.yaml;

import io.orderflow.common.message.Json;
import io.orderflow.engine.workflow.compiler.SourcePosition;
import io.orderflow.engine.workflow.compiler.WorkflowBuilder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A value in a YAML file that is not a workflow, such as a test file. It has the syntax rules and
 * error messages of workflows. A read method reports a mismatch to the file's {@link
 * WorkflowBuilder} and returns a placeholder.
 */
public final class YamlElement {
  /** The entries of a mapping with a fixed set of keys. */
  public static final class Fields {
    private final YamlMapping mapping;

    private Fields(YamlMapping mapping) {
      this.mapping = mapping;
    }

    /** Returns the value at {@code key}, which may be absent. */
    public YamlElement getValue(String key) {
      return new YamlElement(mapping.getValue(key));
    }

    /** Returns the value at {@code key}, and reports an error if it is absent. */
    public YamlElement requireValue(String key) {
      return new YamlElement(mapping.requireValue(key));
    }
  }

  private final YamlValue value;

  private YamlElement(YamlValue value) {
    this.value = value;
  }

  /** Returns the root of {@code text}, or empty after reporting a syntax error. */
  public static Optional<YamlElement> parseDocument(String text, WorkflowBuilder builder) {
    return new YamlTreeParser(text, builder)
        .parseTree()
        .map(root ->
            new YamlElement(new YamlValue("the file", SourcePosition.START, root, builder)));
  }

  public SourcePosition getPosition() {
    return value.getPosition();
  }

  public boolean isPresent() {
    return value.isPresent();
  }

  public boolean isList() {
    return value.isList();
  }

  public boolean isMapping() {
    return value.isMapping();
  }

  public boolean isNull() {
    return value.resolveScalar().isNull();
  }

  /** Returns the text of a scalar, or an empty string for any other value. */
  public String getRawText() {
    return value.getRawText();
  }

  public void reportError(String message) {
    value.reportError(message);
  }

  public void reportErrorAtKey(String message) {
    value.reportErrorAtKey(message);
  }

  public void reportMismatch(String expected) {
    value.reportMismatch(expected);
  }

  /** Applies {@code reader}, or returns null if the value is absent. */
  public <T> @Nullable T readOptional(Function<YamlElement, T> reader) {
    return isPresent() ? reader.apply(this) : null;
  }

  /** Reads a scalar that is not blank. */
  public String readText() {
    if (!value.hasText()) {
      value.reportMismatch("text");
    }
    return value.getRawText().strip();
  }

  public boolean readBoolean() {
    return value.readBoolean();
  }

  public Duration readDuration() {
    return value.readDuration();
  }

  public List<YamlElement> readItems(String expected) {
    return value.readItems(expected).stream().map(YamlElement::new).toList();
  }

  public Map<String, YamlElement> readEntries(String expected) {
    var entries = new LinkedHashMap<String, YamlElement>();
    value.readEntries(expected).forEach((key, entry) -> entries.put(key, new YamlElement(entry)));
    return entries;
  }

  /**
   * Reads a mapping that may have only {@code allowedKeys}.
   *
   * @param ownerName the name of the mapping in error messages
   */
  public Fields readFields(String ownerName, List<String> allowedKeys) {
    return new Fields(new YamlMapping(value, ownerName, allowedKeys));
  }

  /** Reads a mapping as a JSON object, which is empty if the value is absent. */
  public ObjectNode readObject() {
    ObjectNode object = Json.createObject();
    readEntries("a mapping of names to values")
        .forEach((name, field) -> object.set(name, field.readJson()));
    return object;
  }

  /** Reads any value as JSON. Strings are not interpolated. */
  public JsonNode readJson() {
    if (isMapping()) {
      return readObject();
    }
    if (isList()) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(readItems("a list").stream().map(YamlElement::readJson).toList());
    }
    if (value.node() instanceof YamlNode.Scalar scalar) {
      AmbiguousNumbers.findError(scalar).ifPresent(this::reportError);
    }
    return value.resolveScalar().isString()
        ? value.resolveScalar()
        : ExpressionReader.readConstant(value);
  }
}
