package io.orderflow.engine.workflow.wftk;

import static java.util.Objects.requireNonNull;

import io.orderflow.engine.workflow.compiler.SourcePosition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An XML element. {@code text} is its direct character data, concatenated. */
record XmlElement(
    String tag,
    SourcePosition position,
    Map<String, XmlAttribute> attributes,
    List<XmlElement> children,
    String text) {

  boolean hasTag(String name) {
    return tag.equals(name);
  }

  @Nullable XmlAttribute findAttribute(String name) {
    return attributes.get(name);
  }

  /** Returns an attribute whose presence {@link WftkSchemaValidator} has checked. */
  XmlAttribute getRequiredAttribute(String name) {
    return requireNonNull(attributes.get(name));
  }

  /**
   * Returns the value of the attribute {@code name} without surrounding whitespace, or an empty
   * string if it is absent.
   */
  String getStrippedAttribute(String name) {
    XmlAttribute attribute = attributes.get(name);
    return attribute == null ? "" : attribute.value().strip();
  }

  /** Returns {@code text} without its common indentation and surrounding whitespace. */
  String getDedentedText() {
    String[] lines = text.stripTrailing().split("\n", 2);
    return (lines[0].strip() + (lines.length > 1 ? "\n" + lines[1].stripIndent() : "")).strip();
  }
}
